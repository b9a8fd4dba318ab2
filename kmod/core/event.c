// SPDX-License-Identifier: GPL-2.0
/* Kernel counters skip the checks of perf_event_open(), so they are here. */

#include "policy.h"
#include "set.h"
#include "tsc.h"

#define MODES \
	(PERFCTR_EVENT_USER | PERFCTR_EVENT_KERNEL | PERFCTR_EVENT_HYPERVISOR)
#define GUESTS (PERFCTR_EVENT_GUEST | PERFCTR_EVENT_GUEST_ONLY)
#define KNOWN_FLAGS                                                         \
	(MODES | GUESTS | PERFCTR_EVENT_ONE_PMU | PERFCTR_EVENT_FREQUENCY | \
	 PERFCTR_EVENT_GROUPED)

/* perf would stretch a shorter timer period without a word. */
#define MIN_TIMER_NS 10000U
/* On Intel a period of 1 turns a branch counter into a trace. */
#define MIN_HARDWARE_PERIOD 2U
/* Some Intel drivers have a shortest period, which is at most this. */
#define MAX_DRIVER_MIN_PERIOD 128U

static bool is_generic(const struct perfctr_set_event *spec)
{
	return spec->type == PERF_TYPE_HARDWARE ||
	       spec->type == PERF_TYPE_HW_CACHE;
}

/* These happen in the scheduler, so in user mode they would always read 0. */
static bool is_scheduler_event(const struct perfctr_set_event *spec)
{
	return spec->type == PERF_TYPE_SOFTWARE &&
	       (spec->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		spec->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
		spec->config == PERF_COUNT_SW_CGROUP_SWITCHES);
}

bool pctr_event_is_timer(const struct perfctr_set_event *spec)
{
	return spec->type == PERF_TYPE_SOFTWARE &&
	       (spec->config == PERF_COUNT_SW_CPU_CLOCK ||
		spec->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* Any user can have their totals in both modes, from the scheduler. */
static bool is_public_in_kernel(const struct perfctr_set_event *spec)
{
	return pctr_event_is_timer(spec) ||
	       (spec->type == PERF_TYPE_SOFTWARE &&
		(spec->config == PERF_COUNT_SW_PAGE_FAULTS ||
		 spec->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
		 spec->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ));
}

static enum perfctr_reason classify_core(struct event *event)
{
	struct perfctr_set_event *spec = &event->spec;
	u32 only = 0;

	event->kind = EVENT_CORE;
	if (!pctr_pmu_count())
		return PERFCTR_REASON_NO_PMU;
	if (is_generic(spec))
		only = spec->config >> PERF_PMU_TYPE_SHIFT;
	else if (spec->type != PERF_TYPE_RAW ||
		 (spec->flags & PERFCTR_EVENT_ONE_PMU && pctr_pmu_count() > 1))
		only = spec->type;
	if (only) {
		event->only = pctr_pmu_find_core(only);
		if (!event->only)
			return PERFCTR_REASON_UNSUPPORTED;
	} else if (!is_generic(spec) && pctr_pmu_count() > 1 &&
		   !pctr_arch_event_is_architectural(spec->config)) {
		/* The code means something else on the other core types. */
		event->only = pctr_pmu_find_core(PERF_TYPE_RAW) ?:
				      &pctr_core_pmus[0];
	}
	event->is_ambiguous = pctr_core_pmus[0].mixes_core_types &&
			      !is_generic(spec) &&
			      !pctr_arch_event_is_architectural(spec->config);
	return PERFCTR_REASON_NONE;
}

static enum perfctr_reason classify(struct event *event)
{
	const struct perfctr_set_event *spec = &event->spec;
	struct named_pmu pmu;

	if (is_generic(spec) || spec->type == PERF_TYPE_RAW ||
	    pctr_pmu_find_core(spec->type))
		return classify_core(event);
	if (spec->type == PERFCTR_TYPE_TSC) {
		event->kind = EVENT_TSC;
		return spec->config ? PERFCTR_REASON_UNSUPPORTED :
				      PERFCTR_REASON_NONE;
	}
	if (spec->type == PERF_TYPE_SOFTWARE) {
		event->kind = EVENT_SOFTWARE;
		if (pctr_policy_allows_software(spec->config))
			return PERFCTR_REASON_NONE;
	} else if (pctr_pmu_describe(spec->type, &pmu)) {
		event->kind = EVENT_SYSTEM;
		event->scope = pmu.scope;
		if (pctr_policy_allows_system_pmu(pmu.name))
			return pmu.has_no_threads ? PERFCTR_REASON_NONE :
						    PERFCTR_REASON_UNSUPPORTED;
	}
	return PERFCTR_REASON_FORBIDDEN_PMU;
}

/* Has perf itself no such event? */
static bool is_unknown(const struct perfctr_set_event *spec)
{
	struct named_pmu pmu;

	if (spec->type == PERF_TYPE_SOFTWARE)
		return spec->config >= PERF_COUNT_SW_MAX;
	return spec->type >= PERF_TYPE_MAX &&
	       !pctr_pmu_describe(spec->type, &pmu);
}

int pctr_event_check_period(const struct counter_set *set,
			    const struct event *event,
			    struct perfctr_set_reply *why)
{
	unsigned int max_rate = READ_ONCE(pctr_limits.max_sample_rate),
		     least = 1;
	const struct perfctr_set_event *spec = &event->spec;

	if (event->kind == EVENT_TSC || event->kind == EVENT_SYSTEM ||
	    is_scheduler_event(spec) ||
	    (event->kind == EVENT_CORE && !pctr_core_pmus[0].has_interrupt))
		return pctr_refuse(why, PERFCTR_REASON_NO_OVERFLOW);
	if (set->sample_flags & PERFCTR_SAMPLE_BRANCHES &&
	    event->kind != EVENT_CORE)
		return pctr_refuse(why, PERFCTR_REASON_NO_BRANCHES);
	if (spec->flags & PERFCTR_EVENT_FREQUENCY) {
		max_rate = min_t(u64, max_rate, NSEC_PER_SEC / MIN_TIMER_NS);
		if (!set->samples && !set->ops.sample)
			return pctr_refuse(why, PERFCTR_REASON_BAD_CONFIG);
		if (spec->period > max_rate)
			return pctr_refuse_with(
				why, PERFCTR_REASON_MAX_SAMPLE_RATE, max_rate);
		return 0;
	}
	if (spec->period > S64_MAX / 2)
		return pctr_refuse(why, PERFCTR_REASON_BAD_CONFIG);
	/* A set that stops at each overflow bounds its own rate. */
	if (event->kind == EVENT_CORE && !(set->options & SET_SUSPENDS))
		least = max(READ_ONCE(pctr_limits.min_period),
			    MIN_HARDWARE_PERIOD);
	else if (pctr_event_is_timer(spec))
		least = max_t(u32, NSEC_PER_SEC / max(max_rate, 1U),
			      MIN_TIMER_NS);
	if (spec->period < least)
		return pctr_refuse_with(why, PERFCTR_REASON_MIN_PERIOD, least);
	return 0;
}

int pctr_event_resolve(struct counter_set *set, struct event *event,
		       struct perfctr_set_reply *why)
{
	struct perfctr_set_event *spec = &event->spec;
	enum perfctr_reason reason;
	int error;

	if (spec->flags & ~KNOWN_FLAGS ||
	    (spec->flags & PERFCTR_EVENT_FREQUENCY && !spec->period))
		return pctr_refuse(why, PERFCTR_REASON_BAD_CONFIG);
	event->charges_user = set->samples && !(spec->flags & MODES) &&
			      is_public_in_kernel(spec);
	if (!(spec->flags & MODES))
		spec->flags |= PERFCTR_EVENT_USER;
	reason = classify(event);
	if (reason)
		return pctr_refuse_with(why, reason,
					is_unknown(spec) ? ENOENT : 0);
	if (event->kind == EVENT_SYSTEM)
		reason = PERFCTR_REASON_WHOLE_CPU;
	else
		reason = pctr_policy_of_event(spec, event->kind == EVENT_CORE &&
							    !is_generic(spec));
	error = pctr_policy_need_privilege(set, reason, why);
	if (error)
		return error;
	if (event->kind == EVENT_SYSTEM && set->target != PERFCTR_TARGET_CPUS)
		return pctr_refuse(why, PERFCTR_REASON_NEEDS_CPUS);
	return spec->period ? pctr_event_check_period(set, event, why) : 0;
}

static int aim_at_core(const struct perfctr_set_event *spec,
		       const struct core_pmu *pmu, struct perf_event_attr *attr)
{
	int raw;

	if (!is_generic(spec)) {
		attr->type = pmu->type;
		/* Its zero would pass for a share of the sum. */
		if (pctr_pmu_count() > 1 &&
		    pctr_arch_event_is_architectural(spec->config) &&
		    pctr_arch_pmu_lacks_event(pmu, spec->config))
			return -ENOENT;
		return 0;
	}
	attr->config &= PERF_HW_EVENT_MASK;
	if (pctr_pmu_count() == 1)
		return 0;
	if (pmu->takes_extended_type) {
		attr->config |= (u64)pmu->type << PERF_PMU_TYPE_SHIFT;
		return 0;
	}
	raw = pctr_arch_generic_to_raw(spec->type, attr->config);
	if (raw < 0)
		return raw;
	attr->type = pmu->type;
	attr->config = raw;
	return 0;
}

static void set_modes(const struct perfctr_set_event *spec,
		      struct perf_event_attr *attr)
{
	attr->exclude_user = !(spec->flags & PERFCTR_EVENT_USER);
	attr->exclude_kernel = !(spec->flags & PERFCTR_EVENT_KERNEL);
	attr->exclude_hv = !(spec->flags & PERFCTR_EVENT_HYPERVISOR);
	attr->exclude_guest = !(spec->flags & GUESTS);
	attr->exclude_host = !!(spec->flags & PERFCTR_EVENT_GUEST_ONLY);
}

int pctr_event_attr(const struct counter_set *set, const struct event *event,
		    const struct core_pmu *pmu, bool *user_read,
		    struct perf_event_attr *attr)
{
	const struct perfctr_set_event *spec = &event->spec;
	bool on_exec = set->flags & PERFCTR_SET_START_ON_EXEC;
	bool starts_off = set->options & SET_STARTS_OFF && !set->announced &&
			  event == set->events;
	int error;

	*attr = (struct perf_event_attr){
		.type = spec->type,
		.size = sizeof(*attr),
		.config = spec->config,
		.config1 = spec->config1,
		.config2 = spec->config2,
		.sample_period = spec->period,
		.freq = !!(spec->flags & PERFCTR_EVENT_FREQUENCY),
		.pinned = pctr_set_is_pinned(set) || set->options & SET_PINS,
		.disabled = on_exec || starts_off,
		.enable_on_exec = on_exec,
		.inherit = pctr_set_inherits(set),
	};
	compat_set_removal(attr, set->flags & PERFCTR_SET_END_ON_EXEC,
			   pctr_set_inherits_threads_only(set));
	switch (event->kind) {
	case EVENT_TSC:
		attr->type = pctr_tsc_pmu.type;
		return 0;
	case EVENT_CORE_TYPE_CLOCK:
		attr->type = pctr_tsc_pmu.type;
		attr->config = pmu->type;
		return 0;
	case EVENT_SYSTEM:
		*user_read = false;
		return 0;
	case EVENT_SOFTWARE:
		*user_read = false;
		if (!is_scheduler_event(spec))
			set_modes(spec, attr);
		if (event->charges_user)
			attr->exclude_kernel = false;
		return 0;
	case EVENT_CORE:
		break;
	}
	set_modes(spec, attr);
	if (spec->period && !attr->freq)
		attr->sample_period =
			max_t(u64, spec->period, MIN_HARDWARE_PERIOD);
	if (spec->period && set->sample_flags & PERFCTR_SAMPLE_BRANCHES) {
		attr->sample_type = PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER |
					   PERF_SAMPLE_BRANCH_ANY;
	}
	error = aim_at_core(spec, pmu, attr);
	pctr_arch_prepare_attr(attr, *user_read);
	return error;
}

int pctr_event_trial_attr(const struct counter_set *set,
			  const struct event *event, const struct core_pmu *pmu,
			  struct perf_event_attr *attr)
{
	bool user_read = false;
	int error = pctr_event_attr(set, event, pmu, &user_read, attr);

	attr->disabled = 0;
	attr->enable_on_exec = 0;
	attr->inherit = 0;
	compat_set_removal(attr, false, false);
	attr->freq = 0;
	attr->sample_period = 0;
	attr->sample_type = 0;
	return error;
}

/* If the driver takes the event with a longer period, returns that; else 0. */
static unsigned int driver_min_period(const struct counter_set *set,
				      const struct event *event)
{
	u64 period = event->spec.period;
	struct perf_event_attr attr;
	struct perf_event *trial;

	if (event->kind != EVENT_CORE || !period ||
	    event->spec.flags & PERFCTR_EVENT_FREQUENCY ||
	    pctr_event_trial_attr(set, event, event->only ?: &pctr_core_pmus[0],
				  &attr))
		return 0;
	attr.disabled = 1;
	while (period < MAX_DRIVER_MIN_PERIOD) {
		period = roundup_pow_of_two(period + 1);
		attr.sample_period = period;
		trial = pctr_pmu_create_plain(&attr, current);
		if (!IS_ERR(trial)) {
			perf_event_release_kernel(trial);
			return period;
		}
	}
	return 0;
}

int pctr_event_refuse(const struct counter_set *set, const struct event *event,
		      int error, struct perfctr_set_reply *why)
{
	unsigned int least;

	switch (error) {
	case -ESRCH:
		return pctr_refuse(why, PERFCTR_REASON_NO_THREAD);
	case -EBUSY:
	case -ENOSPC:
		return pctr_refuse(why, PERFCTR_REASON_NO_COUNTER);
	case -EINVAL:
		least = driver_min_period(set, event);
		if (least)
			return pctr_refuse_with(why, PERFCTR_REASON_MIN_PERIOD,
						least);
		return pctr_refuse_with(why, PERFCTR_REASON_UNSUPPORTED,
					EINVAL);
	case -EOPNOTSUPP:
		if (event->spec.period &&
		    set->sample_flags & PERFCTR_SAMPLE_BRANCHES)
			return pctr_refuse(why, PERFCTR_REASON_NO_BRANCHES);
		fallthrough;
	case -ENOENT:
	case -ENODEV:
	case -ENXIO:
		return pctr_refuse_with(why, PERFCTR_REASON_UNSUPPORTED,
					-error);
	}
	return error;
}
