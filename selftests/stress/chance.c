// SPDX-License-Identifier: LGPL-2.1-or-later
#include <linux/perfctr_ring.h>
#include <stdlib.h>
#include <string.h>

#include "chance.h"

static __thread unsigned short state[3];

void chance_seed(uint64_t seed)
{
	seed *= 0x9e3779b97f4a7c15;
	memcpy(state, (char *)&seed + 2, sizeof(state));
}

uint64_t any_number(void)
{
	uint64_t high = jrand48(state);

	return high << 32 | (uint32_t)jrand48(state);
}

static struct perfctr_set_event any_event(bool with_period)
{
	struct perfctr_set_event event;

	switch (below(with_period ? 5 : 8)) {
	case 0:
		event = SOFTWARE(PAGE_FAULTS);
		event.period = 1 + below(20);
		break;
	case 1:
		event = SOFTWARE(TASK_CLOCK);
		event.period = TIMER_NS;
		break;
	case 2 ... 4:
		event = one_in(2) ? HARDWARE(INSTRUCTIONS) :
				    HARDWARE(CPU_CYCLES);
		event.period = SHORTEST_PERIOD + below(SHORTEST_PERIOD);
		break;
	case 5:
		event = SOFTWARE(CONTEXT_SWITCHES);
		break;
	default:
		event = TICKS;
	}
	if (!with_period)
		event.period = 0;
	if (one_in(16))
		event.flags = PERFCTR_EVENT_USER | PERFCTR_EVENT_KERNEL;
	return event;
}

static unsigned int any_sample_flags(void)
{
	return ONE_OF(0, PERFCTR_SAMPLE_CALLCHAIN) |
	       ONE_OF(0, 0, PERFCTR_SAMPLE_STACK(1 + below(16))) |
	       ONE_OF(0, 0, 0, PERFCTR_SAMPLE_ENTRY, PERFCTR_SAMPLE_ENTRY,
		      PERFCTR_SAMPLE_BRANCHES, PERFCTR_SAMPLE_PAUSED);
}

struct perfctr_set_config any_set(pid_t thread)
{
	struct perfctr_set_config config = { .nr_events = 1 + below(3) };
	bool signals = one_in(5), samples = !signals && one_in(4);
	unsigned int i;

	for (i = 0; i < config.nr_events; i++)
		config.events[i] = any_event(!i && (signals || samples));
	for (i = 1; i < config.nr_events; i++)
		if (one_in(2))
			config.events[i].flags |= PERFCTR_EVENT_GROUPED;
	if (signals) {
		config.signo = SIGUSR1;
		config.flags = ONE_OF(0, PERFCTR_SET_USER_READ);
		return config;
	}
	if (samples) {
		config.ring_kb = PERFCTR_RING_MIN_KB;
		config.sample_flags = any_sample_flags();
		config.max_samples = ONE_OF(0, 0, 5);
	}
	config.target = ONE_OF(PERFCTR_TARGET_THREAD, PERFCTR_TARGET_THREAD,
			       PERFCTR_TARGET_PROCESS, PERFCTR_TARGET_CPUS);
	config.flags = ONE_OF(0, PERFCTR_SET_MULTIPLEX);
	if (config.target == PERFCTR_TARGET_CPUS) {
		config.cpus[0] = below(4);
		if (!samples && one_in(2))
			config.flags |= PERFCTR_SET_BY_CGROUP;
		return config;
	}
	if (!samples && one_in(6)) {
		config.ring_kb = PERFCTR_RING_MIN_KB;
		config.sample_flags = PERFCTR_SAMPLE_SWITCHES;
	}
	config.pid = ONE_OF(0, thread);
	config.flags |= ONE_OF(0, PERFCTR_SET_USER_READ, PERFCTR_SET_INHERIT,
			       PERFCTR_SET_INHERIT_THREADS,
			       PERFCTR_SET_NO_INHERIT);
	config.flags |= ONE_OF(0, 0, PERFCTR_SET_START_ON_EXEC,
			       PERFCTR_SET_END_ON_EXEC);
	return config;
}

struct vperfctr_control any_control(void)
{
	struct vperfctr_control control = control_of(below(3));
	struct perfctr_cpu_control *cpu = &control.cpu_control;

	control.preserve = ~0U;
	control.si_signo = SIGURG;
	control.flags = ONE_OF(0, 0, VPERFCTR_CONTROL_CLOEXEC,
			       VPERFCTR_CONTROL_INHERIT);
	if (cpu->nractrs && one_in(3)) {
		cpu->nrictrs = 1;
		cpu->evntsel[--cpu->nractrs] |= PERFCTR_EVNTSEL_INTERRUPT;
		cpu->ireset[cpu->nractrs] = -1 - (int)below(SHORTEST_PERIOD);
	}
	return control;
}

struct perfctr_perf_open any_descriptor(pid_t thread, int leader)
{
	bool signals = one_in(4);

	return (struct perfctr_perf_open){
		.event = any_event(signals),
		.flags = ONE_OF(0, PERFCTR_PERF_DISABLED) |
			 ONE_OF(PERFCTR_PERF_USER_READ,
				PERFCTR_PERF_FD_CLOEXEC) |
			 (signals ?
				  PERFCTR_PERF_SAMPLE_IP :
				  ONE_OF(0, 0, 0, PERFCTR_PERF_INHERIT,
					 PERFCTR_PERF_INHERIT |
						 PERFCTR_PERF_INHERIT_THREAD)) |
			 ONE_OF(0, 0, 0, 0, PERFCTR_PERF_PINNED,
				PERFCTR_PERF_ENABLE_ON_EXEC,
				PERFCTR_PERF_REMOVE_ON_EXEC),
		.read_format = below(PERF_FORMAT_MAX),
		.pid = ONE_OF(0, 0, 0, 0, 0, thread, -1),
		.cpu = ONE_OF(-1, -1, -1, -1, -1, 0, 1),
		.group_fd = leader,
		.caller = one_in(16) ? thread : 0,
	};
}

struct perfctr_set_config config_of_switches(void)
{
	struct perfctr_set_config config = config_of(SOFTWARE(DUMMY), 1);

	config.ring_kb = PERFCTR_RING_MIN_KB;
	config.sample_flags = PERFCTR_SAMPLE_SWITCHES;
	return config;
}

struct perfctr_set_config config_by_cgroup(struct perfctr_set_event event)
{
	struct perfctr_set_config config = config_of(event, 1);

	config.target = PERFCTR_TARGET_CPUS;
	config.flags = PERFCTR_SET_BY_CGROUP | PERFCTR_SET_MULTIPLEX;
	return config;
}
