// SPDX-License-Identifier: LGPL-2.1-or-later
/* The fields of the events that go on a timeline. */
#include <math.h>
#include <stdlib.h>

#include "ftrace.h"
#include "lib/util/number.h"
#include "lib/util/text.h"

/* Ends @text at the last @words, since a name before them may hold the same. */
static char *cut_at_last(char *text, const char *words)
{
	char *last = NULL;

	for (char *at = text; (at = strstr(at, words)); at++)
		last = at;
	if (!last)
		return NULL;
	*last = '\0';
	return last + strlen(words);
}

static char *after(char *text, const char *words)
{
	char *found = strstr(text, words);

	return found ? found + strlen(words) : NULL;
}

static bool take_signed(char **text, int *value)
{
	bool is_negative = ftrace_take(text, "-");
	uint64_t number;

	if (!ftrace_take_number(text, INT32_MAX, &number))
		return false;
	*value = is_negative ? -(int)number : (int)number;
	return true;
}

struct task_keys {
	const char *name, *tid, *priority;
};

/*
 * "comm=NAME pid=TID prio=N", or as trace-cmd abridges it, "NAME:TID [N]".
 * Returns the rest, or NULL.
 */
static char *parse_task(char *text, const struct task_keys *keys,
			struct ftrace_task *task)
{
	char *at = text;
	bool has_keys = ftrace_take(&at, keys->name) && strstr(at, keys->tid);
	uint64_t tid;

	if (has_keys) {
		task->name = at;
		at = cut_at_last(at, keys->tid);
	} else {
		char *bracket = strrchr(text, '[');

		task->name = text;
		at = bracket ? memrchr(text, ':', bracket - text) : NULL;
		if (!at)
			return NULL;
		*at++ = '\0';
	}
	if (!ftrace_take_number(&at, FTRACE_MAX_TID, &tid))
		return NULL;
	task->tid = tid;
	if (ftrace_take(&at, has_keys ? keys->priority : " ["))
		take_signed(&at, &task->priority);
	return at;
}

static bool parse_state(char *text, struct ftrace_event *event)
{
	static const char letters[] = "SDTtXZPI";
	uint64_t bits;

	if (!ftrace_take(&text, " prev_state=") && !ftrace_take(&text, "] "))
		return false;
	if (ftrace_take_number(&text, UINT64_MAX, &bits))
		event->state = bits & 0xff ? letters[__builtin_ctzll(bits)] :
					     'R';
	else /* libtraceevent has its letters from an older kernel. */
		event->state = *text == 'W' ? 'I' : *text == 'x' ? 'P' : *text;
	return event->state;
}

static bool parse_switch(char *text, struct ftrace_event *event)
{
	static const struct task_keys previous = { "prev_comm=", " prev_pid=",
						   " prev_prio=" };
	static const struct task_keys next = { "next_comm=", " next_pid=",
					       " next_prio=" };
	char *second = strstr(text, " ==> next_comm=")	   ?:
			       strstr(text, " next_comm=") ?:
			       strstr(text, " ==> ");

	if (!second)
		return false;
	*second++ = '\0';
	ftrace_take(&second, "==> ");
	text = parse_task(text, &previous, &event->task);
	return text && parse_state(text, event) &&
	       parse_task(second, &next, &event->other);
}

static bool parse_wake(char *text, struct ftrace_event *event)
{
	static const struct task_keys keys = { "comm=", " pid=", " prio=" };

	return parse_task(text, &keys, &event->other);
}

static bool parse_irq(char *text, struct ftrace_event *event)
{
	if (!ftrace_take(&text, "irq=") ||
	    !ftrace_take_number(&text, UINT32_MAX, &event->number))
		return false;
	event->name = ftrace_take(&text, " name=") ? text : "interrupt";
	return true;
}

static bool parse_softirq(char *text, struct ftrace_event *event)
{
	if (!ftrace_take(&text, "vec=") ||
	    !ftrace_take_number(&text, UINT32_MAX, &event->number))
		return false;
	event->name = ftrace_take(&text, " [action=") ? strsep(&text, "]") :
							"softirq";
	return true;
}

/* "8,0 WS 4096 () 2048 + 8 be,0,4 [ERROR or NAME]", with more or less in between. */
static bool parse_block(char *text, struct ftrace_event *event)
{
	uint64_t major, minor, sectors;
	char *plus, *sector;

	if (!ftrace_take_number(&text, 0xfff, &major) ||
	    !ftrace_take(&text, ",") ||
	    !ftrace_take_number(&text, 0xfffff, &minor) ||
	    !ftrace_take(&text, " "))
		return false;
	event->device = major << 20 | minor;
	event->name = strsep(&text, " ");
	plus = text ? strstr(text, " + ") : NULL;
	if (!plus)
		return false;
	sector = memrchr(text, ' ', plus - text);
	sector = sector ? sector + 1 : text;
	text = plus + strlen(" + ");
	if (!ftrace_take_number(&sector, UINT64_MAX, &event->number) ||
	    !ftrace_take_number(&text, UINT32_MAX, &sectors))
		return false;
	event->sectors = sectors;
	/* A flush has one sector when it is issued, and another when it completes. */
	if (!sectors)
		event->number = 0;
	text = after(text, "[");
	if (text && event->kind == FTRACE_BLOCK_COMPLETE)
		take_signed(&text, &event->error);
	return true;
}

/* "NAME|NUMBER". Android may add a category. */
static bool parse_numbered(char *text, struct ftrace_event *event)
{
	for (char *bar = text + strlen(text);
	     (bar = memrchr(text, '|', bar - text));) {
		char *end;

		event->value = number_parse(bar + 1, &end);
		if (end > bar + 1 && (!*end || *end == '|')) {
			event->number = strtoull(bar + 1, NULL, 0);
			*bar = '\0';
			return true;
		}
	}
	return false;
}

/* B|PID|NAME, E, E|PID, C|PID|NAME|VALUE, S or F|PID|NAME|COOKIE, and I|PID|NAME. */
static bool parse_systrace(char *text, struct ftrace_event *event)
{
	static const char letters[] = "BESFCI";
	const char *letter = *text ? strchr(letters, *text++) : NULL;
	enum ftrace_kind kind;
	uint64_t pid = 0;

	if (!letter || (*text && !ftrace_take(&text, "|")))
		return false;
	kind = FTRACE_BEGIN + (letter - letters);
	ftrace_take_number(&text, FTRACE_MAX_TID, &pid);
	if (kind != FTRACE_END && !ftrace_take(&text, "|"))
		return false;
	if (strchr("SFC", *letter) && !parse_numbered(text, event))
		return false;
	event->kind = kind;
	event->name = text;
	event->pid = event->pid ?: pid;
	return true;
}

static bool parse_marker(char *text, struct ftrace_event *event)
{
	char *at = text = text_trim(text);
	bool in_ticks;

	event->name = text;
	if (ftrace_take(&at, "trace_event_clock_sync: parent_ts=") &&
	    ftrace_take_time(&at, &event->number, &in_ticks) && !in_ticks)
		event->kind = FTRACE_CLOCK_SYNC;
	else
		parse_systrace(text, event);
	return true;
}

/* trace-cmd puts the event's name before the writer's, which may be an address. */
static bool parse_print(char *text, struct ftrace_event *event)
{
	text = after(text, ": ");
	return text && parse_marker(text, event);
}

void ftrace_parse_fields(const char *name, char *fields,
			 struct ftrace_event *event)
{
	static const struct {
		const char *name;
		enum ftrace_kind kind;
		bool (*parse)(char *text, struct ftrace_event *event);
	} known[] = {
		{ "sched_switch", FTRACE_SWITCH, parse_switch },
		{ "sched_waking", FTRACE_WAKE, parse_wake },
		{ "sched_wakeup", FTRACE_WAKE, parse_wake },
		{ "sched_wakeup_new", FTRACE_WAKE, parse_wake },
		{ "tracing_mark_write", FTRACE_MARK, parse_marker },
		{ "print", FTRACE_MARK, parse_print },
		{ "irq_handler_entry", FTRACE_IRQ_ENTRY, parse_irq },
		{ "irq_handler_exit", FTRACE_IRQ_EXIT, parse_irq },
		{ "softirq_entry", FTRACE_SOFTIRQ_ENTRY, parse_softirq },
		{ "softirq_exit", FTRACE_SOFTIRQ_EXIT, parse_softirq },
		{ "block_bio_queue", FTRACE_BLOCK_QUEUE, parse_block },
		{ "block_rq_insert", FTRACE_BLOCK_QUEUE, parse_block },
		{ "block_rq_issue", FTRACE_BLOCK_ISSUE, parse_block },
		{ "block_rq_complete", FTRACE_BLOCK_COMPLETE, parse_block },
	};
	/* The options sym-offset and sym-addr add to the name of a marker's writer. */
	size_t length = strcspn(name, "+ ");

	for (size_t i = 0; i < sizeof(known) / sizeof(*known); i++) {
		if (strncmp(known[i].name, name, length) ||
		    known[i].name[length])
			continue;
		event->kind = known[i].kind;
		if (!known[i].parse(fields, event))
			event->kind = FTRACE_MALFORMED;
		return;
	}
	/* On x86 the timer's and other CPUs' interrupts have events of their own. */
	if (ftrace_take(&fields, "vector=") &&
	    ftrace_take_number(&fields, UINT32_MAX, &event->number)) {
		const char *ending = strrchr(name, '_') ?: "";

		event->name = strncmp(name, "local_timer", 11) ? "APIC" :
								 "timer";
		if (!strcmp(ending, "_entry"))
			event->kind = FTRACE_IRQ_ENTRY;
		else if (!strcmp(ending, "_exit"))
			event->kind = FTRACE_IRQ_EXIT;
	}
}
