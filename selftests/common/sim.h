/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The user-mode side of the simulated PMU. */
#ifndef SELFTESTS_SIM_H
#define SELFTESTS_SIM_H

#include <stdbool.h>
#include <stdint.h>

#include "../pmusim/pmusim.h"

bool sim_is_present(void);
bool sim_is_hybrid(void);
/* The open device, for the ioctls that have no function here. */
int sim_fd(void);

/* These return the number of counters that saw the events. */
int sim_count(uint32_t code, uint64_t count);
int sim_burst(uint32_t code, uint64_t count, uint32_t flags, int cpu);
/* Moves the events of the caller's CPU to other counters. */
void sim_move(void);
/* The setting of the counter that has @code, which must exist. */
struct pmusim_setting sim_show(uint32_t code);

/*
 * rdpmc always faults under QEMU. This takes over SIGSEGV and SIGILL to carry
 * it out on the simulated registers, and dies where a real CPU would fault. It
 * does nothing without pmusim.
 */
void sim_emulate_rdpmc(void);
/* How many were carried out. */
extern volatile unsigned long sim_nr_rdpmcs;
/* If set, runs once as the next begins, like an interrupt at the worst time. */
extern void (*volatile sim_before_rdpmc)(void);

#endif
