/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The machine under test. A helper that cannot do its job aborts the test. */
#ifndef SELFTESTS_GUEST_H
#define SELFTESTS_GUEST_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

#define MUST(condition) \
	((condition) ? (void)0 : guest_abort(__FILE__, __LINE__, #condition))

_Noreturn void guest_abort(const char *file, int line, const char *condition);

/* The first line of a file, without its end; valid until the next call. */
const char *file_text(const char *path);
long long file_number(const char *path);
/* Returns 0, or -1 with errno. */
int file_write(const char *path, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

int guest_nr_cpus(void);
bool guest_has_pmu(void);
/* Two core types: CPU 0 is a P-core, and CPU 1 an E-core. */
bool guest_is_hybrid(void);
/* Must the PMU be taken for a real one? Only in "make check-hardware". */
bool guest_is_real(void);
/* One arm64 CPU, or the emulated x86 PMU: instructions have no noise. */
bool guest_is_exact(void);
bool guest_is_realtime(void);
bool guest_is_debug(void);
/* By its version, which tests may trust since the guests' kernels are Debian's. */
bool guest_kernel_is_before(unsigned int major, unsigned int minor);
/* Can the module follow perf's counters, as reads in user mode need? */
bool guest_can_follow_perf(void);
/* The perf type of a named PMU, or -1. */
int guest_pmu_type(const char *name);
void guest_set_online(int cpu, bool online);
void pin_to_cpu(int cpu);

/* Memory that stays shared across fork. */
void *shared_memory(size_t size);
/* Reaps a child. Returns its exit status, or 128 plus the fatal signal. */
int exit_status(pid_t child);
/* The clock of PERFCTR_TYPE_TSC. */
uint64_t read_ticks(void);

/* Waits, for ten seconds at most, for something that the kernel does later. */
#define EVENTUALLY(condition)                             \
	({                                                \
		int tries_ = 1000;                        \
		bool met_;                                \
                                                          \
		while (!(met_ = (condition)) && --tries_) \
			usleep(10000);                    \
		met_;                                     \
	})

/* A pinned, user-mode perf event, as another profiler would open. Needs root. */
int perf_open(uint32_t type, uint64_t config, pid_t pid, int cpu);
uint64_t perf_read(int fd);

#endif
