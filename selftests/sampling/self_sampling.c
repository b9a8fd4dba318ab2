// SPDX-License-Identifier: LGPL-2.1-or-later
/* A program that samples itself runs as it would alone, and loses nothing. */
#include <VtuneApi.h>
#include <fcntl.h>
#include <linux/perfctr_ring.h>
#include <perfctr/sampling.h>
#include <sys/mman.h>

#include "kselftest_harness.h"
#include "support.h"

#define IS_COMPLETE "perfctr report -f json | grep -c '\"state\": \"complete\"'"

static VTUNE_SAMPLING_PARAMS params = {
	.sizeVtuneSamplingParams = sizeof(params),
	.sizeVtuneEvent = sizeof(VTUNE_EVENT),
};

TEST(vtune_samples_a_forked_child)
{
	pid_t child;

	enter_scratch();
	ASSERT_EQ(0, VTStartSampling(&params));
	child = fork();
	if (!child) {
		work_for(heavy, 30);
		VTPause();
		exit(0);
	}
	ASSERT_EQ(0, exit_status(child));
	work_for(light, 30);
	ASSERT_EQ(0, VTStopSampling(0));
	EXPECT_GT(samples_in("heavy"), 0);
	EXPECT_GT(samples_in("light"), 0);
}

TEST(totals_do_not_replace_notes)
{
	enter_scratch();
	ASSERT_EQ(0, system("echo 42 >perf.data.txt"));
	params.count = 1;
	EXPECT_EQ(VTAPI_START_FAILED, VTStartSampling(&params));
	EXPECT_EQ(42, number_from("cat perf.data.txt"));
	EXPECT_EQ(1, number_from("ls -A | wc -l"));
	unlink("perf.data.txt");
	for (int run = 0; run < 2; run++) {
		ASSERT_EQ(0, VTStartSampling(&params));
		ASSERT_EQ(0, VTStopSampling(0));
	}
	EXPECT_EQ(1, number_from("grep -c ^cpu-clock perf.data.txt"));
}

static void *outlive_main(void *main_thread)
{
	FILE *farewell = fopen("farewell", "w");

	pthread_join((pthread_t)main_thread, NULL);
	work_for(heavy, 30);
	fputs("7\n", farewell); /* for exit() to flush */
	return NULL;
}

TEST(process_ends_with_the_programs_last_thread)
{
	pthread_t thread;
	pid_t child;

	enter_scratch();
	child = fork();
	if (!child) {
		MUST(!perfctr_sampling_start(NULL));
		pthread_create(&thread, NULL, outlive_main,
			       (void *)pthread_self());
		pthread_exit(NULL);
	}
	ASSERT_EQ(0, exit_status(child));
	EXPECT_EQ(7, number_from("cat farewell"));
	EXPECT_EQ(1, number_from(IS_COMPLETE));
	EXPECT_GT(samples_in("heavy"), 0);
}

TEST(descriptors_are_the_programs_own)
{
	int lowest;

	enter_scratch();
	closefrom(3);
	ASSERT_EQ(0, perfctr_sampling_start(NULL));
	lowest = open("data", O_RDWR | O_CREAT, 0600);
	EXPECT_EQ(3, lowest);
	for (int fd = lowest + 1; fd < 20; fd++)
		dup2(lowest, fd);
	work_for(heavy, 150);
	ASSERT_EQ(0, perfctr_sampling_stop(PERFCTR_SAMPLING_BIND, NULL));
	for (int fd = lowest; fd < 20; fd++)
		EXPECT_EQ(0, lseek(fd, 0, SEEK_END));
	EXPECT_GT(samples_in("heavy"), 10);
}

TEST(failure_is_not_told_to_a_data_file)
{
	enter_scratch();
	dup2(open("data", O_RDWR | O_CREAT, 0600), STDERR_FILENO);
	EXPECT_EQ(VTAPI_NOT_SAMPLING, VTStopSampling(0));
	EXPECT_EQ(0, lseek(STDERR_FILENO, 0, SEEK_END));
}

static void *rename_thread(void *thread)
{
	pthread_barrier_wait(((void **)thread)[0]);
	pthread_setname_np((pthread_t)((void **)thread)[1], "by a sibling");
	return NULL;
}

TEST(name_given_by_a_thread_outside_the_set_is_recorded)
{
	const struct perfctr_set_options options = {
		.size = sizeof(options),
		.ring_kb = PERFCTR_RING_MIN_KB,
	};
	const struct perfctr_set_event clock = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.period = 1000000000,
	};
	size_t page = getpagesize();
	pthread_barrier_t opened;
	void *argument[] = { &opened, (void *)pthread_self() };
	struct perfctr_set *set;
	pthread_t sibling;
	char *ring;

	pthread_barrier_init(&opened, NULL, 2);
	pthread_create(&sibling, NULL, rename_thread, argument);
	set = perfctr_set_open_events(&clock, NULL, 1, &options);
	ASSERT_NE(NULL, set);
	pthread_barrier_wait(&opened);
	pthread_join(sibling, NULL);
	ring = mmap(NULL, 2 * page, PROT_READ, MAP_SHARED, perfctr_set_fd(set),
		    PERFCTR_PGOFF_RING * page);
	ASSERT_NE(MAP_FAILED, ring);
	EXPECT_NE(NULL, memmem(ring + page, page, "by a sibling", 12));
	perfctr_set_close(set);
}

TEST_HARNESS_MAIN
