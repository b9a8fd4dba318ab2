// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads, reset, pause and resume, on each way of reading a set. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <perfctr/inline.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include "expect.h"
#include "faults.h"
#include "selftests/common/guest.h"
#include "selftests/common/loop.h"

#define MILLION 1000000
/* A sanitizer's own instructions and faults are counted too. */
#define MARGIN(usual) ((usual) * (*(getenv("SANITIZE") ?: "") ? 6 : 1))

static void execute(uint64_t count)
{
	loop_instructions(count);
}

FIXTURE(way)
{
	struct perfctr_set *set;
};

/* @work causes as many of each of the three events as it is asked to. */
FIXTURE_VARIANT(way)
{
	const char *events;
	bool kernel_reads;
	unsigned int flags;
	void (*work)(uint64_t count);
	uint64_t unit;
};

#define THREE "instructions,cycles,instructions"

FIXTURE_VARIANT_ADD(way, fast){ THREE, false, 0, execute, MILLION };
FIXTURE_VARIANT_ADD(way, kernel){ THREE, true, 0, execute, MILLION };
FIXTURE_VARIANT_ADD(way, multiplexed){ THREE, false, PERFCTR_SET_MULTIPLEX,
				       execute, MILLION };
FIXTURE_VARIANT_ADD(way, software){ "faults,minor-faults,faults", false, 0,
				    fault_pages, 1000 };

FIXTURE_SETUP(way)
{
	if (variant->work == execute && !guest_is_exact())
		SKIP(return, "needs the exact guest");
	ASSERT_OPENS(self->set, variant->events,
		     OPTIONS(.kernel_reads = variant->kernel_reads,
			     .flags = variant->flags));
}

FIXTURE_TEARDOWN(way)
{
	perfctr_set_close(self->set);
}

#define WORK(units) variant->work((units)*variant->unit)

/* The margin is for the test's own code, and for faults after a fork. */
#define EXPECT_UNITS(units, value)                   \
	EXPECT_BETWEEN((units)*variant->unit, value, \
		       (units)*variant->unit + MARGIN(variant->unit / 10))

#define EXPECT_READS(units)                                         \
	do {                                                        \
		uint64_t values_[3];                                \
                                                                    \
		ASSERT_EQ(0, perfctr_set_read(self->set, values_)); \
		for (int i_ = 0; i_ < 3; i_++)                      \
			EXPECT_UNITS(units, values_[i_]);           \
	} while (0)

TEST_F(way, reset_counts_from_zero_again)
{
	WORK(2);
	EXPECT_READS(2);
	ASSERT_EQ(0, perfctr_set_reset(self->set));
	WORK(1);
	EXPECT_READS(1);
}

TEST_F(way, pause_leaves_work_out_and_may_be_repeated)
{
	WORK(1);
	ASSERT_EQ(0, perfctr_set_pause(self->set));
	WORK(2);
	ASSERT_EQ(0, perfctr_set_pause(self->set));
	EXPECT_READS(1);
	ASSERT_EQ(0, perfctr_set_resume(self->set));
	WORK(1);
	ASSERT_EQ(0, perfctr_set_resume(self->set));
	EXPECT_READS(2);
}

TEST_F(way, reset_of_a_paused_set_leaves_it_paused)
{
	WORK(1);
	ASSERT_EQ(0, perfctr_set_pause(self->set));
	ASSERT_EQ(0, perfctr_set_reset(self->set));
	WORK(1);
	EXPECT_READS(0);
	ASSERT_EQ(0, perfctr_set_resume(self->set));
	WORK(2);
	EXPECT_READS(2);
}

TEST_F(way, state_follows_pause_in_the_total_and_the_row)
{
	struct perfctr_set_state total, thread;

	WORK(1);
	ASSERT_EQ(0, perfctr_set_pause(self->set));
	WORK(2);
	ASSERT_EQ(0, perfctr_set_state(self->set, 0, &total));
	EXPECT_UNITS(1, total.counts[2].value);
	ASSERT_EQ(0, perfctr_set_resume(self->set));
	ASSERT_EQ(0, perfctr_set_state(self->set, 0, &total));
	ASSERT_EQ(0, perfctr_set_state(self->set, 1, &thread));
	EXPECT_UNITS(1, total.counts[2].value);
	EXPECT_UNITS(1, thread.counts[2].value);
	/* In the exact guest an instruction takes a nanosecond. */
	if (variant->flags & PERFCTR_SET_MULTIPLEX) {
		uint64_t longest = (guest_is_debug() ? 3 : 2) * MILLION;

		EXPECT_BETWEEN(MILLION, total.counts[2].time_enabled, longest);
		EXPECT_BETWEEN(MILLION, total.counts[2].time_running, longest);
	}
	EXPECT_EQ(-EINVAL, perfctr_set_state(self->set, 2, &thread));
}

TEST_F(way, inline_read_writes_as_many_as_asked)
{
	uint64_t values[4] = { 0, 7 };

	WORK(1);
	ASSERT_EQ(0, perfctr_set_read_inline(self->set, values, 1));
	EXPECT_UNITS(1, values[0]);
	EXPECT_EQ(7, values[1]);
	EXPECT_EQ(-EINVAL, perfctr_set_read_inline(self->set, values, 4));
	EXPECT_EQ(PERFCTR_NO_VALUE, values[0]);
}

static void *pause_elsewhere(void *set)
{
	loop_instructions(5 * MILLION);
	return perfctr_set_is_fast(set) || perfctr_set_pause(set) ? set : NULL;
}

TEST_F(way, sibling_pauses_at_the_owners_count)
{
	pthread_t sibling;
	void *failed;

	WORK(1);
	ASSERT_EQ(0,
		  pthread_create(&sibling, NULL, pause_elsewhere, self->set));
	pthread_join(sibling, &failed);
	EXPECT_EQ(NULL, failed);
	WORK(1);
	EXPECT_READS(1);
}

/* Skylake, beside its watchdog, has room for six events, this one among them. */
#ifdef __aarch64__
#define MOST_EVENTS 7
#define LAST_EVENT ",instructions"
#else
#define MOST_EVENTS 6
#define LAST_EVENT ",ref-cycles"
#endif

/* Each small size has code of its own. The first round binds no symbol. */
TEST(sets_of_every_size_pause_resume_and_read)
{
	int margin = guest_can_follow_perf() ? MARGIN(500) : MARGIN(1000);
	char events[128] = "cycles";

	if (!guest_is_exact())
		SKIP(return, "needs the exact guest");
	for (unsigned int size = 1; size <= MOST_EVENTS; size++) {
		uint64_t values[8] = { 0 };
		struct perfctr_set *set;
		int status;

		ASSERT_OPENS(set, events, NULL);
		status = perfctr_set_reset(set);
		execute(MILLION);
		status |= perfctr_set_pause(set);
		execute(MILLION);
		status |= perfctr_set_resume(set);
		execute(MILLION);
		status |= perfctr_set_read(set, values);
		ASSERT_EQ(0, status);
		for (unsigned int i = 0; i < size; i++)
			EXPECT_BETWEEN(2 * MILLION, values[i],
				       2 * MILLION + margin);
		EXPECT_EQ(0, values[size]);
		perfctr_set_close(set);
		strcat(events,
		       size + 1 == MOST_EVENTS ? LAST_EVENT : ",instructions");
	}
}

#define PAUSED_WORK 2000

static struct perfctr_set *pausing;
static volatile uint64_t last_read;
static volatile int interruptions, wrong_reads;

static void read_in_handler(int number)
{
	uint64_t value;

	if (perfctr_set_read(pausing, &value) ||
	    value - last_read >= PAUSED_WORK / 2)
		wrong_reads++;
	interruptions++;
}

TEST(handler_reads_rightly_in_the_middle_of_pause_and_resume)
{
	const struct itimerval soon = { .it_value.tv_usec = 37 };
	uint64_t value;
	int status, armed = 0;

	if (!guest_is_exact())
		SKIP(return, "needs the exact guest");
	ASSERT_OPENS(pausing, "instructions", NULL);
	signal(SIGALRM, read_in_handler);
	status = perfctr_set_reset(pausing);
	while (interruptions < 3000) {
		status |= perfctr_set_pause(pausing);
		/* Each signal comes a little earlier in the loop than the last. */
		if (armed == interruptions) {
			status |= setitimer(ITIMER_REAL, &soon, NULL);
			execute(2 * ++armed);
		}
		execute(PAUSED_WORK);
		status |= perfctr_set_resume(pausing);
		status |= perfctr_set_read(pausing, &value);
		last_read = value;
	}
	EXPECT_EQ(0, status);
	EXPECT_EQ(0, wrong_reads);
}

TEST(failed_read_keeps_errno_and_gives_no_value)
{
	struct perfctr_set *set;
	uint64_t values[2];
	int results[3], error;

	ASSERT_OPENS(set, "faults,cs", NULL);
	close(perfctr_set_fd(set));
	errno = EDOM;
	results[0] = perfctr_set_read(set, values);
	results[1] = perfctr_set_pause(set);
	results[2] = perfctr_set_reset(set);
	error = errno;
	EXPECT_EQ(EDOM, error);
	for (int i = 0; i < 3; i++)
		EXPECT_EQ(-EBADF, results[i]);
	EXPECT_EQ(PERFCTR_NO_VALUE, values[0]);
	EXPECT_EQ(PERFCTR_NO_VALUE, values[1]);
	perfctr_set_close(set);
}

static void forbid_ioctl(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	const struct sock_fprog program = { ARRAY_SIZE(filter), filter };

	MUST(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	MUST(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}

TEST(fast_set_never_asks_the_kernel)
{
	const char *events = guest_is_exact() && guest_can_follow_perf() ?
				     "tsc,instructions" :
				     "tsc,tsc";
	struct perfctr_set *set, *slow;
	uint64_t values[2], start;

	ASSERT_OPENS(set, events, NULL);
	ASSERT_OPENS(slow, events, OPTIONS(.kernel_reads = 1));
	EXPECT_EQ(1, perfctr_set_is_fast(set));
	EXPECT_EQ(0, perfctr_set_is_fast(slow));
	forbid_ioctl();
	EXPECT_EQ(-ENOSYS, perfctr_set_read(slow, values));

	loop_instructions(MILLION);
	start = read_ticks();
	EXPECT_EQ(0, perfctr_set_reset(set));
	EXPECT_EQ(0, perfctr_set_pause(set));
	EXPECT_EQ(0, perfctr_set_resume(set));
	loop_instructions(MILLION);
	EXPECT_EQ(0, perfctr_set_read(set, values));
	EXPECT_BETWEEN(1, values[0], read_ticks() - start);
}

TEST(set_with_a_software_event_is_right_but_not_fast)
{
	struct perfctr_set *set;
	uint64_t values[2];

	ASSERT_OPENS(set, "tsc,faults", NULL);
	EXPECT_EQ(2, perfctr_set_size(set));
	EXPECT_EQ(0, perfctr_set_is_fast(set));
	ASSERT_EQ(0, perfctr_set_reset(set));
	fault_pages(1000);
	ASSERT_EQ(0, perfctr_set_read(set, values));
	EXPECT_BETWEEN(1000, values[1], 1020);
	perfctr_set_close(set);
}

TEST(hardware_events_beside_a_software_one_stay_in_user_space)
{
	struct perfctr_set *set;
	uint64_t values[4];

	if (!guest_is_exact() || !guest_can_follow_perf())
		SKIP(return, "needs the fast read in the exact guest");
	ASSERT_OPENS(set, "instructions,cycles,faults,instructions", NULL);
	ASSERT_EQ(0, perfctr_set_reset(set));
	execute(MILLION);
	fault_pages(1000);
	ASSERT_EQ(0, perfctr_set_read(set, values));
	EXPECT_BETWEEN(MILLION, values[0], MILLION + MARGIN(MILLION / 10));
	EXPECT_BETWEEN(1000, values[2], 1000 + MARGIN(20));
	EXPECT_BETWEEN(values[0] - 100, values[3], values[0] + 100);

	forbid_ioctl();
	execute(MILLION);
	EXPECT_EQ(0, perfctr_set_read_inline(set, values, 2));
	EXPECT_BETWEEN(2 * MILLION, values[0],
		       2 * MILLION + MARGIN(MILLION / 10));
	EXPECT_EQ(-ENOSYS, perfctr_set_read(set, values));
}

static void *open_ticks(void *unused)
{
	return perfctr_set_open("tsc", NULL);
}

static void *read_twice(void *set)
{
	uint64_t first, second;
	int status = perfctr_set_read(set, &first);

	loop_instructions(MILLION);
	status |= perfctr_set_read(set, &second);
	return !status && first == second ? set : NULL;
}

TEST(thread_that_reuses_a_dead_owners_stack_reads_the_final_count)
{
	pthread_t owner, successor;
	void *set, *same;

	ASSERT_EQ(0, pthread_create(&owner, NULL, open_ticks, NULL));
	pthread_join(owner, &set);
	ASSERT_NE(NULL, set);
	/* pthread_join() returns a moment before the owner is quite gone. */
	ASSERT_TRUE(EVENTUALLY(read_twice(set)));
	ASSERT_EQ(0, pthread_create(&successor, NULL, read_twice, set));
	pthread_join(successor, &same);
	ASSERT_EQ(owner, successor);
	EXPECT_EQ(set, same);
	perfctr_set_close(set);
}

TEST(close_gives_back_the_descriptor_and_the_page)
{
	const struct perfctr_reader *reader;
	struct perfctr_set *set;
	int lowest = dup(0);
	void *page;

	close(lowest);
	ASSERT_OPENS(set, "tsc", NULL);
	reader = (const void *)set;
	page = (void *)reader->page;
	EXPECT_EQ(0, msync(page, 1, MS_ASYNC));
	perfctr_set_close(set);
	perfctr_set_close(NULL);
	EXPECT_EQ(-1, msync(page, 1, MS_ASYNC));
	EXPECT_EQ(lowest, dup(0));
	EXPECT_EQ(lowest + 1, dup(0));
}

TEST_HARNESS_MAIN
