/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The same two counters, through perf_event and through perfctr. */
#ifndef BENCH_PEERS_H
#define BENCH_PEERS_H

#include <linux/perf_event.h>
#include <perfctr/inline.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bench.h"

#define PAIR "instructions,cycles"

/* On arm64, config1 asks for user-mode access. */
#ifdef __aarch64__
#define CONFIG1_USER_ACCESS 2
#else
#define CONFIG1_USER_ACCESS 0
#endif

struct perf_pair {
	int fds[2];
	struct perf_event_mmap_page *pages[2];
};

/* A group of the two events, with their pages if @mapped. @cpu may be -1. */
static inline void perf_pair_open_on(struct perf_pair *pair, bool mapped,
				     int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config1 = mapped ? CONFIG1_USER_ACCESS : 0,
		.read_format = PERF_FORMAT_GROUP,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};

	for (int i = 0; i < 2; i++) {
		attr.config = i ? PERF_COUNT_HW_CPU_CYCLES :
				  PERF_COUNT_HW_INSTRUCTIONS;
		pair->fds[i] = syscall(SYS_perf_event_open, &attr, 0, cpu,
				       i ? pair->fds[0] : -1, 0);
		pair->pages[i] = mapped ? mmap(NULL, getpagesize(), PROT_READ,
					       MAP_SHARED, pair->fds[i], 0) :
					  NULL;
		if (pair->fds[i] < 0 || pair->pages[i] == MAP_FAILED)
			err(1, "cannot open a perf event");
	}
	/* Like perfctr's open, this takes the page faults. */
	if (mapped && (!pair->pages[0]->index || !pair->pages[1]->index))
		errx(1, "perf does not offer its counters to user mode");
}

static inline void perf_pair_open(struct perf_pair *pair, bool mapped)
{
	perf_pair_open_on(pair, mapped, -1);
}

static inline void perf_pair_close(struct perf_pair *pair)
{
	for (int i = 1; i >= 0; i--) {
		if (pair->pages[i])
			munmap(pair->pages[i], getpagesize());
		close(pair->fds[i]);
	}
}

static inline struct perfctr_set *bench_set_open(const char *events, bool fast)
{
	const struct perfctr_set_options options = {
		.size = sizeof(options),
		.kernel_reads = !fast,
	};
	struct perfctr_set *set = perfctr_set_open(events, &options);

	if (!set)
		errx(1, "%s", perfctr_error_message());
	if (perfctr_set_is_fast(set) != fast)
		errx(1, "%s would be read the wrong way", events);
	return set;
}

/* With whichever of the two has its turn, until the thread ends. */
static inline void bench_count_this_thread(void)
{
	struct perf_pair pair;

	if (bench_peers_turn())
		perf_pair_open(&pair, true);
	else
		bench_set_open(PAIR, true);
}

#endif
