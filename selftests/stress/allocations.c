// SPDX-License-Identifier: LGPL-2.1-or-later
/* Each allocation and user copy of an operation fails in turn. */
#include <linux/perfctr_perf.h>
#include <linux/perfctr_ring.h>
#include <sys/mman.h>

#include "family.h"
#include "kselftest_harness.h"
#include "selftests/driver/support.h"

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
	struct perfctr_set_config configs[5];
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

TEST_F_TIMEOUT(faults, read_a_set, SLOW)
{
	uint32_t stream[1000] = { 0, ARRAY_SIZE(stream) - 2 };
	int fd = set_start_work(0, 0);

	FAIL_EACH(ioctl(fd, PERFCTR_SET_READ, stream), stream[0] = 0);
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
