/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Additions to kselftest_harness.h. */
#ifndef SELFTESTS_DRIVER_EXPECT_H
#define SELFTESTS_DRIVER_EXPECT_H

#include <errno.h>
#include <stdint.h>

#define NEED(condition, what)                           \
	do {                                            \
		if (!(condition))                       \
			SKIP(return, "needs %s", what); \
	} while (0)

#define NEED_PMU() NEED(guest_has_pmu(), "a PMU")
#define NEED_EXACT() NEED(guest_is_exact(), "an exact guest")
#define NEED_HYBRID() NEED(guest_is_hybrid(), "two core types")
#define NEED_SIM() NEED(sim_is_present(), "pmusim")
#define NEED_INSTRUCTIONS() NEED(work_is_instructions(), "exact instructions")
#define NEED_SIGNALS() NEED(!guest_is_realtime(), "overflow signals")
#define NEED_FAST_READ() NEED(guest_can_follow_perf(), "the fast read")
#define NEED_TWO_CPUS() NEED(guest_nr_cpus() > 1, "two CPUs")

#define EXPECT_ERRNO(error, call)                       \
	do {                                            \
		int failure = (call) == -1 ? errno : 0; \
                                                        \
		EXPECT_EQ(error, failure);              \
	} while (0)

#define EXPECT_WITHIN(least, slack, value)                 \
	do {                                               \
		uint64_t lowest = (least), seen = (value); \
                                                           \
		EXPECT_LE(lowest, seen);                   \
		EXPECT_GE(lowest + (slack), seen);         \
	} while (0)

/*
 * Runs the block in a child. Only in a fixture does the harness share its verdict
 * between processes, so the child's exit status carries it.
 */
#define IN_CHILD(...)                                     \
	do {                                              \
		pid_t child_ = fork();                    \
                                                          \
		if (!child_) {                            \
			__VA_ARGS__;                      \
			_exit(!__test_passed(_metadata)); \
		}                                         \
		EXPECT_EQ(0, exit_status(child_));        \
	} while (0)

#endif
