/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* ftrace's events, and the text in which the kernel and trace-cmd print them. */
#ifndef TOOL_IMPORT_FTRACE_H
#define TOOL_IMPORT_FTRACE_H

#include <stdbool.h>
#include <stdint.h>

#define FTRACE_MAX_CPUS 8192
#define FTRACE_MAX_TID (1 << 22)

enum ftrace_kind {
	FTRACE_OTHER,
	FTRACE_MALFORMED, /* one of those below, with fields that make no sense */
	FTRACE_SWITCH,
	FTRACE_WAKE,
	FTRACE_IRQ_ENTRY,
	FTRACE_IRQ_EXIT,
	FTRACE_SOFTIRQ_ENTRY,
	FTRACE_SOFTIRQ_EXIT,
	FTRACE_BLOCK_QUEUE,
	FTRACE_BLOCK_ISSUE,
	FTRACE_BLOCK_COMPLETE,
	/* What programs write to trace_marker. */
	FTRACE_BEGIN,
	FTRACE_END,
	FTRACE_ASYNC_BEGIN,
	FTRACE_ASYNC_END,
	FTRACE_COUNTER,
	FTRACE_MARK,
	FTRACE_CLOCK_SYNC,
	/* These have a CPU and no more. */
	FTRACE_LOST,
	FTRACE_CPU_STARTS /* its older events were overwritten */
};

struct ftrace_task {
	uint32_t tid;
	int priority;
	const char *name; /* or NULL */
};

/**
 * struct ftrace_event - its strings point into the text that it came from
 * @kind: which
 * @time: nanoseconds, unless @in_ticks
 * @in_ticks: the clock is a counter
 * @cpu: where it happened
 * @task: what was running there
 * @pid: the process of @task, or 0 if the event does not say
 * @other: the task that runs next, or is woken
 * @state: the letter of the state in which a switch leaves @task
 * @name: of an interrupt, slice, counter or mark; a block request's flags
 * @number: an interrupt's; an asynchronous slice's cookie; a sector; how many
 *	events were lost, or 0; the CLOCK_MONOTONIC of a clock sync
 * @device: of a block request: the major number above 20 bits of minor
 * @sectors: its length
 * @error: its outcome
 * @value: of a counter
 */
struct ftrace_event {
	enum ftrace_kind kind;
	uint64_t time;
	bool in_ticks;
	unsigned int cpu;
	struct ftrace_task task;
	uint32_t pid;
	struct ftrace_task other;
	char state;
	const char *name;
	uint64_t number;
	uint32_t device, sectors;
	int error;
	double value;
};

static inline bool ftrace_is_gap(const struct ftrace_event *event)
{
	return event->kind >= FTRACE_LOST;
}

enum ftrace_line {
	FTRACE_LINE_UNKNOWN,
	FTRACE_LINE_COMMENT,
	FTRACE_LINE_EVENT,
	FTRACE_LINE_CLOCK /* the content of trace_clock; the event's name is the clock's */
};

/* Each of these cuts up the text that it is given. */
enum ftrace_line ftrace_parse_line(char *line, struct ftrace_event *event);
/* Fills in the kind of an event called @name, and what goes with that. */
void ftrace_parse_fields(const char *name, char *fields,
			 struct ftrace_event *event);

/* These take what they match off @text, and leave it alone if they fail. */
bool ftrace_take(char **text, const char *words);
bool ftrace_take_number(char **text, uint64_t most, uint64_t *number);
/* Seconds with a fraction, as nanoseconds; or a count. */
bool ftrace_take_time(char **text, uint64_t *time, bool *in_ticks);

#endif
