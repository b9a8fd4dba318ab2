// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The columns of a line, of which the second and the fourth are optional:
 *
 *	NAME-TID  (PID) [CPU] FLAGS  TIME: EVENT: FIELDS
 */
#include "ftrace.h"
#include "lib/util/text.h"

#define NS_PER_SECOND 1000000000

static bool is_digit(char letter)
{
	return letter >= '0' && letter <= '9';
}

bool ftrace_take(char **text, const char *words)
{
	char *at = *text;

	while (*words)
		if (*at++ != *words++)
			return false;
	*text = at;
	return true;
}

bool ftrace_take_number(char **text, uint64_t most, uint64_t *number)
{
	uint64_t value = 0;
	char *at = *text;

	for (; is_digit(*at); at++)
		if (__builtin_mul_overflow(value, 10, &value) ||
		    __builtin_add_overflow(value, *at - '0', &value))
			return false;
	if (at == *text || value > most)
		return false;
	*text = at;
	*number = value;
	return true;
}

bool ftrace_take_time(char **text, uint64_t *time, bool *in_ticks)
{
	char *at = *text;

	if (!ftrace_take_number(&at, INT64_MAX, time))
		return false;
	*in_ticks = !ftrace_take(&at, ".");
	if (!*in_ticks) {
		if (*time >= INT64_MAX / NS_PER_SECOND)
			return false;
		*time *= NS_PER_SECOND;
		for (int unit = NS_PER_SECOND; is_digit(*at); at++)
			*time += (unit /= 10) * (*at - '0');
	}
	*text = at;
	return true;
}

static bool take_cpu(char **text, struct ftrace_event *event)
{
	uint64_t cpu;

	if (!ftrace_take_number(text, FTRACE_MAX_CPUS - 1, &cpu))
		return false;
	event->cpu = cpu;
	return true;
}

static bool take_stamp(char **text, struct ftrace_event *event)
{
	char *at = text_skip_spaces(*text);

	if (!ftrace_take_time(&at, &event->time, &event->in_ticks) ||
	    !ftrace_take(&at, ":"))
		return false;
	*text = at;
	return true;
}

/* From the tid to the time. Returns what follows, or NULL. */
static char *parse_columns(char *at, struct ftrace_event *event)
{
	uint64_t tid, pid = 0;

	if (!ftrace_take_number(&at, FTRACE_MAX_TID, &tid))
		return NULL;
	at = text_skip_spaces(at);
	if (ftrace_take(&at, "(")) {
		at += strspn(at, " -");
		ftrace_take_number(&at, FTRACE_MAX_TID, &pid);
		if (!ftrace_take(&at, ")"))
			return NULL;
		at = text_skip_spaces(at);
	}
	if (!ftrace_take(&at, "[") || !take_cpu(&at, event) ||
	    !ftrace_take(&at, "]"))
		return NULL;
	if (!take_stamp(&at, event)) {
		at = strchrnul(text_skip_spaces(at), ' ');
		if (!take_stamp(&at, event))
			return NULL;
	}
	event->task.tid = tid;
	event->pid = pid;
	return text_skip_spaces(at);
}

/* A name may hold anything, so each dash is tried as the one before the tid. */
static bool parse_event(char *line, struct ftrace_event *event)
{
	for (char *dash = line; (dash = strchr(dash, '-')); dash++) {
		char *name = parse_columns(dash + 1, event), *colon;

		if (!name)
			continue;
		*dash = '\0';
		if (*line && strcmp(line, "<...>"))
			event->task.name = line;
		colon = strchr(name, ':');
		if (colon) {
			*colon = '\0';
			ftrace_parse_fields(name, text_skip_spaces(colon + 1),
					    event);
		}
		return true;
	}
	return false;
}

/* "CPU:1 [LOST 20 EVENTS]", or from trace-cmd "CPU:1 [20 EVENTS DROPPED]". */
static bool parse_loss(char *at, struct ftrace_event *event)
{
	if (!ftrace_take(&at, "CPU:") || !take_cpu(&at, event) ||
	    !ftrace_take(&at, " [") || !strstr(at, "EVENTS"))
		return false;
	ftrace_take(&at, "LOST ");
	ftrace_take_number(&at, UINT32_MAX, &event->number);
	event->kind = FTRACE_LOST;
	return true;
}

static bool parse_cpu_start(char *at, struct ftrace_event *event)
{
	if (!ftrace_take(&at, "##### CPU ") || !take_cpu(&at, event))
		return false;
	event->kind = FTRACE_CPU_STARTS;
	return true;
}

/* Like "local global counter uptime perf [mono] mono_raw boot". */
static bool parse_clocks(char *line, struct ftrace_event *event)
{
	char *open = strchr(line, '['),
	     *close = open ? strchr(open, ']') : NULL;

	if (!close ||
	    !(ftrace_take(&line, "local ") || ftrace_take(&line, "[local] ")))
		return false;
	*close = '\0';
	event->name = open + 1;
	return true;
}

static bool is_comment(char *line)
{
	/* The arrow starts a frame of a stack; the rest are trace-cmd's. */
	return !*line || *line == '#' || ftrace_take(&line, "=>") ||
	       ftrace_take(&line, "cpus=") || ftrace_take(&line, "version =") ||
	       (ftrace_take(&line, "CPU ") && strstr(line, " is empty"));
}

enum ftrace_line ftrace_parse_line(char *line, struct ftrace_event *event)
{
	/* Names are padded, so that one with a # in front is not at the start. */
	bool is_heading = *line == '#';

	*event = (struct ftrace_event){};
	line = text_trim(line);
	if (is_heading ? parse_cpu_start(line, event) :
			 parse_event(line, event) || parse_loss(line, event))
		return FTRACE_LINE_EVENT;
	if (parse_clocks(line, event))
		return FTRACE_LINE_CLOCK;
	return is_comment(line) ? FTRACE_LINE_COMMENT : FTRACE_LINE_UNKNOWN;
}
