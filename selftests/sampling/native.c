// SPDX-License-Identifier: LGPL-2.1-or-later
/* <perfctr/sampling.h> */
#include <perfctr/recording.h>
#include <perfctr/sampling.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "kselftest_harness.h"
#include "support.h"

FIXTURE(sampling)
{
	struct perfctr_sampling_options options;
	struct perfctr_sampling_summary summary;
};

FIXTURE_SETUP(sampling)
{
	enter_scratch();
	self->options.size = sizeof(self->options);
	self->summary.size = sizeof(self->summary);
}

FIXTURE_TEARDOWN(sampling)
{
	(void)_metadata, (void)self;
}

#define START()                                              \
	ASSERT_EQ(0, perfctr_sampling_start(&self->options)) \
	TH_LOG("%s", perfctr_error_message())
#define STOP()                                                 \
	ASSERT_EQ(0, perfctr_sampling_stop(0, &self->summary)) \
	TH_LOG("%s", perfctr_error_message())

static unsigned int state_of_file(void)
{
	struct perfctr_recording *recording =
		perfctr_recording_open("perf.data");
	unsigned int state;

	MUST(recording);
	state = perfctr_recording_info(recording)->state;
	perfctr_recording_close(recording);
	return state;
}

TEST_F(sampling, covers_old_and_new_threads)
{
	struct worker old, new;

	worker_create(&old, heavy);
	START();
	worker_create(&new, light);
	worker_run(&old);
	worker_run(&new);
	STOP();
	EXPECT_GT(samples_in("heavy"), 0);
	EXPECT_GT(samples_in("light"), 0);
	EXPECT_EQ(self->summary.samples, samples_in(NULL));
	EXPECT_EQ(2, number_from("perfctr report -s thread | grep -c worker"));
}

TEST_F(sampling, pause_holds_for_every_thread)
{
	struct worker worker;

	START();
	worker_create(&worker, forbidden);
	perfctr_sampling_pause();
	worker_run(&worker);
	perfctr_sampling_resume();
	work_for(light, 30);
	STOP();
	EXPECT_EQ(0, samples_in("forbidden"));
	EXPECT_GT(samples_in("light"), 0);
}

TEST_F(sampling, pause_before_the_start_is_forgotten)
{
	perfctr_sampling_pause();
	START();
	work_for(light, 30);
	STOP();
	EXPECT_GT(samples_in("light"), 0);
}

static void *toggle_for_ever(void *unused)
{
	for (;;) {
		for (int i = 0; i < 10000; i++) {
			perfctr_sampling_pause();
			perfctr_sampling_resume();
		}
		/* An emulated CPU that never sleeps starves the other. */
		usleep(100);
	}
	return unused;
}

TEST_F(sampling, pause_may_race_with_start_and_stop)
{
	pthread_t thread;

	pthread_create(&thread, NULL, toggle_for_ever, NULL);
	for (int i = 0; i < 10; i++) {
		START();
		STOP();
	}
}

static void run_child(void (*work)(long steps), bool pause)
{
	pid_t child = fork();

	if (!child) {
		work_for(work, 30);
		if (pause)
			perfctr_sampling_pause();
		exit(perfctr_sampling_stop(0, NULL) != -1 || errno != ESRCH);
	}
	MUST(!exit_status(child));
}

TEST_F(sampling, child_neither_pauses_nor_stops_its_parent)
{
	self->options.flags = PERFCTR_SAMPLING_NO_CHILDREN;
	START();
	run_child(forbidden, true);
	work_for(light, 30);
	STOP();
	EXPECT_EQ(0, samples_in("forbidden"));
	EXPECT_GT(samples_in("light"), 0);
}

TEST_F(sampling, children_are_followed)
{
	START();
	run_child(heavy, false);
	STOP();
	EXPECT_GT(samples_in("heavy"), 0);
}

TEST_F(sampling, exit_finishes_the_file)
{
	pid_t child = fork();

	if (!child) {
		MUST(!perfctr_sampling_start(&self->options) && !chdir("/"));
		work_for(heavy, 30);
		exit(0);
	}
	ASSERT_EQ(0, exit_status(child));
	EXPECT_EQ(PERFCTR_RECORDING_COMPLETE, state_of_file());
	EXPECT_GT(samples_in("heavy"), 0);
	EXPECT_EQ(0, access(".debug", F_OK));
}

TEST_F(sampling, cpu_list_filters_the_samples)
{
	int last = guest_nr_cpus() - 1;

	self->options.cpus = last ? "1" : "0";
	START();
	pin_to_cpu(0);
	work_for(light, 30);
	pin_to_cpu(last);
	work_for(heavy, 30);
	STOP();
	EXPECT_GT(samples_in("heavy"), 0);
	EXPECT_EQ(!last, samples_in("light") > 0);
}

TEST_F(sampling, file_size_limit_fails_the_stop_and_not_the_program)
{
	const struct rlimit limit = { 4096, RLIM_INFINITY };

	START();
	ASSERT_EQ(0, setrlimit(RLIMIT_FSIZE, &limit));
	self->summary.samples = 0;
	while (number_from("wc -c <perf.data") < 4096)
		work_for(heavy, 50);
	ASSERT_EQ(-1, perfctr_sampling_stop(0, &self->summary));
	EXPECT_EQ(EFBIG, errno);
	EXPECT_EQ(PERFCTR_RECORDING_UNFINISHED, state_of_file());
	EXPECT_GT(self->summary.samples, 0);
	EXPECT_EQ(self->summary.samples, samples_in(NULL));
}

TEST_F(sampling, samples_after_a_failed_write_are_not_claimed)
{
	const struct rlimit limit = { 10000, RLIM_INFINITY };
	size_t size = 6000 * getpagesize();
	struct perfctr_recorder *recorder;
	char *memory;

	signal(SIGXFSZ, SIG_IGN);
	self->options.events = "page-faults";
	self->options.periods = &(const uint64_t){ 1 };
	self->options.ring_kb = 1024;
	recorder = perfctr_recorder_open(&self->options);
	ASSERT_EQ(0, perfctr_recorder_drain(recorder));
	ASSERT_EQ(0, setrlimit(RLIMIT_FSIZE, &limit));
	/* More samples than the recorder writes at once. */
	memory = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		      0);
	madvise(memory, size, MADV_NOHUGEPAGE);
	memset(memory, 1, size);
	ASSERT_EQ(-1, perfctr_recorder_close(recorder, 0, &self->summary));
	EXPECT_GT(self->summary.samples, 0);
	EXPECT_EQ(self->summary.samples, samples_in(NULL));
}

TEST_F(sampling, misuse_is_refused_and_touches_no_file)
{
	EXPECT_EQ(-1, perfctr_sampling_stop(0, NULL));
	EXPECT_EQ(ESRCH, errno);
	self->options.cpus = "4000";
	EXPECT_EQ(-1, perfctr_sampling_start(&self->options));
	EXPECT_EQ(EINVAL, errno);
	self->options.cpus = NULL;
	self->options.flags = 1U << 31;
	EXPECT_EQ(-1, perfctr_sampling_start(&self->options));
	EXPECT_EQ(E2BIG, errno);
	EXPECT_EQ(0, number_from("ls | wc -l"));

	ASSERT_EQ(0, perfctr_sampling_start(NULL));
	EXPECT_EQ(-1, perfctr_sampling_start(NULL));
	EXPECT_EQ(EALREADY, errno);
	EXPECT_EQ(-1, perfctr_recording_bind("perf.data"));
	EXPECT_EQ(EBUSY, errno);
	STOP();
}

TEST_HARNESS_MAIN
