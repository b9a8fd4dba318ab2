/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Seeded choices, and requests that are made of them. */
#ifndef SELFTESTS_STRESS_CHANCE_H
#define SELFTESTS_STRESS_CHANCE_H

#include <linux/perfctr_perf.h>

#include "selftests/driver/support.h"

/* Emulated interrupts are slow: at a higher rate nothing else would run. */
#define SHORTEST_PERIOD 500000
#define TIMER_NS 20000000

/* Each thread has a sequence of its own. */
void chance_seed(uint64_t seed);
uint64_t any_number(void);

static inline unsigned int below(unsigned int limit)
{
	return any_number() % limit;
}

static inline bool one_in(unsigned int cases)
{
	return !below(cases);
}

#define ONE_OF(...)                                                    \
	({                                                             \
		const uint64_t choices_[] = { __VA_ARGS__ };           \
                                                                       \
		choices_[below(sizeof(choices_) / sizeof(*choices_))]; \
	})

struct perfctr_set_config config_of_switches(void);
struct perfctr_set_config config_by_cgroup(struct perfctr_set_event event);

/* Most of these are accepted. @thread is for those that name one. */
struct perfctr_set_config any_set(pid_t thread);
/* Likewise. It may be in the group of @leader, which may be -1. */
struct perfctr_perf_open any_descriptor(pid_t thread, int leader);
/* It keeps the TSC on and every sum. Its signal is ignored by default. */
struct vperfctr_control any_control(void);

/* Runs or simulates so many, a multiple of 500. */
static inline void cause_instructions(unsigned long count)
{
	if (sim_is_present())
		sim_count(PMUSIM_INSTRUCTIONS, count);
	else
		loop_nops(count);
}

#endif
