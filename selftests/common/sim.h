/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The user-mode side of the simulated PMU. */
#ifndef SELFTESTS_SIM_H
#define SELFTESTS_SIM_H

#include <stdbool.h>
#include <stdint.h>

#include "../pmusim/pmusim.h"

bool sim_is_present(void);
/* The open device, for the ioctls that have no function here. */
int sim_fd(void);

/* These return the number of counters that saw the events. */
int sim_count(uint32_t code, uint64_t count);
int sim_burst(uint32_t code, uint64_t count, uint32_t flags, int cpu);

#endif
