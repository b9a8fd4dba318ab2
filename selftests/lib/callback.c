// SPDX-License-Identifier: LGPL-2.1-or-later
/* Overflow callbacks, on page faults, which every guest counts exactly. */
#include <pthread.h>
#include <setjmp.h>

#include "expect.h"
#include "faults.h"
#include "selftests/common/guest.h"

#define PAGES 1000
/* Faults that are not in the pages, such as those of a first call. */
#define STRAY 40

struct tally {
	struct perfctr_set *set;
	volatile unsigned int calls[2], in_touch;
	volatile uint64_t last;
	volatile pid_t thread;
};

extern const char __start_touching[], __stop_touching[];

static __attribute__((noinline, section("touching"))) void touch_pages(void)
{
	fault_pages(PAGES);
}

static void note(struct perfctr_set *set, unsigned int event, void *pc,
		 void *data)
{
	struct tally *tally = data;
	uint64_t values[2];

	tally->calls[event]++;
	tally->in_touch += (const char *)pc >= __start_touching &&
			   (const char *)pc < __stop_touching;
	tally->thread = gettid();
	if (!perfctr_set_read(set, values))
		tally->last = values[event];
	errno = EDOM;
}

#define WATCH(tally, first, second, ...)                                       \
	ASSERT_OPENS((tally).set, "faults,minor-faults",                       \
		     OPTIONS(.periods = ((const uint64_t[]){ first, second }), \
			     .overflow = note, .overflow_data = &(tally),      \
			     __VA_ARGS__))

TEST(callback_gets_the_event_and_the_pc_and_resumes)
{
	struct tally tally = { 0 };
	int error;

	WATCH(tally, 0, 100);
	errno = 0;
	touch_pages();
	error = errno;
	perfctr_set_close(tally.set);
	EXPECT_NE(EDOM, error);
	EXPECT_EQ(0, tally.calls[0]);
	EXPECT_EQ(10, tally.calls[1]);
	EXPECT_EQ(10, tally.in_touch);
	EXPECT_BETWEEN(PAGES, tally.last, PAGES + STRAY);
}

TEST(period_in_a_name_is_a_threshold_if_there_is_a_callback)
{
	const char *names = "faults,minor-faults/period=200/";
	struct tally tally = { 0 };

	ASSERT_OPENS(tally.set, names, NULL);
	perfctr_set_close(tally.set);
	ASSERT_OPENS(tally.set, names,
		     OPTIONS(.overflow = note, .overflow_data = &tally));
	touch_pages();
	perfctr_set_close(tally.set);
	EXPECT_EQ(0, tally.calls[0]);
	EXPECT_EQ(5, tally.calls[1]);
}

TEST(events_that_overflow_together_each_get_a_call)
{
	struct tally tally = { 0 };

	WATCH(tally, 100, 200, .overflow_signal = SIGRTMAX);
	touch_pages();
	perfctr_set_close(tally.set);
	EXPECT_EQ(10, tally.calls[0]);
	EXPECT_EQ(5, tally.calls[1]);
}

TEST(sets_that_share_a_signal_get_their_own_calls)
{
	struct tally often = { 0 }, seldom = { 0 };

	WATCH(often, 100, 0);
	WATCH(seldom, 250, 0);
	touch_pages();
	perfctr_set_close(often.set);
	touch_pages();
	perfctr_set_close(seldom.set);
	EXPECT_EQ(10, often.calls[0]);
	EXPECT_EQ(8, seldom.calls[0]);
}

TEST(signal_left_over_from_a_closed_set_is_dropped)
{
	struct tally closed = { 0 }, next = { 0 };
	sigset_t signals;

	sigfillset(&signals);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	WATCH(closed, 100, 0);
	WATCH(next, 1000000, 0);
	touch_pages();
	perfctr_set_close(closed.set);
	sigpending(&signals);
	ASSERT_TRUE(sigismember(&signals, SIGRTMIN + 4));
	sigprocmask(SIG_UNBLOCK, &signals, NULL);
	perfctr_set_close(next.set);
	EXPECT_EQ(0, closed.calls[0] + next.calls[0]);
}

static sighandler_t handler_of(int signo)
{
	struct sigaction action;

	MUST(!sigaction(signo, NULL, &action));
	return action.sa_handler;
}

TEST(last_close_gives_the_signal_back_with_none_queued)
{
	struct tally tally = { 0 };
	sigset_t signals;

	sigfillset(&signals);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	WATCH(tally, 100, 0);
	touch_pages();
	perfctr_set_close(tally.set);
	sigprocmask(SIG_UNBLOCK, &signals, NULL);
	for (int signo = SIGRTMIN; signo <= SIGRTMAX; signo++)
		EXPECT_EQ(SIG_DFL, handler_of(signo));
}

static volatile int own_calls;

static void own_handler(int signo)
{
	own_calls++;
}

TEST(program_keeps_the_signals_that_it_handles_ignores_or_waits_for)
{
	struct tally tally = { 0 };
	sigset_t awaited;

	signal(SIGRTMIN + 4, own_handler);
	signal(SIGRTMIN + 5, SIG_IGN);
	sigemptyset(&awaited);
	sigaddset(&awaited, SIGRTMIN + 6);
	sigprocmask(SIG_BLOCK, &awaited, NULL);
	WATCH(tally, 100, 0);
	raise(SIGRTMIN + 4);
	touch_pages();
	EXPECT_EQ(SIG_IGN, handler_of(SIGRTMIN + 5));
	EXPECT_EQ(SIG_DFL, handler_of(SIGRTMIN + 6));
	perfctr_set_close(tally.set);
	raise(SIGRTMIN + 4);
	EXPECT_EQ(10, tally.calls[0]);
	EXPECT_EQ(2, own_calls);
}

TEST(handler_that_the_program_installs_meanwhile_stays)
{
	struct tally tally = { 0 };

	WATCH(tally, 1000000, 0, .overflow_signal = SIGRTMAX);
	signal(SIGRTMAX, own_handler);
	perfctr_set_close(tally.set);
	EXPECT_EQ(&own_handler, handler_of(SIGRTMAX));
}

static void never_called(struct perfctr_set *set, unsigned int event, void *pc,
			 void *data)
{
	abort();
}

TEST(signal_with_a_handler_is_refused)
{
	const uint64_t period = 1000000;

	signal(SIGRTMAX, own_handler);
	EXPECT_REFUSED(perfctr_set_open("page-faults",
					OPTIONS(.periods = &period,
						.overflow = never_called,
						.overflow_signal = SIGRTMAX)),
		       EBUSY, "has a handler");
	for (int signo = SIGRTMIN; signo < SIGRTMAX; signo++)
		signal(signo, own_handler);
	EXPECT_REFUSED(perfctr_set_open("page-faults",
					OPTIONS(.periods = &period,
						.overflow = never_called)),
		       EBUSY, "every real-time signal");
}

TEST(borrowed_signal_from_elsewhere_is_still_fatal)
{
	struct tally tally = { 0 };
	pid_t child;

	WATCH(tally, 1000000, 0, .overflow_signal = SIGRTMAX);
	child = fork();
	if (!child)
		_exit(raise(SIGRTMAX));
	EXPECT_EQ(128 + SIGRTMAX, exit_status(child));
}

static sigjmp_buf escape;

static void jump_out(struct perfctr_set *set, unsigned int event, void *pc,
		     void *data)
{
	siglongjmp(escape, 1);
}

static void *close_set(void *set)
{
	perfctr_set_close(set);
	return NULL;
}

TEST(callback_that_jumps_out_is_called_again_and_does_not_hold_up_a_close)
{
	const uint64_t period = PAGES / 2;
	struct perfctr_set *set;
	volatile int jumps = 0;
	pthread_t sibling;

	ASSERT_OPENS(set, "faults",
		     OPTIONS(.periods = &period, .overflow = jump_out));
	if (sigsetjmp(escape, 1))
		jumps++;
	if (jumps < 3)
		touch_pages();
	ASSERT_EQ(3, jumps);
	ASSERT_EQ(0, pthread_create(&sibling, NULL, close_set, set));
	pthread_join(sibling, NULL);
}

static volatile pid_t toucher;
static volatile bool enough;

static void *keep_touching(void *unused)
{
	toucher = gettid();
	while (!enough)
		touch_pages();
	return unused;
}

TEST(busy_sibling_gets_callbacks_from_open_to_close)
{
	pthread_t sibling;

	ASSERT_EQ(0, pthread_create(&sibling, NULL, keep_touching, NULL));
	ASSERT_TRUE(EVENTUALLY(toucher));
	for (int round = 0; round < 20; round++) {
		struct tally tally = { 0 };
		unsigned int calls;

		WATCH(tally, 0, 1, .pid = toucher);
		ASSERT_TRUE(EVENTUALLY(tally.calls[1] > 1));
		perfctr_set_close(tally.set);
		calls = tally.calls[1];
		usleep(1000);
		EXPECT_EQ(calls, tally.calls[1]);
		EXPECT_EQ(toucher, tally.thread);
	}
	enough = true;
	pthread_join(sibling, NULL);
}

TEST_HARNESS_MAIN
