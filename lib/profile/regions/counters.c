// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Each thread's counter set. The program does not know of it, and may need all
 * its descriptors, so a set that is read through its page keeps none. One that
 * needs the kernel keeps its descriptor out of the program's way.
 */
#include <errno.h>
#include <fcntl.h>
#include <perfctr/inline.h>
#include <sched.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/perfctr/set.h"
#include "lib/util/handover.h"
#include "tracer.h"

/* The kernel's table of descriptors is as long as the highest, and is copied. */
#define HIGH_ENOUGH 32768

struct move {
	int from, to;
	int lowest;
};

/* Sets by descriptor. If the program closes one, no other may get its number. */
static void *placed;

static int compare_descriptors(const void *a, const void *b)
{
	const struct perfctr_set *left = a, *right = b;

	return left->fd - right->fd;
}

static bool is_in_use(int fd)
{
	return tfind(&(struct perfctr_set){ .fd = fd }, &placed,
		     compare_descriptors);
}

static int duplicate(int fd, int lowest)
{
	int copy;

	while ((copy = fcntl(fd, F_DUPFD_CLOEXEC, lowest)) >= 0 &&
	       is_in_use(copy)) {
		close(copy);
		lowest = copy + 1;
	}
	return copy;
}

/* This process shares the program's descriptors, but has limits of its own. */
static int move_beyond_limit(void *data)
{
	struct move *move = data;
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	move->to = duplicate(move->from, move->lowest);
	return 0;
}

/* Returns the set's new descriptor, or -1 if it can have or needs none. */
static int find_place(const struct perfctr_set *set, bool *is_needed)
{
	struct move move = { .from = set->fd, .to = -1 };
	struct perfctr_machine machine;
	struct rlimit limit;

	*is_needed = !perfctr_set_is_fast(set);
	/* On another type of core it may need the kernel after all. */
	if (!*is_needed &&
	    (perfctr_get_machine(&machine) || machine.nr_core_pmus < 2))
		return -1;
	getrlimit(RLIMIT_NOFILE, &limit);
	if (limit.rlim_cur >= HIGH_ENOUGH)
		return duplicate(move.from, HIGH_ENOUGH / 2);
	move.lowest = limit.rlim_cur;
	if (limit.rlim_cur < limit.rlim_max)
		run_in_helper(move_beyond_limit, &move, CLONE_FILES);
	if (move.to >= 0 || !*is_needed)
		return move.to;
	/* The last sixteenth, which a program reaches only when it runs out. */
	return duplicate(move.from, limit.rlim_cur - limit.rlim_cur / 16);
}

static struct perfctr_set *open_set(void)
{
	struct perfctr_set *set = perfctr_event_list_open(tracer.events, NULL);
	bool is_needed;
	int fd;

	if (!set)
		return NULL;
	fd = find_place(set, &is_needed);
	if (fd < 0 && is_needed) {
		perfctr_set_close(set);
		perfctr_error_set(
			EMFILE,
			"these events need a descriptor for each thread, and the rest are the program's; raise 'ulimit -Hn' above 'ulimit -Sn'");
		return NULL;
	}
	/* The page keeps the set alive. */
	close(set->fd);
	set->fd = fd;
	if (fd >= 0)
		tsearch(set, &placed, compare_descriptors);
	return set;
}

/*
 * Without the module, times are all that anyone could have. Under perfctr trace
 * it is always a loss, since the tool has opened the same events.
 */
static void explain_absence(void)
{
	struct trace_losses *losses = &store->header.losses;

	if (!tracer.setups[true].number && !getenv(HANDOVER_TRACE) &&
	    errno != EMFILE && errno != ENFILE && errno != EDQUOT &&
	    errno != EBUSY) {
		tracer_warn("recording times alone: %s",
			    perfctr_error_message());
		perfctr_event_list_free(tracer.events);
		tracer.events = NULL;
		return;
	}
	if (!*losses->counters_error)
		snprintf(losses->counters_error, sizeof(losses->counters_error),
			 "%s", perfctr_error_message());
	tracer_lose(TRACE_LOSS_COUNTERS);
}

void counters_open(struct tracer_thread *thread)
{
	if (!tracer.events)
		return;
	thread->set = open_set();
	if (!thread->set) {
		explain_absence();
		return;
	}
	thread->nr_events = perfctr_set_size(thread->set);
}

void counters_close(struct tracer_thread *thread)
{
	struct perfctr_set_state state;

	if (!thread->set)
		return;
	tdelete(thread->set, &placed, compare_descriptors);
	/* If it does not answer, its number may be the program's by now. */
	if (thread->set->fd >= 0 && perfctr_set_state(thread->set, 0, &state))
		thread->set->fd = -1;
	perfctr_set_close(thread->set);
}
