// SPDX-License-Identifier: LGPL-2.1-or-later
/* What the module says of the machine, and how it unloads and reloads. */
#include <dirent.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include "kselftest_harness.h"
#include "support.h"

#define FTRACE_ENABLED "/proc/sys/kernel/ftrace_enabled"
#define SYSFS "/sys/class/misc/perfctr/"

static struct perfctr_info info(void)
{
	struct perfctr_info info;

	MUST(!perfctr_get_info(&info));
	return info;
}

static unsigned int native_cpu_type(void)
{
#ifdef __aarch64__
	return PERFCTR_ARM_PMUV3;
#else
	if (!guest_has_pmu())
		return PERFCTR_X86_GENERIC;
	return guest_is_amd() ? PERFCTR_X86_AMD_ZEN : PERFCTR_X86_INTEL_ARCH;
#endif
}

TEST(device_has_the_classic_number_and_no_class_of_its_own)
{
	struct stat device;

	ASSERT_EQ(0, stat(DEVICE, &device));
	EXPECT_EQ(makedev(10, 182), device.st_rdev);
	/* PAPI would take it for perfctr 2.7. */
	EXPECT_ERRNO(ENOENT, access("/sys/class/perfctr", F_OK));
}

TEST(sysfs_files_hold_one_line_and_anyone_reads_them)
{
	static const char *const names[] = {
		"abi_version",	    "driver_version",  "cpu_name",
		"cpu_type",	    "cpu_features",    "cpu_khz",
		"cpus_online",	    "nr_counters",     "nr_fixed_counters",
		"counter_width",    "nr_core_pmus",    "fast_read",
		"user_access",	    "kernel_lacks",    "nr_sets",
		"nr_lost_counters", "nr_refusals",     "nr_refused_permission",
		"nr_refused_limit", "nr_refused_busy",
	};
	int fd, length, directory = open(SYSFS, O_RDONLY);
	struct stat file;
	char text[256];
	unsigned int i;

	ASSERT_EQ(0, setgid(USER_ID) || setuid(USER_ID));
	for (i = 0; i < ARRAY_SIZE(names); i++) {
		fd = openat(directory, names[i], O_RDONLY);
		ASSERT_EQ(0, fstat(fd, &file));
		EXPECT_EQ(S_IFREG | 0444, file.st_mode);
		length = read(fd, text, sizeof(text));
		ASSERT_LT(1, length);
		EXPECT_EQ(text + length - 1, memchr(text, '\n', length));
	}
}

TEST(sysfs_and_the_ioctls_describe_this_guest)
{
	struct perfctr_info classic = info();
	struct perfctr_machine counters = machine();
	struct perfctr_machine truth = true_machine();
	bool pmu = guest_has_pmu();
	char online[64];

	become_user(USER_ID);
#define EXPECT_BOTH(expected, structure, name)                 \
	do {                                                   \
		EXPECT_EQ(expected, structure.name);           \
		EXPECT_EQ(expected, file_number(SYSFS #name)); \
	} while (0)
	EXPECT_BOTH(0x05020501, classic, abi_version);
	EXPECT_BOTH(native_cpu_type(), classic, cpu_type);
	EXPECT_BOTH(PERFCTR_FEATURE_RDTSC |
			    (truth.fast_read ? PERFCTR_FEATURE_RDPMC : 0) |
			    (pmu && !guest_is_realtime() ?
				     PERFCTR_FEATURE_PCINT :
				     0),
		    classic, cpu_features);
	/* The emulator runs an instruction in a nanosecond. */
	if (pmu && !sim_is_present())
		EXPECT_WITHIN(999000 / INSTRUCTIONS_PER_TICK,
			      2000 / INSTRUCTIONS_PER_TICK, classic.cpu_khz);
	EXPECT_EQ(classic.cpu_khz, file_number(SYSFS "cpu_khz"));
	EXPECT_BOTH(truth.nr_core_pmus, counters, nr_core_pmus);
	EXPECT_BOTH(truth.nr_counters, counters, nr_counters);
	EXPECT_BOTH(truth.nr_fixed_counters, counters, nr_fixed_counters);
	EXPECT_BOTH(truth.counter_width, counters, counter_width);
	EXPECT_BOTH(truth.fast_read, counters, fast_read);
	if (guest_can_follow_perf())
		EXPECT_EQ(truth.fast_read, file_number(SYSFS "user_access"));
	EXPECT_LT(0, classic.cpu_khz);
	EXPECT_STREQ(PERFCTR_VERSION, classic.driver_version);
	EXPECT_STREQ(PERFCTR_VERSION, file_text(SYSFS "driver_version"));
	EXPECT_STREQ(perfctr_info_cpu_name(&classic),
		     file_text(SYSFS "cpu_name"));
	strcpy(online, file_text("/sys/devices/system/cpu/online"));
	EXPECT_STREQ(online, file_text(SYSFS "cpus_online"));
}

TEST(sysfs_names_what_the_kernel_lacks)
{
	const char *lacks = "none";

	if (guest_kernel_is_before(5, 13))
		lacks = "fast_read cgroup_switches";
	else if (!guest_can_follow_perf())
		lacks = "fast_read sampling thread_rows";
	else if (guest_is_realtime())
		lacks = "thread_rows overflow_signals";
	EXPECT_STREQ(lacks, file_text(SYSFS "kernel_lacks"));
}

TEST(sysfs_counts_the_sets_in_use)
{
	struct perfctr_set_config config = config_of(TICKS, 1);
	struct vperfctr_control control = work_control();
	int first, second, classic;

	ASSERT_TRUE(EVENTUALLY(!file_number(SYSFS "nr_sets")));
	first = set_start(&config);
	second = set_start(&config);
	classic = classic_start(&control);
	EXPECT_EQ(3, file_number(SYSFS "nr_sets"));
	close(first);
	ASSERT_EQ(0, ioctl(second, PERFCTR_SET_END));
	EXPECT_EQ(1, file_number(SYSFS "nr_sets"));
	ASSERT_EQ(0, ioctl(classic, VPERFCTR_UNLINK));
	EXPECT_EQ(0, file_number(SYSFS "nr_sets"));
}

#define EXPECT_GROWTH(amount, name, ...)                             \
	do {                                                         \
		long long before = file_number(SYSFS name);          \
                                                                     \
		__VA_ARGS__;                                         \
		EXPECT_EQ(before + amount, file_number(SYSFS name)); \
	} while (0)

TEST(sysfs_counts_refusals_by_cause)
{
	struct perfctr_set_config config = config_of(SOFTWARE(PAGE_FAULTS), 1);
	struct perfctr_set_config many = config_of(HARDWARE(INSTRUCTIONS), 20);
	struct perfctr_set_config huge = config;

	become_user(USER_ID);
	EXPECT_GROWTH(0, "nr_refusals", EXPECT_ALLOWED(&config));
	config.target = PERFCTR_TARGET_CPUS;
	EXPECT_GROWTH(1, "nr_refusals", set_open(&config));
	EXPECT_GROWTH(1, "nr_refused_permission", set_open(&config));
	EXPECT_GROWTH(0, "nr_refused_limit", set_open(&config));
	huge.events[0].period = 1000;
	huge.ring_kb = 1 << 30;
	EXPECT_GROWTH(1, "nr_refused_limit", set_open(&huge));
	EXPECT_GROWTH(guest_has_pmu(), "nr_refused_busy", set_open(&many));
}

TEST(sysfs_counts_each_lost_counter_once)
{
	struct perfctr_set_config config = config_of(HARDWARE(INSTRUCTIONS), 2);
	int fd;

	NEED_PMU();
	pin_to_cpu(0);
	fd = set_start(&config);
	EXPECT_GROWTH(2, "nr_lost_counters", rival_take_all(0); usleep(1000);
		      set_count(fd); set_count(fd); close(fd));
}

TEST(count_is_marked_if_its_hooks_are_kprobes_that_are_switched_off)
{
	const char *path = "/sys/kernel/debug/kprobes/enabled";
	unsigned int status;
	int fd;

	ASSERT_EQ(0, unshare(CLONE_NEWNS));
	mount("debug", "/sys/kernel/debug", "debugfs", 0, NULL);
	NEED(!access(path, W_OK), "kprobes");
	fd = set_start_work(0, PERFCTR_SET_INHERIT);
	EXPECT_EQ(0, set_count(fd).status);
	ASSERT_EQ(0, file_write(path, "0"));
	status = set_count(fd).status;
	ASSERT_EQ(0, file_write(path, "1"));
	EXPECT_EQ(guest_can_follow_perf() ? 0 : PERFCTR_STATUS_PARTIAL, status);
}

TEST(reserved_field_of_a_request_must_be_zero)
{
	struct perfctr_set_config config = config_of(TICKS, 1);
	struct perfctr_set_rows rows = { .room = 1 };
	int fd = set_start(&config);

	EXPECT_EQ(1, ioctl(fd, PERFCTR_SET_ROWS, &rows));
	rows._padding = 1;
	EXPECT_ERRNO(EINVAL, ioctl(fd, PERFCTR_SET_ROWS, &rows));
	config.events[0]._reserved[1] = 1;
	EXPECT_EQ(NULL, perfctr_set_open_events(config.events, NULL, 1, NULL));
	EXPECT_EQ(EINVAL, errno);
	EXPECT_NE(NULL, strstr(perfctr_error_message(), "reserved"));
}

TEST(signals_are_refused_by_name_on_preempt_rt_alone)
{
	struct perfctr_set_config config = config_of(SOFTWARE(PAGE_FAULTS), 1);

	config.events[0].period = 1000;
	config.signo = SIGURG;
	if (guest_is_realtime())
		EXPECT_REFUSED(EOPNOTSUPP, NO_SIGNALS, &config);
	else
		EXPECT_ALLOWED(&config);
}

TEST(perf_event_open_cannot_use_the_modules_own_pmu)
{
	DIR *pmus = opendir("/sys/bus/event_source/devices");
	struct dirent *entry;

	while ((entry = readdir(pmus)) && !strstr(entry->d_name, "perfctr"))
		;
	ASSERT_NE(NULL, entry);
	EXPECT_ERRNO(EPERM, perf_open(guest_pmu_type(entry->d_name), 0, 0, -1));
}

FIXTURE(reload){};

FIXTURE_SETUP(reload)
{
}

FIXTURE_TEARDOWN_PARENT(reload)
{
	file_write(FTRACE_ENABLED, "1");
	module_reload("");
}

static int try_unload(void)
{
	return syscall(SYS_delete_module, "perfctr", O_NONBLOCK);
}

TEST_F(reload, is_refused_while_in_use_and_works_afterwards)
{
	struct perfctr_set_config config = config_of(TICKS, 2);
	struct vperfctr_control control = work_control();
	struct worker child;
	int fd;

	/* This thread sleeps from its last count until the module is gone. */
	worker_fork(&child);
	config.pid = child.tid;
	config.events[1] = work_event();
	fd = set_start(&config);
	worker_run(&child, 1);
	EXPECT_ERRNO(EWOULDBLOCK, try_unload());
	close(fd);

	close(classic_start(&control));
	EXPECT_ERRNO(EWOULDBLOCK, try_unload());
	fd = _vperfctr_open(0);
	ASSERT_EQ(0, ioctl(fd, VPERFCTR_UNLINK));
	close(fd);

	module_unload();
	EXPECT_ERRNO(ENOENT, access(DEVICE, F_OK));
	EXPECT_ERRNO(ENOENT, access(SYSFS, F_OK));
	worker_run(&child, 1);
	ASSERT_EQ(0, module_load(""));
	fd = set_start_work(child.tid, 0);
	worker_run(&child, 2);
	EXPECT_WORK(2, set_value(fd));
}

TEST_F(reload, without_ftrace_counts_are_read_through_the_kernel)
{
	struct perfctr_set *set;
	struct launch launch;
	int inherited;

	module_unload();
	NEED(!file_write(FTRACE_ENABLED, "0") || errno == ENOENT,
	     "ftrace that can be switched off");
	ASSERT_EQ(0, module_load(""));
	EXPECT_NE(NULL, strstr(file_text(SYSFS "kernel_lacks"), "fast_read"));
	EXPECT_EQ(0, machine().fast_read);
	set = open_names(work_name());
	work(3);
	EXPECT_WORK(3, first_value(set));

	inherited = set_start_work(0, PERFCTR_SET_INHERIT |
					      PERFCTR_SET_END_ON_EXEC);
	launch = launch_prepare(WORK_PROGRAM, 2);
	ASSERT_EQ(0, launch_run(launch));
	EXPECT_WORK(1, set_value(inherited));
}

TEST_F(reload, driver_that_passes_no_hook_gets_no_fast_read)
{
	NEED_SIM();
	NEED_FAST_READ();
	module_unload();
	ASSERT_EQ(0, ioctl(sim_fd(), PMUSIM_HIDE_CHANGES, 1UL));
	EXPECT_EQ(0, module_load(""));
	ASSERT_EQ(0, ioctl(sim_fd(), PMUSIM_HIDE_CHANGES, 0UL));
	EXPECT_STREQ("fast_read", file_text(SYSFS "kernel_lacks"));
}

TEST_F(reload, cpu_type_must_be_of_this_architecture)
{
	struct vperfctr_control control = control_of(1);

	module_unload();
	EXPECT_ERRNO(EINVAL, module_load("cpu_type=999"));
#ifdef __aarch64__
	EXPECT_ERRNO(EINVAL, module_load("cpu_type=21"));
#else
	EXPECT_ERRNO(EINVAL, module_load("cpu_type=0x400"));
#endif
	ASSERT_EQ(0, module_load("cpu_type=0"));
	EXPECT_EQ(PERFCTR_X86_GENERIC, info().cpu_type);
	EXPECT_ERRNO(EINVAL, _vperfctr_control(_vperfctr_open(1), &control));
}

TEST_HARNESS_MAIN
