/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a program that was written for perf has. */
#ifndef SELFTESTS_PERF_CALL_H
#define SELFTESTS_PERF_CALL_H

#include <linux/perf_event.h>

#define TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* An event in user mode. Further fields may follow its name. */
#define ATTR(kind, name, ...)                                              \
	((struct perf_event_attr){ .size = sizeof(struct perf_event_attr), \
				   .type = PERF_TYPE_##kind,               \
				   .config = PERF_COUNT_##name,            \
				   .exclude_kernel = 1,                    \
				   __VA_ARGS__ })
#define INSTRUCTIONS(...) ATTR(HARDWARE, HW_INSTRUCTIONS, __VA_ARGS__)
#define CYCLES(...) ATTR(HARDWARE, HW_CPU_CYCLES, __VA_ARGS__)
#define FAULTS(...) ATTR(SOFTWARE, SW_PAGE_FAULTS, __VA_ARGS__)

/* On arm64, this config1 asks for reads in user mode. */
#ifdef __aarch64__
#define USER_READ 2
#else
#define USER_READ 0
#endif

#endif
