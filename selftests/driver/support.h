/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the tests of the module share. */
#ifndef SELFTESTS_DRIVER_SUPPORT_H
#define SELFTESTS_DRIVER_SUPPORT_H

#include <fcntl.h>
#include <libperfctr.h>
#include <perfctr/inline.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>

#include "expect.h"
#include "selftests/common/emulator.h"
#include "selftests/common/guest.h"
#include "selftests/common/loop.h"
#include "selftests/common/sim.h"
#include "selftests/common/work.h"

#define DEVICE "/dev/perfctr"
#define PARAMETER(name) "/sys/module/perfctr/parameters/" name
#define WORK_PROGRAM "../common/work"
#define USER_ID 4001
#define OTHER_USER_ID 4002

/* Simulated events have no overhead, so there the count must be exact. */
#define EXPECT_WORK(units, count)                             \
	EXPECT_WITHIN((units)*work_unit(),                    \
		      sim_is_present() ? 0 : work_unit() - 1, \
		      (uint64_t)(count))

#define EXPECT_REFUSED(error, why, config)                         \
	do {                                                       \
		EXPECT_ERRNO(error, set_open(config));             \
		EXPECT_EQ(PERFCTR_REASON_##why, set_reply.reason); \
	} while (0)

#define EXPECT_ALLOWED(config)                             \
	do {                                               \
		int fd_ = set_open(config);                \
                                                           \
		EXPECT_LE(0, fd_)                          \
		TH_LOG("%m, reason %u", set_reply.reason); \
		close(fd_);                                \
	} while (0)

#define HARDWARE(name)                                           \
	((struct perfctr_set_event){ .type = PERF_TYPE_HARDWARE, \
				     .config = PERF_COUNT_HW_##name })
#define SOFTWARE(name)                                           \
	((struct perfctr_set_event){ .type = PERF_TYPE_SOFTWARE, \
				     .config = PERF_COUNT_SW_##name })
#define RAW(code) \
	((struct perfctr_set_event){ .type = PERF_TYPE_RAW, .config = (code) })
#define TICKS ((struct perfctr_set_event){ .type = PERFCTR_TYPE_TSC })

#ifdef __aarch64__
#define INSTRUCTIONS_CODE 0x08
#define CYCLES_CODE 0x11
#define INSTRUCTIONS_PER_TICK 16
#define USER_ACCESS "/proc/sys/kernel/perf_user_access"
#else
#define INSTRUCTIONS_CODE 0xc0
#define CYCLES_CODE (guest_is_amd() && !sim_is_present() ? 0x76 : 0x3c)
#define INSTRUCTIONS_PER_TICK 1
#define USER_ACCESS rdpmc_attribute()
#endif
#define EVNTSEL(code) ((code) | PERFCTR_EVNTSEL_USER | PERFCTR_EVNTSEL_ENABLE)

/* Sets, by the bare ioctls. */

/* The reply to the last open. */
extern struct perfctr_set_reply set_reply;

int device_open(void);
/* @count copies of @event, on the calling thread. */
struct perfctr_set_config config_of(struct perfctr_set_event event,
				    unsigned int count);
int set_open_on(int device, const struct perfctr_set_config *config);
int set_open(const struct perfctr_set_config *config);
/* These abort the test if the call fails. */
int set_start(const struct perfctr_set_config *config);
/* Counts work() on a thread. */
int set_start_work(pid_t tid, unsigned int flags);
struct perfctr_set_state set_state(int fd, unsigned int target);
/* The first event's count, by the short read. */
uint64_t set_value(int fd);
/* The first event's total, by the long read. */
struct perfctr_count set_count(int fd);
bool set_hangs_up(int fd);
struct perfctr_machine machine(void);
/* What the guest was built with, on its poorest core type. */
struct perfctr_machine true_machine(void);
/* The most instruction counters that a thread can have on any CPU. */
unsigned int nr_counters(void);

/* Sets, by the library. */

struct perfctr_set *open_names(const char *names);
uint64_t first_value(const struct perfctr_set *set);
const struct perfctr_page *page_of(const struct perfctr_set *set);

/* Classic states. */

/* The TSC, and @count slots of instructions. */
struct vperfctr_control control_of(unsigned int count);
/* One slot if work() can be counted in one, else just the TSC. */
struct vperfctr_control work_control(void);
/* Creates the caller's state and returns its descriptor. */
int classic_start(const struct vperfctr_control *control);
/* The same for any thread. */
int classic_start_on(pid_t tid, const struct vperfctr_control *control);
struct perfctr_sum_ctrs classic_sum(int fd);
const volatile struct perfctr_cpu_state *classic_page(int fd);

/* Other actors. */

/* Drops root for @uid, in the device's group. */
void become_user(uid_t uid);
/* The same, but keeps one capability. */
void become_user_with(uid_t uid, int capability);
/* Makes the caller the tracer of @tid, which it leaves stopped. */
void trace_and_stop(pid_t tid);
void untrace(pid_t tid);
_Noreturn void exec_work(const char *program, unsigned int units);
/* A child that waits at a gate, does one unit of work, then runs @program. */
struct launch {
	pid_t pid;
	int gate;
};
struct launch launch_prepare(const char *program, unsigned int units);
/* Opens the gate, and returns the child's exit status. */
int launch_run(struct launch launch);
/* perf takes all of a CPU's counters, until the process ends or lets go. */
void rival_take_all(int cpu);
/* Or this many of those that can count instructions. */
void rival_take(int cpu, unsigned int count);
void rival_let_go(void);
/* A child that keeps waking, and pinning perf events on CPU 0. Kill it. */
pid_t rival_fork(void);

/* The module. */

long module_references(void);
/* Waits until nothing uses it. */
void module_unload(void);
/* Returns 0, or -1 with errno. */
int module_load(const char *parameters);
/* Unloads it first, if it is loaded, and aborts the test on failure. */
void module_reload(const char *parameters);

#endif
