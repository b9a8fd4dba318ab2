// SPDX-License-Identifier: LGPL-2.1-or-later
/* The sample ring. Page faults are the event wherever any will do. */
#include <glob.h>
#include <linux/perfctr_ring.h>
#include <poll.h>
#include <sys/mman.h>

#include "kselftest_harness.h"
#include "support.h"

#define RING_KB 64
#define RING_SIZE (RING_KB * 1024)
/* Faults that the test itself may add, in code that it runs for the first time. */
#define STRAYS 40

struct sample {
	struct perf_event_header header;
	uint64_t identifier;
	uint64_t ip;
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu, reserved;
	uint64_t period;
	/* The call chain or the branch records. */
	uint64_t nr;
	uint64_t words[PERFCTR_RING_MAX_FRAMES + 1];
};

static struct sample samples[2000];
static unsigned int nr_samples, nr_records[PERF_RECORD_MAX];
static volatile struct perfctr_ring *ring;
static int fd;

static struct perfctr_set_config sampler(struct perfctr_set_event event,
					 uint64_t period)
{
	struct perfctr_set_config config = config_of(event, 1);

	config.events[0].period = period;
	config.ring_kb = RING_KB;
	return config;
}

static void *map_ring(size_t data_size)
{
	return mmap(NULL, getpagesize() + data_size, PROT_READ | PROT_WRITE,
		    MAP_SHARED | MAP_POPULATE, fd,
		    PERFCTR_PGOFF_RING * getpagesize());
}

static void start(const struct perfctr_set_config *config)
{
	fd = set_start(config);
	ring = map_ring(RING_SIZE);
	MUST(ring != MAP_FAILED);
}

/* Pauses, and consumes the records. Returns the number of samples among them. */
static unsigned int drain(void)
{
	char *data = (char *)ring + getpagesize();
	struct perf_event_header header;
	uint64_t word, *record;

	ring->paused = 1;
	for (nr_samples = 0;;) {
		record = (void *)(data + ring->tail % RING_SIZE);
		word = __atomic_load_n(record, __ATOMIC_ACQUIRE);
		if (!word)
			return nr_samples;
		memcpy(&header, &word, sizeof(header));
		MUST(header.size && header.size % 8 == 0);
		MUST(ring->tail % RING_SIZE + header.size <= RING_SIZE);
		if (header.type == PERF_RECORD_SAMPLE) {
			MUST(header.size <= sizeof(*samples));
			memcpy(&samples[nr_samples++], record, header.size);
		} else if (header.type != PERFCTR_RECORD_PADDING) {
			MUST(header.type < PERF_RECORD_MAX);
			nr_records[header.type]++;
		}
		memset(record, 0, header.size);
		__atomic_store_n(&ring->tail, ring->tail + header.size,
				 __ATOMIC_RELEASE);
	}
}

/* Samples a child that makes @count faults, and returns when it has ended. */
static void sample_child(struct perfctr_set_config *config, size_t count)
{
	int gate[2];
	char byte;

	MUST(!pipe(gate));
	config->pid = fork();
	if (!config->pid) {
		close(gate[1]);
		MUST(!read(gate[0], &byte, 1));
		work_faults(count);
		_exit(0);
	}
	start(config);
	close(gate[1]);
	MUST(!exit_status(config->pid));
}

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static bool is_kernel(uint64_t address)
{
	return address >> 63;
}

static short ready(void)
{
	struct pollfd wait = { .fd = fd, .events = POLLIN };

	return poll(&wait, 1, 0) ? wait.revents : 0;
}

TEST(sample_says_who_where_and_when)
{
	struct perfctr_set_config config = sampler(SOFTWARE(PAGE_FAULTS), 10);
	unsigned int i, cpu = guest_nr_cpus() - 1, inside = 0;
	uint64_t before = now();

	config.events[1] = config.events[0];
	config.events[0] = TICKS;
	config.nr_events = 2;
	pin_to_cpu(cpu);
	sample_child(&config, 500);
	drain();
	EXPECT_EQ(set_state(fd, 0).counts[1].value / 10, nr_samples);
	for (i = 0; i < nr_samples; before = samples[i++].time) {
		ASSERT_EQ(offsetof(struct sample, nr), samples[i].header.size);
		ASSERT_EQ(PERF_RECORD_MISC_USER, samples[i].header.misc);
		ASSERT_EQ(2, samples[i].identifier);
		ASSERT_EQ(config.pid, samples[i].pid);
		ASSERT_EQ(config.pid, samples[i].tid);
		ASSERT_EQ(cpu, samples[i].cpu);
		ASSERT_EQ(10, samples[i].period);
		ASSERT_LE(before, samples[i].time);
		inside += samples[i].ip - (uintptr_t)work_faults < 256;
	}
	EXPECT_GE(now(), before);
	EXPECT_WITHIN(50, 1, inside);
}

TEST(every_sample_is_in_the_ring_or_counted_as_missed)
{
	struct perfctr_set_config config = sampler(SOFTWARE(PAGE_FAULTS), 1);
	struct perfctr_count count;

	sample_child(&config, 2000);
	count = set_count(fd);
	drain();
	EXPECT_LT(0, count.missed);
	EXPECT_EQ(count.value, nr_samples + count.missed);
	/* Seven eighths of the ring are for samples. */
	EXPECT_WITHIN(RING_SIZE * 7 / 8 / offsetof(struct sample, nr) - 2, 2,
		      nr_samples);
}

TEST(reader_that_keeps_up_goes_round_and_misses_nothing)
{
	struct perfctr_set_config config = sampler(SOFTWARE(PAGE_FAULTS), 1);
	int i;

	config.sample_flags = PERFCTR_SAMPLE_PAUSED;
	start(&config);
	for (i = 0; i < 6; i++) {
		EXPECT_EQ(0, ready());
		ring->paused = 0;
		work_faults(500);
		EXPECT_EQ(POLLIN, ready() & (POLLIN | POLLHUP));
		EXPECT_WITHIN(500, STRAYS, drain());
	}
	EXPECT_LT(2 * RING_SIZE, ring->tail);
	EXPECT_EQ(0, set_count(fd).missed);
}

TEST(sleeping_reader_is_woken_by_a_quarter_full_ring)
{
	struct perfctr_set_config config = sampler(SOFTWARE(PAGE_FAULTS), 1);
	struct pollfd wait = { .events = POLLIN };

	config.flags = PERFCTR_SET_INHERIT;
	start(&config);
	if (!fork()) {
		usleep(50000);
		work_faults(400);
		_exit(0);
	}
	wait.fd = fd;
	EXPECT_EQ(1, poll(&wait, 1, 10000));
	EXPECT_LE(RING_SIZE / 4 / offsetof(struct sample, nr) - 2, drain());
}

TEST(max_samples_is_exact_and_hangs_up)
{
	struct perfctr_set_config config = sampler(SOFTWARE(PAGE_FAULTS), 1);

	config.flags = PERFCTR_SET_INHERIT;
	config.max_samples = 333;
	start(&config);
	EXPECT_EQ(0, ready() & POLLHUP);
	IN_CHILD({
		if (!fork())
			pin_to_cpu(guest_nr_cpus() - 1);
		work_faults(400);
		wait(NULL);
	});
	EXPECT_TRUE(set_hangs_up(fd));
	EXPECT_EQ(333, drain());
	EXPECT_EQ(0, set_count(fd).missed);
}

TEST(paused_samples_are_neither_kept_nor_missed)
{
	struct perfctr_set_config config = sampler(SOFTWARE(PAGE_FAULTS), 1);
	volatile struct perfctr_ring *flag;

	config.sample_flags = PERFCTR_SAMPLE_PAUSED;
	start(&config);
	flag = map_ring(0);
	ASSERT_NE(MAP_FAILED, flag);
	EXPECT_NE(0, flag->paused);
	work_faults(200);
	EXPECT_EQ(0, drain());
	flag->paused = 0;
	work_faults(100);
	flag->paused = 1;
	work_faults(200);
	EXPECT_WITHIN(100, STRAYS, drain());
	EXPECT_EQ(0, set_count(fd).missed);
	EXPECT_LE(500, set_count(fd).value);
}

TEST(pause_page_outlives_a_second_mapping_and_cannot_be_moved)
{
	struct perfctr_set_config config = sampler(SOFTWARE(PAGE_FAULTS), 1);
	size_t size = getpagesize();
	volatile uint32_t *flags[2];

	start(&config);
	for (int i = 0; i < 2; i++)
		flags[i] = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED,
				fd, (off_t)PERFCTR_PGOFF_PAUSE * size);
	*flags[0] = 1;
	EXPECT_EQ(MAP_FAILED, mremap((void *)flags[0], size, size,
				     MREMAP_MAYMOVE | MREMAP_FIXED, flags[1]));
	munmap((void *)flags[1], size);
	work_faults(500);
	EXPECT_GT(STRAYS, drain());
}

TEST(senseless_tail_costs_only_the_readers_own_samples)
{
	struct perfctr_set_config config = sampler(SOFTWARE(PAGE_FAULTS), 1);

	start(&config);
	EXPECT_EQ(MAP_FAILED, map_ring(2 * RING_SIZE));
	ring->tail = 1ULL << 62 | 3;
	work_faults(1500);
	EXPECT_LT(0, set_count(fd).missed);
	EXPECT_LE(1500, set_value(fd));
}

TEST(children_bring_records_of_their_fork_exec_and_mappings)
{
	struct perfctr_set_config config = sampler(SOFTWARE(PAGE_FAULTS), 1000);

	become_user(USER_ID);
	config.flags = PERFCTR_SET_INHERIT;
	start(&config);
	IN_CHILD(exec_work(WORK_PROGRAM, 0));
	drain();
	EXPECT_EQ(1, nr_records[PERF_RECORD_FORK]);
	EXPECT_EQ(1, nr_records[PERF_RECORD_COMM]);
	/* The program, its interpreter and the C library. */
	EXPECT_LE(3, nr_records[PERF_RECORD_MMAP2]);
	EXPECT_EQ(0, set_state(fd, 0).records_lost);
}

TEST(ids_are_in_the_openers_pid_namespace)
{
	struct perfctr_set_config config = sampler(SOFTWARE(PAGE_FAULTS), 1);

	ASSERT_EQ(0, unshare(CLONE_NEWPID));
	IN_CHILD({
		sample_child(&config, 10);
		ASSERT_LE(10, drain());
		EXPECT_EQ(2, samples[0].pid);
		EXPECT_EQ(2, samples[0].tid);
	});
}

/* An overflow in user mode is taken only after a system call has begun. */
static void skid_into_the_kernel(unsigned int count, uint64_t period)
{
	while (count--) {
		if (sim_is_present()) {
			sim_burst(PMUSIM_INSTRUCTIONS, period, PMUSIM_NMI,
				  PMUSIM_THIS_CPU);
		} else {
			loop_instructions(period);
			getppid();
		}
	}
}

TEST(unprivileged_sample_never_holds_a_kernel_address)
{
	struct perfctr_set_config config = sampler(work_event(), 10000);
	unsigned int i, j;

	NEED_INSTRUCTIONS();
	become_user(USER_ID);
	pin_to_cpu(0);
	config.sample_flags = PERFCTR_SAMPLE_CALLCHAIN;
	start(&config);
	skid_into_the_kernel(200, 10000);
	drain();
	/* perf throttles a debug kernel, whose interrupts are slow. */
	if (!guest_is_debug() || !set_count(fd).throttled)
		EXPECT_WITHIN(200, 5, nr_samples + set_count(fd).missed);
	EXPECT_LE(100, nr_samples);
	for (i = 0; i < nr_samples; i++) {
		ASSERT_FALSE(is_kernel(samples[i].ip));
		for (j = 0; j < samples[i].nr; j++)
			ASSERT_FALSE(is_kernel(samples[i].words[j]) &&
				     samples[i].words[j] != PERF_CONTEXT_USER);
	}
}

TEST(privileged_kernel_mode_sample_keeps_its_address)
{
	struct perfctr_set_config config = sampler(work_event(), 10000);
	unsigned int i, in_kernel = 0;

	NEED_INSTRUCTIONS();
	pin_to_cpu(0);
	config.events[0].flags = PERFCTR_EVENT_USER | PERFCTR_EVENT_KERNEL;
	start(&config);
	skid_into_the_kernel(20, 10000);
	drain();
	for (i = 0; i < nr_samples; i++) {
		EXPECT_EQ(is_kernel(samples[i].ip) ? PERF_RECORD_MISC_KERNEL :
						     PERF_RECORD_MISC_USER,
			  samples[i].header.misc);
		in_kernel += is_kernel(samples[i].ip);
	}
	EXPECT_LT(0, in_kernel);
}

TEST(timer_samples_need_no_pmu_and_stay_in_user_mode)
{
	struct perfctr_set_config config = sampler(SOFTWARE(TASK_CLOCK), 1000);
	unsigned int i, total = 0;

	become_user(USER_ID);
	config.events[0].flags = PERFCTR_EVENT_FREQUENCY;
	for (start(&config); total < 20; total += nr_samples) {
		ring->paused = 0;
		for (i = 0; i < 1000; i++) {
			loop_instructions(2000);
			getppid();
		}
		for (drain(), i = 0; i < nr_samples; i++) {
			ASSERT_FALSE(is_kernel(samples[i].ip));
			ASSERT_EQ(1000000, samples[i].period);
		}
	}
}

TEST(branch_records_come_without_those_of_the_kernel)
{
	struct perfctr_set_config config = sampler(work_event(), 1000);
	const struct perf_branch_entry *branches = (void *)samples->words;
	struct perf_branch_entry branch;
	unsigned int i;

	NEED_SIM();
	become_user(USER_ID);
	pin_to_cpu(0);
	config.sample_flags = PERFCTR_SAMPLE_BRANCHES;
	start(&config);
	skid_into_the_kernel(1, 1000);
	ASSERT_EQ(1, drain());
	ASSERT_EQ(PMUSIM_USER_BRANCHES, samples->nr);
	for (i = 0; i < PMUSIM_USER_BRANCHES; i++) {
		memcpy(&branch, &branches[i], sizeof(branch));
		EXPECT_EQ(PMUSIM_BRANCH_FROM + i, branch.from);
		EXPECT_EQ(PMUSIM_BRANCH_TO + i, branch.to);
	}
}

TEST(branch_records_are_refused_where_there_are_none)
{
	struct perfctr_set_config config = sampler(work_event(), 100000);
	glob_t found;

	NEED(!sim_is_present() &&
		     glob("/sys/bus/event_source/devices/*/caps/branches", 0,
			  NULL, &found),
	     "a PMU without branch records");
	config.sample_flags = PERFCTR_SAMPLE_BRANCHES;
	EXPECT_REFUSED(EOPNOTSUPP, NO_BRANCHES, &config);
}

TEST(kernel_worker_in_a_process_has_no_user_address)
{
	struct perfctr_set_config config = sampler(RAW(PMUSIM_CYCLES), 1000);

	NEED_SIM();
	NEED(!guest_kernel_is_before(6, 4), "workers that are threads");
	start(&config);
	sim_burst(PMUSIM_CYCLES, 1000, PMUSIM_NMI, PMUSIM_THIS_CPU);
	sim_burst(PMUSIM_CYCLES, 1000, PMUSIM_AS_WORKER, PMUSIM_THIS_CPU);
	ASSERT_EQ(2, drain());
	EXPECT_NE(0, samples[0].ip);
	EXPECT_EQ(0, samples[1].ip);
}

TEST(throttling_is_counted)
{
	struct perfctr_set_config config = sampler(work_event(), 1000);

	NEED_SIM();
	start(&config);
	sim_burst(PMUSIM_INSTRUCTIONS, 1000, PMUSIM_THROTTLE, PMUSIM_THIS_CPU);
	EXPECT_EQ(1, set_count(fd).throttled);
	EXPECT_EQ(PERFCTR_STATUS_THROTTLED, set_count(fd).status);
}

TEST_HARNESS_MAIN
