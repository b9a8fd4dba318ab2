// SPDX-License-Identifier: GPL-2.0
/* Classic programs tell errors apart by errno, so the order of checks is ABI. */
#include "kmod/abi/machine.h"
#include "kmod/arch/classic.h"
#include "kmod/core/policy.h"
#include "classic.h"

#define EVNTSEL_PIN_CONTROL BIT(19)
#define EVNTSEL_ANY_THREAD BIT(21)
#define NEHALEM_OFFCORE_BITS 0xf7ff

static int check_evntsel(const struct perfctr_cpu_type *type, u32 evntsel,
			 bool interrupts)
{
	if (evntsel & EVNTSEL_PIN_CONTROL)
		return -EPERM;
	if (evntsel & EVNTSEL_ANY_THREAD &&
	    (type->dialect != PERFCTR_DIALECT_INTEL ||
	     !pctr_policy_is_privileged()))
		return -EPERM;
	if (!(evntsel & PERFCTR_EVNTSEL_ENABLE) ||
	    !(evntsel & (PERFCTR_EVNTSEL_USER | PERFCTR_EVNTSEL_KERNEL)) ||
	    !!(evntsel & PERFCTR_EVNTSEL_INTERRUPT) != interrupts)
		return -EINVAL;
	return 0;
}

static int check_slot(const struct perfctr_cpu_type *type,
		      unsigned int nr_counters,
		      struct perfctr_cpu_control *control, unsigned int slot)
{
	struct perfctr_set_event event = {};
	unsigned int i;
	int error;

	for (i = 0; i < slot; i++)
		if (control->pmc_map[i] == control->pmc_map[slot])
			return -EINVAL;
	if (pctr_arch_classic_check_counter(type, nr_counters, control, slot))
		return -EINVAL;
	error = check_evntsel(type, control->evntsel[slot],
			      slot >= control->nractrs);
	if (error)
		return error;
	return pctr_arch_classic_event(type, control, slot, &event);
}

static int check_offcore(const struct perfctr_cpu_type *type,
			 struct perfctr_cpu_control *control)
{
	u32 *responses = control->nhlm.offcore_rsp;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(control->nhlm.offcore_rsp); i++) {
		if (i >= type->nr_offcore)
			responses[i] = 0;
		/* Later CPUs have more bits, which perf checks. */
		if (responses[i] & ~NEHALEM_OFFCORE_BITS &&
		    type->value != PERFCTR_X86_INTEL_ARCH)
			return -EINVAL;
	}
	return 0;
}

int pctr_classic_check(struct perfctr_cpu_control *control)
{
	const struct perfctr_cpu_type *type = pctr_machine_cpu_type();
	u64 count = (u64)control->nractrs + control->nrictrs;
	struct perfctr_machine machine = {
		.nr_counters = type->nr_counters,
		.nr_fixed_counters = type->nr_fixed,
	};
	unsigned int slot;
	int error;

	if (type->nr_counters == PERFCTR_COUNTERS_VARY)
		pctr_machine_counters(&machine);
	if (control->nrictrs && !pctr_machine_has_interrupts())
		return -EPERM;
	if (count > PERFCTR_MAX_SLOTS ||
	    count > machine.nr_counters + machine.nr_fixed_counters)
		return -EINVAL;
	for (slot = 0; slot < count; slot++) {
		error = check_slot(type, machine.nr_counters, control, slot);
		if (error)
			return error;
	}
	for (slot = control->nractrs; slot < count; slot++)
		if (control->ireset[slot] >= 0)
			return -EINVAL;
	return check_offcore(type, control);
}

void pctr_classic_translate(const struct perfctr_cpu_control *control,
			    struct perfctr_set_config *config)
{
	struct perfctr_set_event *event = config->events;
	unsigned int slot;

	for (slot = 0; slot < pctr_classic_slots(control); slot++, event++) {
		event->type = PERF_TYPE_RAW;
		if (control->evntsel[slot] & PERFCTR_EVNTSEL_USER)
			event->flags |= PERFCTR_EVENT_USER;
		if (control->evntsel[slot] & PERFCTR_EVNTSEL_KERNEL)
			event->flags |= PERFCTR_EVENT_KERNEL;
		if (slot >= control->nractrs)
			event->period = -(s64)control->ireset[slot];
		pctr_arch_classic_event(pctr_machine_cpu_type(), control, slot,
					event);
	}
	if (control->tsc_on & 1)
		event++->type = PERFCTR_TYPE_TSC;
	config->nr_events = event - config->events;
}
