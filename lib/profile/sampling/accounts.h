/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What a recording does not hold, and why. It is a feature of the file that perf
 * skips: a struct accounts_header, a struct accounts_event for each event, and
 * the names of the processes that were left out. Later versions may add to the
 * end of either structure.
 */
#ifndef PERFCTR_SAMPLING_ACCOUNTS_H
#define PERFCTR_SAMPLING_ACCOUNTS_H

#include <stdint.h>

#define ACCOUNTS_VERSION 1

struct accounts_header {
	uint32_t version, header_size, event_size, nr_events;
	/* As the scheduler tells them apart. Only their ratio is used. */
	uint64_t user_ns, kernel_ns;
	uint64_t unfollowed_ns; /* of children */
};

struct accounts_event {
	uint64_t enabled_ns, running_ns;
	/* In events: the sums of periods. */
	uint64_t sampled, paused;
	/* In samples. */
	uint64_t samples, lost;
	uint64_t status;
};

#endif
