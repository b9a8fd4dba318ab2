// SPDX-License-Identifier: LGPL-2.1-or-later
/* Each row of the access table in docs/security.md, allowed and refused. */
#include <grp.h>
#include <linux/capability.h>
#include <sys/ptrace.h>
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "support.h"

#define ANY_THREAD (1U << 21)

enum role {
	USER,
	NAMESPACE_ROOT,
	PERFMON,
	SYS_ADMIN,
	ROOT
};

FIXTURE(as)
{
	/* Opened by root, as if it had been passed down. */
	int device;
	struct worker stranger;
};

FIXTURE_VARIANT(as)
{
	enum role role;
};

FIXTURE_VARIANT_ADD(as, user){ USER };
FIXTURE_VARIANT_ADD(as, namespace_root){ NAMESPACE_ROOT };
FIXTURE_VARIANT_ADD(as, cap_perfmon){ PERFMON };
FIXTURE_VARIANT_ADD(as, cap_sys_admin){ SYS_ADMIN };
FIXTURE_VARIANT_ADD(as, root){ ROOT };

static void assume(enum role role)
{
	if (role == PERFMON || role == SYS_ADMIN)
		become_user_with(USER_ID,
				 role == PERFMON ? CAP_PERFMON : CAP_SYS_ADMIN);
	else if (role != ROOT)
		become_user(USER_ID);
	if (role == NAMESPACE_ROOT) {
		MUST(!unshare(CLONE_NEWUSER));
		MUST(!file_write("/proc/self/uid_map", "0 %d 1", USER_ID));
		MUST(!getuid());
	}
}

FIXTURE_SETUP(as)
{
	self->device = device_open();
	assume(variant->role);
	worker_fork(&self->stranger);
}

FIXTURE_TEARDOWN(as)
{
}

#define PRIVILEGED (variant->role >= PERFMON)

#define EXPECT_PRIVILEGE_NEEDED(why, config)                            \
	do {                                                            \
		if (PRIVILEGED) {                                       \
			EXPECT_ALLOWED(config);                         \
			break;                                          \
		}                                                       \
		EXPECT_REFUSED(EPERM, why, config);                     \
		EXPECT_ERRNO(EPERM, set_open_on(self->device, config)); \
	} while (0)

TEST(device_opens_for_its_group_only)
{
	struct stat device;

	ASSERT_EQ(0, stat(DEVICE, &device));
	EXPECT_EQ(S_IFCHR | 0660, device.st_mode);
	IN_CHILD({
		ASSERT_EQ(0, setgroups(0, NULL));
		ASSERT_EQ(0, setgid(USER_ID) || setuid(USER_ID));
		EXPECT_ERRNO(EACCES, open(DEVICE, O_RDONLY));
	});
	become_user(USER_ID);
	EXPECT_LE(0, open(DEVICE, O_RDONLY));
}

TEST_F(as, own_threads_and_children_need_only_the_device)
{
	struct worker sibling;
	int own, other;

	ASSERT_EQ(3, file_number("/proc/sys/kernel/perf_event_paranoid"));
	worker_create_thread(&sibling);
	own = set_start_work(0, PERFCTR_SET_INHERIT);
	other = set_start_work(sibling.tid, 0);
	worker_run(&sibling, 1);
	IN_CHILD(work(2));
	EXPECT_WORK(2, set_value(own));
	EXPECT_WORK(1, set_value(other));
}

TEST_F(as, another_process_needs_privilege_or_its_tracer)
{
	struct perfctr_set_config config = config_of(work_event(), 1);
	pid_t tid = self->stranger.tid;

	config.pid = 1;
	EXPECT_PRIVILEGE_NEEDED(NOT_TRACER, &config);
	config.pid = tid;
	EXPECT_PRIVILEGE_NEEDED(NOT_TRACER, &config);
	config.target = PERFCTR_TARGET_PROCESS;
	EXPECT_PRIVILEGE_NEEDED(NOT_TRACER, &config);
	EXPECT_ERRNO(PRIVILEGED ? 0 : ESRCH,
		     ioctl(self->device, VPERFCTR_OPEN, tid));
	EXPECT_ERRNO(PRIVILEGED ? 0 : ESRCH,
		     ioctl(self->device, VPERFCTR_CREAT, tid));

	trace_and_stop(tid);
	EXPECT_ALLOWED(&config);
	EXPECT_LE(0, ioctl(self->device, VPERFCTR_OPEN, tid));
	/* Being the tracer's child is not enough. */
	IN_CHILD(EXPECT_PRIVILEGE_NEEDED(NOT_TRACER, &config));

	/* A classic call needs the tracee stopped, and a set does not. */
	ASSERT_EQ(0, ptrace(PTRACE_CONT, tid, 0, 0));
	EXPECT_ALLOWED(&config);
	EXPECT_ERRNO(PRIVILEGED ? 0 : ESRCH,
		     ioctl(self->device, VPERFCTR_OPEN, tid));
}

TEST_F(as, kernel_hypervisor_and_guest_mode_need_privilege)
{
	static const unsigned int modes[] = {
		PERFCTR_EVENT_KERNEL,
		PERFCTR_EVENT_KERNEL | PERFCTR_EVENT_USER,
		PERFCTR_EVENT_HYPERVISOR | PERFCTR_EVENT_USER,
		PERFCTR_EVENT_GUEST,
		PERFCTR_EVENT_GUEST_ONLY,
	};
	struct perfctr_set_config config = config_of(work_event(), 2);
	struct vperfctr_control control = control_of(1);
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(modes); i++) {
		config.events[1].flags = modes[i];
		EXPECT_PRIVILEGE_NEEDED(KERNEL_MODE, &config);
		EXPECT_EQ(PRIVILEGED ? 0 : 2, set_reply.event);
	}
	control.cpu_control.evntsel[0] |= PERFCTR_EVNTSEL_KERNEL;
	if (guest_has_pmu())
		EXPECT_ERRNO(PRIVILEGED ? 0 : EPERM,
			     _vperfctr_control(_vperfctr_open(1), &control));
}

TEST_F(as, whole_cpus_need_privilege)
{
	struct gperfctr_cpu_control control = { .cpu_control.tsc_on = 1 };
	struct perfctr_set_config config = config_of(work_event(), 1);
	struct gperfctr *global = gperfctr_open();
	struct gperfctr_cpu_state state = {};
	int error = PRIVILEGED ? 0 : EPERM;

	config.target = PERFCTR_TARGET_CPUS;
	EXPECT_PRIVILEGE_NEEDED(WHOLE_CPU, &config);
	EXPECT_ERRNO(error, gperfctr_control(global, &control));
	EXPECT_ERRNO(error, gperfctr_start(global, 0));
	EXPECT_ERRNO(error, gperfctr_read(global, &state));
	EXPECT_ERRNO(error, gperfctr_stop(global));
}

TEST_F(as, uncore_and_any_thread_need_privilege)
{
	struct perfctr_set_config config = config_of(TICKS, 1);

	NEED_SIM();
	config.events[0].type = PERF_TYPE_RAW;
	config.events[0].config = CYCLES_CODE | ANY_THREAD;
	EXPECT_PRIVILEGE_NEEDED(WHOLE_CPU, &config);
	config.events[0].type = guest_pmu_type(PMUSIM_UNCORE_NAME);
	config.events[0].config = 1;
	if (!PRIVILEGED)
		EXPECT_REFUSED(EPERM, WHOLE_CPU, &config);
	config.target = PERFCTR_TARGET_CPUS;
	EXPECT_PRIVILEGE_NEEDED(WHOLE_CPU, &config);
}

TEST_F(as, pmus_off_the_allow_list_are_never_allowed)
{
	static const char *const names[] = {
		"tracepoint", "breakpoint", "kprobe",
		"uprobe",     "msr",	    PMUSIM_FOREIGN_NAME,
	};
	struct perfctr_set_config config = config_of(SOFTWARE(BPF_OUTPUT), 1);
	unsigned int i;

	EXPECT_REFUSED(EPERM, FORBIDDEN_PMU, &config);
	config.events[0].config = 0;
	for (i = 0; i < ARRAY_SIZE(names); i++) {
		/* One that this guest lacks stands for an unknown type. */
		config.events[0].type = guest_pmu_type(names[i]);
		config.target = PERFCTR_TARGET_THREAD;
		EXPECT_REFUSED(EPERM, FORBIDDEN_PMU, &config);
		config.target = PERFCTR_TARGET_CPUS;
		if (PRIVILEGED)
			EXPECT_REFUSED(EPERM, FORBIDDEN_PMU, &config);
	}
}

TEST(passed_descriptors_carry_no_privilege_but_a_set_stays_readable)
{
	struct gperfctr_cpu_control on_cpu = { .cpu_control.tsc_on = 1 };
	struct vperfctr_control control = work_control();
	struct gperfctr *global = gperfctr_open();
	int state = classic_start(&control), set = set_start_work(0, 0);
	struct gperfctr_cpu_state cpu_state = {};
	struct perfctr_sum_ctrs sum;

	ASSERT_EQ(1, gperfctr_control(global, &on_cpu));
	ASSERT_EQ(1, gperfctr_start(global, 0));
	work(2);
	IN_CHILD({
		become_user(USER_ID);
		EXPECT_ERRNO(EPERM, gperfctr_read(global, &cpu_state));
		EXPECT_ERRNO(EPERM, gperfctr_stop(global));
		EXPECT_ERRNO(ESRCH, _vperfctr_read_sum(state, &sum));
		EXPECT_ERRNO(ESRCH, _vperfctr_read_children(state, &sum));
		EXPECT_ERRNO(ESRCH, _vperfctr_read_control(state, &control));
		EXPECT_ERRNO(ESRCH, _vperfctr_control(state, &control));
		EXPECT_ERRNO(ESRCH, ioctl(state, VPERFCTR_IRESUME));
		EXPECT_ERRNO(ESRCH, ioctl(state, VPERFCTR_READ_STATUS));
		EXPECT_ERRNO(ESRCH, ioctl(state, VPERFCTR_UNLINK));
		EXPECT_EQ(0, perfctr_abi_check_fd(state));
		EXPECT_WORK(2, set_value(set));
	});
}

TEST(classic_state_of_a_sibling_thread_is_out_of_reach)
{
	struct worker sibling;

	become_user(USER_ID);
	worker_create_thread(&sibling);
	EXPECT_ERRNO(ESRCH, ioctl(device_open(), VPERFCTR_CREAT, sibling.tid));
}

TEST(cap_perfmon_cannot_have_another_users_process_signalled)
{
	struct vperfctr_control control = control_of(1);
	struct worker child;
	int fd;

	NEED_PMU();
	NEED_SIGNALS();
	worker_fork(&child);
	become_user_with(USER_ID, CAP_PERFMON);
	fd = classic_start_on(child.tid, &control);
	control.si_signo = SIGUSR1;
	control.cpu_control.nractrs = 0;
	control.cpu_control.nrictrs = 1;
	control.cpu_control.evntsel[0] |= PERFCTR_EVNTSEL_INTERRUPT;
	control.cpu_control.ireset[0] = -1000;
	EXPECT_ERRNO(EPERM, _vperfctr_control(fd, &control));
}

TEST_HARNESS_MAIN
