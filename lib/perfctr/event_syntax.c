// SPDX-License-Identifier: LGPL-2.1-or-later
#include "event_syntax.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/util/text.h"

/* A metric may add ":uk". */
#define MAX_NAME_LENGTH (EVENT_NAME_SIZE - 5)

int event_fail(const char *name, int error, const char *format, ...)
{
	va_list arguments;
	char cause[512];

	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	return error_explain(error, "cannot count %s: %s", name, cause);
}

int event_fail_modifier(const char *name, const char *modifier)
{
	return event_fail(
		name, EINVAL,
		"':%s' is not a modifier here; use u (user), k (kernel) or h (hypervisor)",
		modifier);
}

int event_fail_terms(const char *name)
{
	return event_fail(
		name, EINVAL,
		"this event takes only the terms name, period and freq; give others to a PMU, as in cpu/event=N,umask=N/");
}

/* Not strcspn(), which may build a table at each call. */
static size_t count_plain(const char *text)
{
	const char *end = text;

	while ((*end >= 'A' && *end <= 'z') || (*end >= '0' && *end <= '9') ||
	       *end == '-')
		end++;
	return end - text;
}

/* A comma between quotes, slashes or a group's braces separates nothing. */
static char *cut_at_comma(char **list)
{
	bool in_quotes = false, in_terms = false, in_group = false;
	char *start = *list, *end;

	while (*start == ',' || text_is_space(*start))
		start++;
	for (end = start + count_plain(start); *end; end++) {
		if (*end == '\'')
			in_quotes = !in_quotes;
		else if (in_quotes)
			continue;
		else if (*end == '/')
			in_terms = !in_terms;
		else if (*end == '{' || *end == '}')
			in_group = *end == '{';
		else if (*end == ',' && !in_terms && !in_group)
			break;
	}
	*list = *end ? end + 1 : end;
	*end = '\0';
	return *start ? start : NULL;
}

/* Braces that are wrong stay in the name, for event_parse_name() to refuse. */
char *event_next_name(struct event_cursor *cursor)
{
	char *name = cursor->members ? cut_at_comma(&cursor->members) : NULL;
	char *end;

	cursor->follows_member = name;
	if (name)
		return text_trim(name);
	cursor->members = NULL;
	name = cut_at_comma(&cursor->rest);
	if (!name || *name != '{' || !(end = strchr(name, '}')))
		return name ? text_trim(name) : NULL;
	*end++ = '\0';
	cursor->members = name + 1;
	cursor->group_modes = text_trim(end);
	return text_trim(cut_at_comma(&cursor->members) ?: end - 1);
}

char *event_next_term(char **list, char **value)
{
	*value = cut_at_comma(list);
	return strsep(value, "=");
}

int event_parse_number(const char *name, const char *term, const char *text,
		       uint64_t *number)
{
	bool is_hex = text[0] == '0' && text_lower(text[1]) == 'x';
	char *end;

	errno = 0;
	*number = strtoull(text, &end, is_hex ? 16 : 10);
	if (isdigit((unsigned char)*text) && !*end && !errno)
		return 0;
	return event_fail(
		name, EINVAL,
		"'%s' takes a decimal number, or hex after 0x, not '%s'", term,
		text);
}

/* A space inside a word stays, so that "r1 2" does not become r12. */
static int remove_spaces(const char *text, char *name)
{
	char *end = name;

	while (*text) {
		char letter = *text++;

		if (text_is_space(letter)) {
			if (end == name || !isalnum((unsigned char)end[-1]) ||
			    !isalnum((unsigned char)*text))
				continue;
			letter = ' ';
		}
		if (end == name + MAX_NAME_LENGTH)
			return error_explain(
				EINVAL,
				"the event name '%.20s...' is too long; the limit is %d characters",
				name, MAX_NAME_LENGTH);
		*end++ = letter;
	}
	*end = '\0';
	if (end == name)
		return error_explain(
			EINVAL,
			"an event name is empty; 'perfctr list' shows the names");
	return 0;
}

/* Moves endings like ":uk", ":u:k" and "/u" to the flags. */
static int take_modes(struct parsed_event *parsed)
{
	for (;;) {
		char *start = parsed->pieces, *letters = strchr(start, '\0');

		while (letters > start && strchr("ukhUKH ", letters[-1]))
			letters--;
		if (letters <= start + 1 || !strchr(":/", letters[-1]))
			return 0;
		/* Beside other capitals it cannot be perf's letter. */
		if (strchr(letters, 'H') && !strpbrk(letters, "UK"))
			return event_fail(
				parsed->name, EINVAL,
				"perf's :H, for the host, is always in force; leave it out, or use :h for the hypervisor");
		if (strpbrk(letters, "uU"))
			parsed->flags |= PERFCTR_EVENT_USER;
		if (strpbrk(letters, "kK"))
			parsed->flags |= PERFCTR_EVENT_KERNEL;
		if (strpbrk(letters, "hH"))
			parsed->flags |= PERFCTR_EVENT_HYPERVISOR;
		*letters = '\0';
		if (letters[-1] == '/')
			return 0;
		letters[-1] = '\0';
	}
}

static int take_label(struct parsed_event *parsed, char *value)
{
	size_t length = strlen(value);

	if (length > 1 && value[0] == '\'' && value[length - 1] == '\'') {
		value[length - 1] = '\0';
		value++;
	}
	if (!*value)
		return event_fail(parsed->name, EINVAL,
				  "'name' is empty; write name=WORD");
	strcpy(parsed->given_label, value);
	parsed->label = parsed->given_label;
	return 0;
}

static int take_period(struct parsed_event *parsed, const char *term,
		       const char *value)
{
	parsed->flags &= ~PERFCTR_EVENT_FREQUENCY;
	if (event_parse_number(parsed->name, term, value, &parsed->period))
		return -EINVAL;
	if (parsed->period && text_equal(term, "freq"))
		parsed->flags |= PERFCTR_EVENT_FREQUENCY;
	return 0;
}

/* Takes the terms that any event may have, and leaves the others for its PMU. */
static int take_terms(struct parsed_event *parsed)
{
	char copy[EVENT_NAME_SIZE], *list = strcpy(copy, parsed->terms);
	char *others = parsed->terms, *term, *value;
	int error = 0;

	*others = '\0';
	while (!error && (term = event_next_term(&list, &value))) {
		if (text_equal(term, "name"))
			error = take_label(parsed, value ?: "");
		else if (text_equal(term, "period") || text_equal(term, "freq"))
			error = take_period(parsed, term, value ?: "");
		else
			others += sprintf(others, "%s%s%s%s",
					  others > parsed->terms ? "," : "",
					  term, value ? "=" : "", value ?: "");
	}
	return error;
}

int event_parse_name(const char *text, struct parsed_event *parsed)
{
	size_t length = count_plain(text);
	char *first, *last;
	int error;

	parsed->base = parsed->label = parsed->name;
	parsed->terms = NULL;
	parsed->period = 0;
	parsed->flags = 0;
	/* Most names are one word, and opening a set should be cheap. */
	if (length && length <= MAX_NAME_LENGTH && !text[length]) {
		memcpy(parsed->name, text, length + 1);
		return 0;
	}
	error = remove_spaces(text, parsed->name);
	if (error)
		return error;
	parsed->base = strcpy(parsed->pieces, parsed->name);
	if (strpbrk(parsed->name, "{}"))
		return event_fail(
			parsed->name, EINVAL,
			"a group is one pair of braces in a list, as in {cycles,instructions}:u");
	error = take_modes(parsed);
	first = strchr(parsed->base, '/');
	if (error || !first)
		return error;
	last = strrchr(first, '/');
	if (last == first)
		return event_fail(
			parsed->name, EINVAL,
			"a slash is missing; write pmu/term=value,.../");
	if (last[1])
		return event_fail_modifier(parsed->name,
					   last + 1 + (last[1] == ':'));
	*first = *last = '\0';
	parsed->terms = first + 1;
	return take_terms(parsed);
}

int event_parse_member(const struct event_cursor *cursor, const char *text,
		       struct parsed_event *parsed)
{
	char whole[2 * EVENT_NAME_SIZE];
	int error;

	if (cursor->members && *cursor->group_modes && *text && *text != '{') {
		if (*cursor->group_modes != ':')
			return event_fail(
				text, EINVAL,
				"'%.20s' follows its group; put a comma before an event, or a colon before modes",
				cursor->group_modes);
		snprintf(whole, sizeof(whole), "%s%s", text,
			 cursor->group_modes);
		text = whole;
	}
	error = event_parse_name(text, parsed);
	if (cursor->follows_member)
		parsed->flags |= PERFCTR_EVENT_GROUPED;
	return error;
}

struct perfctr_set_event event_settings(const struct parsed_event *parsed)
{
	return (struct perfctr_set_event){
		.flags = parsed->flags |
			 (parsed->flags & EVENT_MODES ? 0 : PERFCTR_EVENT_USER),
		.period = parsed->period,
	};
}

void event_drop_unused_period(struct perfctr_set_event *event,
			      const struct perfctr_set_options *options)
{
	if (options && !options->periods &&
	    (options->overflow || options->ring_kb))
		return;
	event->period = 0;
	event->flags &= ~PERFCTR_EVENT_FREQUENCY;
}
