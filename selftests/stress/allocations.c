// SPDX-License-Identifier: LGPL-2.1-or-later
/* Each allocation and user copy of an operation fails in turn. */
#include <linux/perfctr_perf.h>
#include <linux/perfctr_ring.h>
#include <sys/mman.h>

#include "chance.h"
#include "family.h"
#include "kselftest_harness.h"

#define INJECTION "/sys/kernel/debug/"

static int countdown = -1;

static void set_up_injection(void)
{
	static const char *const zeroes[] = {
		INJECTION "failslab/ignore-gfp-wait",
		INJECTION "failslab/verbose",
		INJECTION "fail_page_alloc/ignore-gfp-wait",
		INJECTION "fail_page_alloc/ignore-gfp-highmem",
		INJECTION "fail_page_alloc/min-order",
		INJECTION "fail_page_alloc/verbose",
		INJECTION "fail_usercopy/verbose",
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(zeroes); i++)
		MUST(!file_write(zeroes[i], "0"));
	countdown = open("/proc/thread-self/fail-nth", O_RDWR);
	MUST(countdown >= 0);
}

static void fail_in(unsigned int turn)
{
	char text[16];

	MUST(write(countdown, text, sprintf(text, "%u", turn)) > 0);
}

/* The fault that is still to come may strike these calls instead. */
static bool disarm(void)
{
	char left[16] = "";
	bool struck = pread(countdown, left, 1, 0) == 1 && *left == '0';

	while (write(countdown, "0", 1) != 1)
		;
	return struck;
}

/*
 * Runs @call, which gives -1 and errno on failure, until it passes with no fault
 * injected. @after runs each time, and sees its result.
 */
#define FAIL_EACH(call, after)                                             \
	do {                                                               \
		unsigned int turn = 0, failures = 0;                       \
		int result, error, spared = 0;                             \
                                                                           \
		while (spared < 3) {                                       \
			fail_in(++turn);                                   \
			result = (call);                                   \
			error = result < 0 ? errno : 0;                    \
			spared = disarm() ? 0 : spared + 1;                \
			failures += result < 0;                            \
			EXPECT_TRUE(!error || error == ENOMEM ||           \
				    error == EFAULT || error == ENOBUFS)   \
			TH_LOG("fault %u: %s", turn, strerror(error));     \
			after;                                             \
		}                                                          \
		EXPECT_LT(0, failures);                                    \
		TH_LOG("%u faults, %u failures", turn - spared, failures); \
	} while (0)

FIXTURE(faults)
{
	int device;
};

FIXTURE_SETUP(faults)
{
	set_up_injection();
	self->device = device_open();
}

FIXTURE_TEARDOWN(faults)
{
}

#define SLOW 1200

/* What survives a fault must still count right. */
static void check_and_close(struct __test_metadata *_metadata, int fd)
{
	uint64_t before;

	if (fd < 0)
		return;
	before = set_value(fd);
	work(1);
	EXPECT_LE(work_unit(), set_value(fd) - before);
	close(fd);
}

TEST_F_TIMEOUT(faults, open_sets_of_each_kind, SLOW)
{
	struct perfctr_set_config configs[9];
	struct worker sibling;
	unsigned int i;

	worker_create_thread(&sibling);
	for (i = 0; i < ARRAY_SIZE(configs); i++) {
		configs[i] = config_of(TICKS, 2);
		configs[i].events[0] = work_event();
	}
	configs[0].flags = PERFCTR_SET_USER_READ;
	configs[1].target = PERFCTR_TARGET_PROCESS;
	configs[1].flags = PERFCTR_SET_INHERIT;
	configs[2].target = PERFCTR_TARGET_CPUS;
	configs[3].events[0].period = 1000000;
	configs[3].ring_kb = PERFCTR_RING_MIN_KB;
	configs[4].events[0].period = 1000000;
	configs[4].signo = SIGURG;
	configs[5].ring_kb = PERFCTR_RING_MIN_KB;
	configs[5].sample_flags = PERFCTR_SAMPLE_SWITCHES;
	configs[6] = config_by_cgroup(work_event());
	configs[7].events[1] = work_event();
	configs[7].events[1].flags = PERFCTR_EVENT_GROUPED;
	configs[7].flags = PERFCTR_SET_MULTIPLEX;
	configs[8] = configs[3];
	configs[8].sample_flags = PERFCTR_SAMPLE_STACK(4) |
				  PERFCTR_SAMPLE_CALLCHAIN;
	configs[8].flags = PERFCTR_SET_INHERIT | PERFCTR_SET_END_ON_EXEC;
	/* The first ring of a load attaches the hooks. */
	close(self->device);
	module_reload("");
	self->device = device_open();
	for (i = 0; i < ARRAY_SIZE(configs); i++)
		FAIL_EACH(set_open_on(self->device, &configs[i]),
			  check_and_close(_metadata, result));
}

TEST_F_TIMEOUT(faults, open_and_map_a_group_of_descriptors, SLOW)
{
	struct perfctr_perf_open request = { .event = work_event(),
					     .flags = PERFCTR_PERF_USER_READ,
					     .cpu = -1 };
	size_t size = 2 * getpagesize();
	void *page;

	for (int inherit = 0; inherit < 2; inherit++) {
		request.group_fd = -1;
		FAIL_EACH(ioctl(self->device, PERFCTR_PERF_OPEN, &request),
			  close(result));
		request.group_fd =
			ioctl(self->device, PERFCTR_PERF_OPEN, &request);
		FAIL_EACH(ioctl(self->device, PERFCTR_PERF_OPEN, &request),
			  close(result));
		if (!inherit)
			FAIL_EACH((page = mmap(NULL, size, PROT_READ,
					       MAP_SHARED, request.group_fd,
					       0)) == MAP_FAILED ?
					  -1 :
					  0,
				  munmap(page, size));
		close(request.group_fd);
		request.flags = PERFCTR_PERF_INHERIT;
	}
}

TEST_F_TIMEOUT(faults, use_a_descriptor, SLOW)
{
	struct perfctr_perf_open request = { .event = work_event(),
					     .read_format = PERF_FORMAT_GROUP,
					     .cpu = -1,
					     .group_fd = -1 };
	int fd = ioctl(self->device, PERFCTR_PERF_OPEN, &request);
	struct perfctr_perf_switch on = { .enable = 1 };
	uint64_t words[2];

	ASSERT_LE(0, fd);
	FAIL_EACH(ioctl(self->device, PERFCTR_PERF_SWITCH, &on), );
	FAIL_EACH(fcntl(fd, F_SETFL, O_ASYNC), fcntl(fd, F_SETFL, 0));
	work(1);
	ASSERT_EQ(sizeof(words), read(fd, words, sizeof(words)));
	EXPECT_LE(work_unit(), words[1]);
}

TEST_F_TIMEOUT(faults, add_and_read_cgroups, SLOW)
{
	struct perfctr_set_config config = config_by_cgroup(work_event());
	int fd = set_start(&config), top = open("/sys/fs/cgroup", O_RDONLY);
	struct perfctr_set_rows rows = { .room = 1 };

	/* A row that a failure left behind would give EEXIST. */
	FAIL_EACH(ioctl(fd, PERFCTR_SET_ADD_CGROUP, top),
		  ioctl(fd, PERFCTR_SET_DROP_CGROUP, result));
	ASSERT_EQ(1, ioctl(fd, PERFCTR_SET_ADD_CGROUP, top));
	work(1);
	FAIL_EACH(ioctl(fd, PERFCTR_SET_CGROUP_ROWS, &rows), );
	EXPECT_LE(work_unit(), rows.cells[0].value);
}

static int start_sampling(void)
{
	struct perfctr_set_config config = config_of(work_event(), 1);

	config.events[0].period = work_unit();
	config.ring_kb = PERFCTR_RING_MIN_KB;
	return set_start(&config);
}

/* Returns 0, or -1 with errno. A fault that is asked for can report its failure. */
static int map_and_unmap(int fd, int protection, unsigned long page_number)
{
	size_t size = getpagesize();
	void *page = mmap(NULL, size, protection, MAP_SHARED, fd,
			  page_number * size);
	int result;

	if (page == MAP_FAILED)
		return -1;
	result = madvise(page, size, MADV_POPULATE_READ);
	/* It may fail too, and a second mapping of a pause flag would give SIGBUS. */
	while (munmap(page, size))
		;
	return result;
}

TEST_F_TIMEOUT(faults, map_a_ring_and_a_pause_flag, SLOW)
{
	int fd = start_sampling();

	FAIL_EACH(map_and_unmap(fd, PROT_READ | PROT_WRITE,
				PERFCTR_PGOFF_RING), );
	FAIL_EACH(map_and_unmap(fd, PROT_READ | PROT_WRITE,
				PERFCTR_PGOFF_PAUSE), );
	check_and_close(_metadata, fd);
}

TEST_F_TIMEOUT(faults, record_of_a_mapping_is_counted_as_lost, SLOW)
{
	int program = open(WORK_PROGRAM, O_RDONLY), fd = start_sampling();

	/* The kernel's own allocations vary, so a round can step over ours. */
	for (int i = 0; i < 8 && !set_state(fd, 0).records_lost; i++)
		FAIL_EACH(map_and_unmap(program, PROT_READ | PROT_EXEC, 0), );
	EXPECT_LT(0, set_state(fd, 0).records_lost);
}

TEST_F_TIMEOUT(faults, read_a_set, SLOW)
{
	uint32_t stream[1000] = { 0, ARRAY_SIZE(stream) - 2 };
	struct perfctr_set_rows rows = { .room = 1 };
	int fd = set_start_work(0, 0);

	FAIL_EACH(ioctl(fd, PERFCTR_SET_READ, stream), stream[0] = 0);
	FAIL_EACH(ioctl(fd, PERFCTR_SET_ROWS, &rows), );
	check_and_close(_metadata, fd);
}

TEST_F_TIMEOUT(faults, create_and_control_a_classic_state, SLOW)
{
	struct vperfctr_control control = work_control();
	int fd;

	/* A state that a failure left linked would give EEXIST. */
	FAIL_EACH(ioctl(self->device, VPERFCTR_CREAT, 0), {
		ioctl(result, VPERFCTR_UNLINK);
		close(result);
	});
	control.flags = VPERFCTR_CONTROL_INHERIT;
	fd = classic_start(&control);
	FAIL_EACH(_vperfctr_control(fd, &control), );
	work(2);
	EXPECT_WORK(2 * work_is_instructions(), classic_sum(fd).pmc[0]);
}

static int start_global(struct gperfctr *global)
{
	struct gperfctr_cpu_control control = {
		.cpu_control = work_control().cpu_control,
	};

	for (; control.cpu < guest_nr_cpus(); control.cpu++)
		if (gperfctr_control(global, &control) < 0)
			return -1;
	return gperfctr_start(global, 0);
}

TEST_F_TIMEOUT(faults, start_global_mode, SLOW)
{
	struct gperfctr *global = gperfctr_open();

	FAIL_EACH(start_global(global), gperfctr_stop(global));
}

TEST_F_TIMEOUT(faults, fork_with_an_inherited_set, SLOW)
{
	struct perfctr_set_config config = config_of(TICKS, 2);
	int fd;

	config.events[0] = work_event();
	config.flags = PERFCTR_SET_INHERIT;
	fd = set_start(&config);
	FAIL_EACH(fork() ?: (_exit(0), 0), wait(NULL));
	check_and_close(_metadata, fd);
}

static uint64_t sum_of_rows(int fd)
{
	uint64_t sum = 0;

	for (unsigned int row = set_state(fd, 0).nr_targets; row; row--)
		sum += set_state(fd, row).counts[0].value;
	return sum;
}

/* A child that gets no row shares the last, so each turn needs a new set. */
TEST_F_TIMEOUT(faults, fork_into_a_set_with_rows, SLOW)
{
	struct perfctr_set_config config = config_of(work_event(), 1);
	int fd;

	config.target = PERFCTR_TARGET_PROCESS;
	fd = set_start(&config);
	FAIL_EACH(fork() ?: (work(1), _exit(0), 0), {
		wait(NULL);
		ASSERT_EQ(0, ioctl(fd, PERFCTR_SET_END));
		EXPECT_LE(result > 0 ? work_unit() : 0, set_value(fd));
		EXPECT_EQ(set_value(fd), sum_of_rows(fd));
		close(fd);
		fd = set_start(&config);
	});
}

TEST_F_TIMEOUT(faults, list_and_subscribe, SLOW)
{
	struct perfctr_set_config config = config_of(work_event(), 1);
	int family = family_find(), socket = family_socket();

	set_start(&config);
	FAIL_EACH(family_ask(socket, family, PERFCTR_CMD_LIST),
		  family_drain(socket));
	FAIL_EACH(family_ask(socket, family, PERFCTR_CMD_SUBSCRIBE),
		  family_drain(socket));
	FAIL_EACH(set_open_on(self->device, &config),
		  check_and_close(_metadata, result));
}

/* Spares the loader, whose own allocations are many and not ours to test. */
static void fail_only_below(const char *function)
{
	static const char *const kinds[] = { "failslab", "fail_page_alloc",
					     "fail_usercopy" };
	FILE *symbols = fopen("/proc/kallsyms", "r");
	char start[24] = "0x0", end[24] = "0xffffffffffffffff";
	char name[256] = "", path[80];
	unsigned int i;

	MUST(symbols);
	while (function && strcmp(name, function))
		MUST(fscanf(symbols, "%16s %*c %255s", start + 2, name) == 2);
	MUST(!function || fscanf(symbols, "%16s", end + 2) == 1);
	fclose(symbols);
	for (i = 0; i < ARRAY_SIZE(kinds); i++) {
		sprintf(path, INJECTION "%s/require-start", kinds[i]);
		MUST(!file_write(path, start));
		sprintf(path, INJECTION "%s/require-end", kinds[i]);
		MUST(!file_write(path, end));
	}
}

/* A load that does without a hook must still count right. */
TEST_F_TIMEOUT(faults, load_the_module, SLOW)
{
	unsigned int counters = machine().nr_counters;

	close(self->device);
	module_unload();
	fail_only_below("do_one_initcall");
	FAIL_EACH(
		module_load(""), if (!result) {
			EXPECT_EQ(counters, machine().nr_counters);
			check_and_close(_metadata, set_start_work(0, 0));
			module_unload();
		});
	fail_only_below(NULL);
	module_reload("");
}

TEST(nothing_is_left)
{
	EXPECT_TRUE(EVENTUALLY(!module_references()));
	if (sim_is_present())
		EXPECT_TRUE(EVENTUALLY(!ioctl(sim_fd(), PMUSIM_NR_EVENTS)));
}

TEST_HARNESS_MAIN
