// SPDX-License-Identifier: LGPL-2.1-or-later
/* Switches and wake-ups: what each CPU ran, and why each thread did not run. */
#include "state.h"

static enum thread_state state_of(const struct import *import,
				  const struct thread *thread)
{
	return thread->gaps == import->nr_gaps ? thread->state : THREAD_UNKNOWN;
}

static void enter(struct import *import, struct thread *thread,
		  enum thread_state state)
{
	thread->state = state;
	thread->gaps = import->nr_gaps;
	thread->since = import->now;
}

static void end_wait(struct import *import, struct thread *thread, bool is_open)
{
	enum thread_state state = state_of(import, thread);
	bool sleeps = state == THREAD_SLEEPING;
	struct trace_argument argument = NUMBER_ARGUMENT("uninterruptible", 1);
	struct slice slice = { .ns = thread->since };
	struct trace_item item;

	if ((!sleeps && state != THREAD_WAITING) || import->sink->schedule ||
	    thread->has_own_switches || thread->since >= import->now)
		return;
	slice.name = import_name(import, "sched",
				 sleeps ? "sleeping" : "waiting for a CPU");
	item = import_item(import, TRACE_ITEM_OVERLAPPED,
			   import_thread_row(import, thread), &slice);
	item.open = is_open;
	item.arguments = &argument;
	item.nr_arguments = sleeps && thread->is_blocked;
	import_deliver(import, &item, false);
}

static void end_absence(struct import *import, struct thread *thread,
			bool is_open)
{
	enum thread_state state = state_of(import, thread);

	if (state >= THREAD_SLEEPING && thread->off_since)
		import_clock_check(import, thread, thread->off_since);
	else if (state == THREAD_UNSEEN && !is_open)
		import_clock_check(import, thread, import->first_ns);
	end_wait(import, thread, is_open);
}

static void end_run(struct import *import, unsigned int number, bool is_open)
{
	struct cpu *cpu = import_cpu(import, number);
	struct thread *thread = cpu->running;
	struct trace_argument argument =
		NUMBER_ARGUMENT("tid", thread ? thread->tid : 0);
	struct trace_item item;

	cpu->running = NULL;
	if (!thread || import->sink->schedule)
		return;
	if (!thread->label)
		thread->label = import_name(import, "cpu", thread->name);
	item = import_item(
		import, TRACE_ITEM_TASK, import_cpu_row(import, number, false),
		&(struct slice){ .name = thread->label, .ns = cpu->since });
	item.open = is_open;
	item.arguments = &argument;
	item.nr_arguments = 1;
	import_deliver(import, &item, false);
}

static struct ftrace_task task_of(const struct thread *thread)
{
	return (struct ftrace_task){ .tid = thread ? thread->tid : 0,
				     .name = thread ? thread->name :
						      "swapper" };
}

/* Who takes switches wants each to start from where the last one led. */
static void bridge(struct import *import, unsigned int number, uint64_t ns,
		   struct thread *to)
{
	struct cpu *cpu = import_cpu(import, number);
	const struct ftrace_event event = { .kind = FTRACE_SWITCH,
					    .time = ns,
					    .cpu = number,
					    .task = task_of(cpu->running),
					    .state = 'R',
					    .other = task_of(to) };

	if (import->sink->schedule && cpu->since && cpu->running != to)
		import->sink->schedule(&event, import->sink->data);
}

void import_forget_running(struct import *import, unsigned int number)
{
	struct cpu *cpu = import_cpu(import, number);

	bridge(import, number, cpu->since, NULL);
	cpu->running = NULL;
}

static void switch_threads(struct import *import,
			   const struct ftrace_event *event)
{
	struct thread *from = import_thread(import, event->task.tid);
	struct thread *to = import_thread(import, event->other.tid);
	struct cpu *cpu = import_cpu(import, event->cpu);

	/* With a filter, or after a loss, the end of what ran before is not known. */
	if (cpu->running != from) {
		import_forget_running(import, event->cpu);
		bridge(import, event->cpu, import->now, from);
	}
	end_run(import, event->cpu, false);
	if (from) {
		import_thread_row(import, from);
		enter(import, from,
		      event->state == 'R' ? THREAD_WAITING :
		      event->state == 'X' || event->state == 'Z' ?
					    THREAD_DEAD :
					    THREAD_SLEEPING);
		from->off_since = import->now;
		from->is_blocked = event->state == 'D';
	}
	if (to) {
		import_thread_row(import, to);
		end_absence(import, to, false);
		enter(import, to, THREAD_RUNNING);
	}
	cpu->running = to;
	cpu->since = import->now;
	if (import->sink->schedule)
		import->sink->schedule(event, import->sink->data);
}

static void mark_wake(struct import *import, struct thread *thread,
		      const struct ftrace_event *event)
{
	struct trace_argument arguments[] = {
		NUMBER_ARGUMENT("waker", event->task.tid),
		NUMBER_ARGUMENT("cpu", event->cpu),
	};
	struct slice slice = { .name = import_name(import, "sched", "wake-up"),
			       .ns = import->now };
	struct trace_item item =
		import_item(import, TRACE_ITEM_MARKER, thread->track, &slice);

	item.arguments = arguments;
	item.nr_arguments = 2;
	import_deliver(import, &item, false);
}

/* A wake-up can have two events, and its first can come before the thread sleeps. */
static void wake(struct import *import, const struct ftrace_event *event)
{
	struct thread *thread = import_thread(import, event->other.tid);
	enum thread_state state;

	if (!thread)
		return;
	state = state_of(import, thread);
	if (state == THREAD_WAITING || state == THREAD_RUNNING)
		return;
	import_thread_row(import, thread);
	end_wait(import, thread, false);
	if (state != THREAD_SLEEPING)
		thread->off_since = state == THREAD_UNSEEN ? import->first_ns :
							     0;
	/* Without switches, nothing would ever end its wait. */
	enter(import, thread,
	      import->has_switches ? THREAD_WAITING : THREAD_UNKNOWN);
	if (import->sink->schedule)
		import->sink->schedule(event, import->sink->data);
	else
		mark_wake(import, thread, event);
}

static void end_all(struct import *import)
{
	for (unsigned int number = 0; number < FTRACE_MAX_CPUS; number++)
		if (import->cpus[number])
			end_run(import, number, true);
	import_for_each_thread(thread, import)
		end_absence(import, thread, true);
}

void import_schedule(struct import *import, const struct ftrace_event *event)
{
	struct thread *running;

	if (!event) {
		end_all(import);
		return;
	}
	running = import_thread(import, event->task.tid);
	if (running && import->has_switches &&
	    state_of(import, running) != THREAD_RUNNING)
		enter(import, running, THREAD_RUNNING);
	if (event->kind == FTRACE_SWITCH)
		switch_threads(import, event);
	else if (event->kind == FTRACE_WAKE)
		wake(import, event);
}
