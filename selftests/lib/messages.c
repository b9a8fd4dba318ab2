// SPDX-License-Identifier: LGPL-2.1-or-later
/* What refusals say, and what a lost counter reads as. Runs as root. */
#include <grp.h>
#include <libperfctr.h>
#include <sched.h>
#include <sys/mount.h>

#include "expect.h"
#include "selftests/common/guest.h"
#include "selftests/common/loop.h"

#define USER 1000
#define MAX_EVENTS "/sys/module/perfctr/parameters/max_events"

static void become_user(bool member)
{
	const struct group *group = getgrnam("perfctr");

	MUST(group && !setgroups(member, &group->gr_gid));
	MUST(!setgid(USER) && !setuid(USER));
}

static void hide(const char *directory)
{
	MUST(!unshare(CLONE_NEWNS));
	MUST(!mount("none", directory, "tmpfs", 0, NULL));
}

TEST(missing_device_names_the_container_flag_or_modprobe)
{
	hide("/dev");
	EXPECT_REFUSED(perfctr_set_open("tsc", NULL), ENOENT,
		       "--device /dev/perfctr");
	hide("/sys");
	EXPECT_REFUSED(perfctr_set_open("tsc", NULL), ENOENT,
		       "modprobe perfctr");
	perfctr_error_set(0, "stale");
	EXPECT_REFUSED(vperfctr_open(), ENOENT, "modprobe perfctr");
}

TEST(forbidden_device_names_the_group)
{
	become_user(false);
	EXPECT_REFUSED(perfctr_set_open("tsc", NULL), EACCES,
		       "usermod -aG perfctr");
}

TEST(lack_of_privilege_names_the_event_and_the_capability)
{
	become_user(true);
	EXPECT_REFUSED(perfctr_set_open("tsc, faults:k ", NULL), EPERM,
		       "cannot count faults:k: kernel mode needs CAP_PERFMON");
	EXPECT_EQ(PERFCTR_REASON_KERNEL_MODE, perfctr_error_refusal()->reason);
	EXPECT_EQ(2, perfctr_error_refusal()->event);
	EXPECT_REFUSED(perfctr_set_open("tsc", OPTIONS(.pid = 1)), EPERM,
		       "thread 1: another process");
	EXPECT_REFUSED(perfctr_set_open("tsc",
					OPTIONS(.target = PERFCTR_TARGET_CPUS)),
		       EPERM, "whole CPU");
	EXPECT_REFUSED(perfctr_set_open("nonsense", NULL), ENOENT, "unknown");
	EXPECT_EQ(PERFCTR_REASON_NONE, perfctr_error_refusal()->reason);
}

TEST(missing_target_is_named)
{
	EXPECT_REFUSED(perfctr_set_open(
			       "tsc", OPTIONS(.target = PERFCTR_TARGET_PROCESS,
					      .pid = 999999)),
		       ESRCH, "process 999999: there is no such");
	EXPECT_REFUSED(perfctr_set_open("tsc",
					OPTIONS(.target = PERFCTR_TARGET_CPUS,
						.cpus = "0,77")),
		       EINVAL, "CPU 77 is not online");
}

TEST(event_without_a_name_is_described)
{
	const struct perfctr_set_event tracepoint = {
		.type = PERF_TYPE_TRACEPOINT, .config = 0x12
	};

	EXPECT_REFUSED(perfctr_set_open_events(&tracepoint, NULL, 1, NULL),
		       EPERM,
		       "event 0x12 of type 2: perfctr offers no tracepoints");
}

TEST(hardware_refusals_differ)
{
	if (!guest_has_pmu()) {
		EXPECT_REFUSED(perfctr_set_open("cycles", NULL), ENODEV,
			       "cycles: this machine has no PMU");
		return;
	}
	EXPECT_REFUSED(perfctr_set_open("stalled-cycles-backend", NULL),
		       EOPNOTSUPP, "stalled-cycles-backend: this CPU cannot");
	EXPECT_REFUSED(perfctr_set_open("r8,r8,r8,r8,r8,r8,r8", NULL), EBUSY,
		       "r8: no hardware counter is free");
}

TEST(limit_is_named_with_its_value)
{
	long long before = file_number(MAX_EVENTS);

	ASSERT_EQ(0, file_write(MAX_EVENTS, "2"));
	EXPECT_REFUSED(perfctr_set_open("cs,cs,cs", NULL), E2BIG,
		       "at most 2 events (module parameter max_events)");
	EXPECT_EQ(0, file_write(MAX_EVENTS, "%lld", before));
}

TEST(lost_event_has_no_value_even_after_pause_and_reset)
{
	struct perfctr_set_state state;
	struct perfctr_set *set;
	uint64_t values[2];

	if (!guest_is_exact())
		SKIP(return, "needs the exact guest");
	pin_to_cpu(0);
	ASSERT_OPENS(set, "tsc,instructions", NULL);
	loop_instructions(1000000);
	/* Pinned events of the CPU come before those of a thread. */
	for (int i = 0; i < 6; i++)
		perf_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, -1,
			  0);
	usleep(1000);
	ASSERT_EQ(0, perfctr_set_state(set, 0, &state));
	EXPECT_BETWEEN(1000000, state.counts[1].value, 1100000);

	for (int step = 0; step < 4; step++) {
		if (step)
			ASSERT_EQ(0, step == 1 ? perfctr_set_pause(set) :
				     step == 2 ? perfctr_set_reset(set) :
						 perfctr_set_resume(set));
		EXPECT_EQ(PERFCTR_STATUS_LOST, perfctr_set_read(set, values));
		EXPECT_NE(PERFCTR_NO_VALUE, values[0]);
		EXPECT_EQ(PERFCTR_NO_VALUE, values[1]);
	}
	perfctr_set_close(set);
}

TEST_HARNESS_MAIN
