/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU time of what is sampled, in each mode, as the scheduler has it. */
#ifndef PERFCTR_SAMPLING_USAGE_H
#define PERFCTR_SAMPLING_USAGE_H

#include <stdint.h>
#include <sys/resource.h>

struct usage {
	uint64_t user_ns, kernel_ns;
	/* Of children that have been waited for. */
	uint64_t children_user_ns, children_kernel_ns;
};

struct usage usage_from(const struct rusage *own);

/* These leave @usage as it is if they cannot tell. @pid 0 is the caller. */
void usage_of_process(struct usage *usage, int pid);
void usage_of_cpus(struct usage *usage, const uint32_t *cpus);

#endif
