// SPDX-License-Identifier: LGPL-2.1-or-later
/* A hypervisor may let an event open and then never count it. */
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <unistd.h>

#include "resolve.h"

#define NR_PAGES 256
#define NR_ACCESSES 8192

/* Those that exercise() cannot leave at 0 on any CPU. */
static bool is_sure_to_occur(const struct perfctr_set_event *event)
{
	uint8_t cache = event->config, operation = event->config >> 8;

	if (event->type != PERF_TYPE_HW_CACHE)
		return event->type == PERF_TYPE_HARDWARE;
	return operation == PERF_COUNT_HW_CACHE_OP_READ &&
	       (cache == PERF_COUNT_HW_CACHE_L1D ||
		cache == PERF_COUNT_HW_CACHE_LL ||
		cache == PERF_COUNT_HW_CACHE_DTLB);
}

static void evict(const volatile char *byte)
{
#ifdef __aarch64__
	asm volatile("dc civac, %0; dsb sy" : : "r"(byte) : "memory");
#else
	asm volatile("clflush %0; mfence" : : "m"(*byte) : "memory");
#endif
}

/* Loads that miss every cache and the TLB, and branches that nothing predicts. */
static void exercise(volatile char *memory, size_t size)
{
	uint64_t random = 1;
	volatile char *byte;

	for (int i = 0; i < NR_ACCESSES; i++) {
		random = random * 6364136223846793005ULL + 1;
		byte = memory + (random >> 32) % size;
		if (random >> 63)
			*byte = 1;
		evict(byte);
		(void)*byte;
	}
}

int perfctr_event_is_dead(const struct perfctr_set_event *event)
{
	/* Multiplexed, so that it takes nobody's counter for good. */
	const struct perfctr_set_options options = {
		.size = sizeof(options),
		.flags = PERFCTR_SET_MULTIPLEX,
	};
	const struct perfctr_set_event in_user_mode = {
		.type = event->type,
		.config = event->config,
	};
	size_t size = (size_t)NR_PAGES * getpagesize();
	struct perfctr_set_state state;
	struct perfctr_set *set;
	bool dead = false;
	void *memory;

	if (!is_sure_to_occur(event))
		return 0;
	memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		return 0;
	set = perfctr_set_open_events(&in_user_mode, NULL, 1, &options);
	if (set) {
		exercise(memory, size);
		dead = !perfctr_set_state(set, 0, &state) &&
		       !state.counts[0].status && !state.counts[0].value;
	}
	perfctr_set_close(set);
	munmap(memory, size);
	return dead;
}
