// SPDX-License-Identifier: LGPL-2.1-or-later
/* PERFCTR_SAMPLE_SWITCHES, by the bare ioctls. */
#include <linux/perfctr_ring.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "kselftest_harness.h"
#include "selftests/driver/support.h"

#define RING_KB 256
#define MAX_RECORDS (RING_KB * 1024 / sizeof(struct perfctr_ring_switch))

static struct perfctr_set_config switches(unsigned int flags)
{
	struct perfctr_set_config config = config_of(SOFTWARE(DUMMY), 1);

	config.flags = flags;
	config.ring_kb = RING_KB;
	config.sample_flags = PERFCTR_SAMPLE_SWITCHES;
	return config;
}

/* Ends the set. A record with no size follows the last. */
static const struct perfctr_ring_switch *records_of(int fd)
{
	char *ring = mmap(NULL, getpagesize() + RING_KB * 1024,
			  PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			  PERFCTR_PGOFF_RING * getpagesize());

	MUST(ring != MAP_FAILED && !ioctl(fd, PERFCTR_SET_END));
	MUST(!set_state(fd, 0).records_lost);
	return (void *)(ring + getpagesize());
}

/* A letter for each record of the thread. */
static const char *story_of(const struct perfctr_ring_switch *record, pid_t tid)
{
	static char story[MAX_RECORDS + 1];
	size_t length = 0;

	for (; record->header.size; record++) {
		MUST(record->header.type == PERFCTR_RECORD_SWITCH);
		if (record->tid == tid)
			story[length++] = "ipbwBG"[record->header.misc];
	}
	story[length] = '\0';
	return story;
}

static int occurrences(const char *story, const char *piece)
{
	int count = 0;

	for (; (story = strstr(story, piece)); story++)
		count++;
	return count;
}

static void nap(int times)
{
	while (times--)
		usleep(20000);
}

TEST(each_sleep_is_a_block_a_wake_up_and_a_switch_in)
{
	struct perfctr_set_config config = switches(0);
	const struct perfctr_ring_switch *record;
	uint64_t first = read_ticks(), last;
	int fd;

	/* Still once each, though the thread has two events of the set. */
	config.events[config.nr_events++] = SOFTWARE(PAGE_FAULTS);
	become_user(USER_ID);
	fd = set_start(&config);
	nap(10);
	record = records_of(fd);
	last = read_ticks();
	/* The kernel may have slept for the set, too. */
	EXPECT_WITHIN(10, 4, occurrences(story_of(record, gettid()), "bwi"));
	for (; record->header.size; first = record++->ticks) {
		EXPECT_LE(first, record->ticks);
		EXPECT_GE(last, record->ticks);
	}
}

TEST(nothing_is_said_of_other_threads)
{
	struct perfctr_set_config config = switches(PERFCTR_SET_INHERIT);
	const struct perfctr_ring_switch *records, *record;
	struct worker stranger;
	const char *story;
	pid_t child;
	int fd;

	pin_to_cpu(0);
	become_user(USER_ID);
	worker_fork(&stranger);
	fd = set_start(&config);
	/* It wakes this thread, is woken by it, and takes its CPU. */
	worker_run(&stranger, 1);
	child = fork();
	if (!child) {
		nap(3);
		_exit(0);
	}
	EXPECT_EQ(0, exit_status(child));
	worker_finish(&stranger);
	records = records_of(fd);
	for (record = records; record->header.size; record++) {
		EXPECT_TRUE(record->tid == gettid() || record->tid == child);
		EXPECT_EQ(record->tid, record->own_tid);
	}
	story = story_of(records, child);
	EXPECT_EQ(story, strstr(story, "Bi"));
	EXPECT_LE(3, occurrences(story, "bwi"));
	EXPECT_EQ(1, occurrences(story, "G"));
}

TEST(another_process_and_whole_cpus_are_refused)
{
	struct perfctr_set_config config = switches(0);

	config.target = PERFCTR_TARGET_CPUS;
	EXPECT_REFUSED(EINVAL, BAD_CONFIG, &config);
	become_user(USER_ID);
	config = switches(0);
	config.pid = getppid();
	EXPECT_REFUSED(EPERM, NOT_TRACER, &config);
}

TEST(switches_do_not_share_a_ring_with_samples)
{
	struct perfctr_set_config config = switches(0), sampler = config;
	int fd;

	config.sample_flags |= PERFCTR_SAMPLE_PAUSED;
	EXPECT_REFUSED(EINVAL, BAD_CONFIG, &config);
	config = switches(0);
	config.ring_kb = 0;
	EXPECT_REFUSED(EINVAL, BAD_CONFIG, &config);
	sampler.events[0] = SOFTWARE(PAGE_FAULTS);
	sampler.events[0].period = 1;
	EXPECT_REFUSED(EINVAL, BAD_CONFIG, &sampler);

	/* A mapping is a record for the sampler alone. */
	sampler.sample_flags = 0;
	set_start(&sampler);
	config = switches(0);
	fd = set_start(&config);
	ASSERT_NE(MAP_FAILED, mmap(NULL, 1, PROT_READ | PROT_EXEC,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	nap(1);
	EXPECT_LE(1, occurrences(story_of(records_of(fd), gettid()), "bwi"));
}

/* A kernel warning fails the guest. */
TEST(sets_go_while_their_threads_switch_and_fork)
{
	struct perfctr_set_config config = switches(PERFCTR_SET_INHERIT);
	pid_t children[3];

	for (int round = 0; round < 5; round++) {
		int fd = set_start(&config);

		for (size_t i = 0; i < ARRAY_SIZE(children); i++) {
			children[i] = fork();
			if (children[i])
				continue;
			close(fd);
			for (;;) {
				if (!fork())
					_exit(0);
				wait(NULL);
				usleep(1000);
			}
		}
		nap(1);
		close(fd);
		for (size_t i = 0; i < ARRAY_SIZE(children); i++) {
			kill(children[i], SIGKILL);
			EXPECT_EQ(128 + SIGKILL, exit_status(children[i]));
		}
	}
}

TEST_HARNESS_MAIN
