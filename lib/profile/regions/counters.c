// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Each thread's counter set. It takes a descriptor from a program that does not
 * know of it, and that may need them all, or close them all.
 */
#include <fcntl.h>
#include <perfctr/inline.h>
#include <sys/resource.h>

#include "recorder.h"

static bool has_descriptor_to_spare(void)
{
	struct rlimit limit;
	rlim_t taken = 0;

	for (const struct recorder_thread *thread = recorder.threads; thread;
	     thread = thread->next)
		taken += !!thread->set;
	return getrlimit(RLIMIT_NOFILE, &limit) || taken < limit.rlim_cur / 2;
}

static bool was_another_threads(int fd)
{
	for (const struct recorder_thread *thread = recorder.threads; thread;
	     thread = thread->next)
		if (thread->set && perfctr_set_fd(thread->set) == fd)
			return true;
	return false;
}

static struct perfctr_set *open_set(void)
{
	struct perfctr_set *set;

	if (!has_descriptor_to_spare()) {
		recorder_warn_once(
			"recording times alone for some threads: counters take half of the descriptors; raise 'ulimit -n'");
		return NULL;
	}
	while ((set = perfctr_event_list_open(recorder.events, NULL))) {
		if (!was_another_threads(perfctr_set_fd(set)))
			return set;
		/* Plug the number, or that thread would read our counts. */
		perfctr_set_close(set);
		if (open("/", O_PATH | O_CLOEXEC) < 0)
			return NULL;
	}
	recorder_warn_once("recording times alone: %s",
			   perfctr_error_message());
	return NULL;
}

void counters_open(struct recorder_thread *thread)
{
	static const struct perfctr_page unreadable;
	/* No counter gets through 32 bits in this part of a second. */
	uint64_t period = recorder.clock.hz / 256;

	thread->short_period =
		period < TRACE_MAX_SHORT_TICKS ? period : TRACE_MAX_SHORT_TICKS;
	thread->pair = &unreadable;
	if (recorder.events && (!recorder.started || recorder.nr_events))
		thread->set = open_set();
	if (thread->set)
		thread->nr_events = perfctr_set_size(thread->set);
	/* The set is never reset or paused, so it has no offsets to add. */
	if (thread->nr_events == 2)
		thread->pair = ((struct perfctr_reader *)thread->set)->page;
}

void counters_close(struct recorder_thread *thread)
{
	struct perfctr_set_state state;

	/* Leak a set that does not answer: its number may be the program's. */
	if (thread->set && !perfctr_set_state(thread->set, 0, &state))
		perfctr_set_close(thread->set);
}
