// SPDX-License-Identifier: LGPL-2.1-or-later
/* The CPU's own names, through libpfm4. Its encoder opens no event. */
#include <errno.h>
#include <perfmon/pfmlib_perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "native.h"

static bool usable;

static void initialize(void)
{
	usable = pfm_initialize() == PFM_SUCCESS;
}

static bool start_libpfm(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, initialize);
	return usable;
}

static const char *native_cpu(void)
{
	pfm_pmu_t id;

	if (!start_libpfm())
		return NULL;
	pfm_for_all_pmus(id)
	{
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

		/* Any Intel CPU gets the few architectural events. */
		if (!pfm_get_pmu_info(id, &pmu) && pmu.is_present &&
		    pmu.type == PFM_PMU_TYPE_CORE &&
		    id != PFM_PMU_INTEL_X86_ARCH)
			return pmu.desc;
	}
	return NULL;
}

static bool get_unit_mask(int event, int index, pfm_event_attr_info_t *mask)
{
	*mask = (pfm_event_attr_info_t){ .size = sizeof(*mask) };
	return !pfm_get_event_attr_info(event, index, PFM_OS_NONE, mask) &&
	       mask->type == PFM_ATTR_UMASK;
}

static bool get_event(int index, pfm_event_info_t *event)
{
	*event = (pfm_event_info_t){ .size = sizeof(*event) };
	return !pfm_get_event_info(index, PFM_OS_NONE, event);
}

static int fail_attribute(const char *name, int code,
			  const struct named_event *named)
{
	const char *pmu_end = strstr(name, "::");
	const char *base = pmu_end ? pmu_end + 2 : name;
	struct suggestion suggestion = { .typed = base + strcspn(base, ":.") };
	pfm_event_attr_info_t mask;
	char bare[EVENT_NAME_SIZE];
	pfm_event_info_t event;
	int i;

	snprintf(bare, sizeof(bare), "%.*s", (int)(suggestion.typed - name),
		 name);
	suggestion.typed += !!*suggestion.typed;
	if (code == PFM_ERR_ATTR && get_event(pfm_find_event(bare), &event))
		for (i = 0; i < event.nattrs; i++)
			if (get_unit_mask(event.idx, i, &mask))
				offer_same_cache(&suggestion, mask.name);
	if (suggestion.best[0])
		return error_explain(
			ENOENT, "unknown event '%s'; did you mean '%s:%s'?",
			named->name, event.name, suggestion.best);
	return event_fail(named->name, EINVAL,
			  "%s; 'perfctr list %s' shows its unit masks",
			  pfm_strerror(code), bare);
}

static int check_core_event(const char *full_name, struct named_event *named)
{
	/* The encoding is for one core type, and means something else on others. */
	named->event.flags |= PERFCTR_EVENT_ONE_PMU;
	/* libpfm4 4.13 gives these event 0, which selects a fixed counter. */
	if (strstr(full_name, "::TOPDOWN:") && !(named->event.config & 0xff) &&
	    !strstr(full_name, ":SLOTS:"))
		return event_fail(
			named->name, EOPNOTSUPP,
			"this libpfm4 has a wrong top-down encoding for it; use cpu/event=0xa4,umask=N/ with Intel's unit mask");
	return refuse_topdown_metric(full_name, named);
}

static int check_event(int index, const char *full_name,
		       struct named_event *named)
{
	pfm_pmu_info_t pmu = { .size = sizeof(pmu) };
	pfm_event_info_t event;

	if (!get_event(index, &event) || pfm_get_pmu_info(event.pmu, &pmu))
		return NOT_MINE;
	named->system_wide = pmu.type == PFM_PMU_TYPE_UNCORE;
	/* libpfm4 knows the energy events, but not their scale. */
	if (strcasestr(pmu.name, "rapl"))
		return event_fail(
			named->name, EOPNOTSUPP,
			"its unit is not known; use the events in 'perfctr list power/'");
	/* The kernel takes both of a cache box's filters from config1. */
	if (strstr(pmu.name, "_unc_cbo")) {
		named->event.config1 |= named->event.config2 << 32;
		named->event.config2 = 0;
	}
	if (pmu.type != PFM_PMU_TYPE_CORE)
		return 0;
	return check_core_event(full_name, named);
}

/* Bits of Arm's PMEVTYPER register. */
#define ARM_EVENT 0xffff
#define ARM_INCLUDE_EL2 (1UL << 27)
#define ARM_EXCLUDE_EL0 (1UL << 30)
#define ARM_EXCLUDE_EL1 (1UL << 31)

/*
 * Later versions of libpfm4 look for an Arm core's PMU under a name that the
 * kernel gives it only on some firmware. Its numbers are raw events under any.
 */
static int encode_arm_core(const char *name, pfm_perf_encode_arg_t *encoding)
{
	uint64_t code;
	pfm_pmu_encode_arg_t raw = {
		.codes = &code,
		.count = 1,
		.fstr = encoding->fstr,
		.size = sizeof(raw),
	};
	pfm_pmu_info_t pmu = { .size = sizeof(pmu) };
	pfm_event_info_t event;

	if (!get_event(pfm_find_event(name), &event) ||
	    pfm_get_pmu_info(event.pmu, &pmu) ||
	    pmu.type != PFM_PMU_TYPE_CORE || strncmp(pmu.name, "arm_", 4) ||
	    pfm_get_os_event_encoding(name, 0, PFM_OS_NONE, &raw))
		return PFM_ERR_NOTSUPP;
	encoding->idx = raw.idx;
	*encoding->attr = (struct perf_event_attr){
		.type = PERF_TYPE_RAW,
		.config = code & ARM_EVENT,
		.exclude_user = !!(code & ARM_EXCLUDE_EL0),
		.exclude_kernel = !!(code & ARM_EXCLUDE_EL1),
		.exclude_hv = !(code & ARM_INCLUDE_EL2),
		.exclude_guest = 1,
	};
	return PFM_SUCCESS;
}

static int native_resolve(const char *name, struct named_event *named)
{
	struct perfctr_set_event *event = &named->event;
	/* With no size, libpfm4 would leave out config2. */
	struct perf_event_attr attr = { .size = sizeof(attr) };
	char *full_name = NULL;
	pfm_perf_encode_arg_t encoding = {
		.attr = &attr,
		.fstr = &full_name,
		.size = sizeof(encoding),
	};
	unsigned int modes;
	int code;

	/* libpfm4 would stop at a comma, and ignore the rest. */
	if (strpbrk(name, ", ") || !start_libpfm())
		return NOT_MINE;
	code = pfm_get_os_event_encoding(name, 0, PFM_OS_PERF_EVENT, &encoding);
	/* Where it finds no PMU in sysfs, it says that of any name. */
	if (code == PFM_ERR_NOTSUPP && pfm_find_event(name) == PFM_ERR_NOTFOUND)
		return NOT_MINE;
	if (code == PFM_ERR_NOTSUPP)
		code = encode_arm_core(name, &encoding);
	if (code == PFM_ERR_NOTFOUND || code == PFM_ERR_INVAL)
		return NOT_MINE;
	if (code == PFM_ERR_NOTSUPP)
		return event_fail(
			named->name, EOPNOTSUPP,
			"the kernel has no PMU for it; 'perfctr list' shows what it has");
	if (code)
		return fail_attribute(name, code, named);

	event->type = attr.type;
	event->config = attr.config;
	event->config1 = attr.config1;
	event->config2 = attr.config2;
	/* libpfm4 has its own ways to name modes, like k=1, and was given none. */
	modes = (attr.exclude_user ? 0 : PERFCTR_EVENT_USER) |
		(attr.exclude_kernel ? 0 : PERFCTR_EVENT_KERNEL);
	/* It also clears this bit for a CPU that has no such mode. */
	if (!attr.exclude_hv &&
	    (strcasestr(name, ":h:") || strcasestr(name, ":h=")))
		modes |= PERFCTR_EVENT_HYPERVISOR;
	if (modes) {
		if (!named->names_modes)
			event->flags &= ~EVENT_MODES;
		event->flags |= modes;
		named->names_modes = true;
	}
	if (attr.exclude_host)
		event->flags |= PERFCTR_EVENT_GUEST_ONLY;
	else if (!attr.exclude_guest && strcasestr(name, ":mg"))
		event->flags |= PERFCTR_EVENT_GUEST;
	/* It gives no full name for some, such as TOPDOWN_M. */
	code = check_event(encoding.idx, full_name ?: name, named);
	free(full_name);
	return code;
}

static int visit_event(const char *prefix, const pfm_event_info_t *event,
		       perfctr_event_visit_fn *visit, void *data)
{
	char name[EVENT_NAME_SIZE], text[1024];
	pfm_event_attr_info_t mask;
	int i, result = 0, nr_masks = 0;

	for (i = 0; !result && i < event->nattrs; i++) {
		if (!get_unit_mask(event->idx, i, &mask))
			continue;
		nr_masks++;
		snprintf(name, sizeof(name), "%s%s:%s", prefix, event->name,
			 mask.name);
		snprintf(text, sizeof(text), "%s: %s", event->desc, mask.desc);
		result = visit(name, text, PERFCTR_NAMES_NATIVE, data);
	}
	if (nr_masks)
		return result;
	snprintf(name, sizeof(name), "%s%s", prefix, event->name);
	return visit(name, event->desc, PERFCTR_NAMES_NATIVE, data);
}

static int native_for_each(perfctr_event_visit_fn *visit, void *data)
{
	bool first_core = true;
	pfm_event_info_t event;
	int index, result = 0;
	pfm_pmu_t id;

	if (!start_libpfm())
		return 0;
	pfm_for_all_pmus(id)
	{
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };
		char prefix[64] = "";

		if (pfm_get_pmu_info(id, &pmu) || !pmu.is_present ||
		    pmu.type == PFM_PMU_TYPE_OS_GENERIC)
			continue;
		if (pmu.type == PFM_PMU_TYPE_CORE && first_core)
			first_core = false;
		else
			snprintf(prefix, sizeof(prefix), "%s::", pmu.name);
		for (index = pmu.first_event; !result && index != -1;
		     index = pfm_get_event_next(index))
			if (get_event(index, &event))
				result = visit_event(prefix, &event, visit,
						     data);
	}
	return result;
}

const struct native_calls perfctr_native_calls = {
	.resolve = native_resolve,
	.for_each = native_for_each,
	.cpu = native_cpu,
};
