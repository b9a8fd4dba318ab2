/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The grammar of events, for libperfctr and libperfctr-profile alike. It takes a
 * name apart, and knows nothing of what the pieces mean on this machine.
 *
 *	list	= [ item ] { "," [ item ] }
 *	item	= event | "{" event { "," [ event ] } "}" { ":" modes }
 *	event	= base [ "/" [ term { "," term } ] "/" [ modes ] ] { ":" modes }
 *	term	= word [ "=" value ]
 *	modes	= { "u" | "k" | "h" }
 */
#ifndef PERFCTR_EVENT_SYNTAX_H
#define PERFCTR_EVENT_SYNTAX_H

#include <stdbool.h>

#include "lib/util/error.h"

#define EVENT_NAME_SIZE 512
#define EVENT_MODES \
	(PERFCTR_EVENT_USER | PERFCTR_EVENT_KERNEL | PERFCTR_EVENT_HYPERVISOR)

/* The pointers lead into the structure itself. */
struct parsed_event {
	char name[EVENT_NAME_SIZE]; /* all of it, without the spaces */
	char *base; /* an event with its unit masks, or a PMU */
	char *terms; /* but for name, period and freq; NULL without slashes */
	char *label; /* the value of name=, or else the name */
	uint64_t period;
	uint32_t flags; /* the modes that it names, freq=, and its group */
	char pieces[EVENT_NAME_SIZE], given_label[EVENT_NAME_SIZE];
};

/* Start with @rest alone. The list is cut up in place. */
struct event_cursor {
	char *rest;
	/* In a group: the members that are left, and what follows its brace. */
	char *members;
	const char *group_modes;
	bool follows_member;
};

/* Returns the text of the next event, or NULL at the end. */
char *event_next_name(struct event_cursor *cursor);

/* event_parse_name() for that text, with what its group adds. */
int event_parse_member(const struct event_cursor *cursor, const char *text,
		       struct parsed_event *parsed);

/* Cuts the next term off a list. *@value is NULL if the term has none. */
char *event_next_term(char **list, char **value);

/* Takes a decimal number, or a hexadecimal one after 0x. */
int event_parse_number(const char *name, const char *term, const char *text,
		       uint64_t *number);

int event_parse_name(const char *text, struct parsed_event *parsed);

/* The settings that the grammar decides, with no type or config yet. */
struct perfctr_set_event event_settings(const struct parsed_event *parsed);

/* As in perf stat, a name's period means nothing to a set that only counts. */
void event_drop_unused_period(struct perfctr_set_event *event,
			      const struct perfctr_set_options *options);

/* Fails with "cannot count NAME: " and the rest. */
int event_fail(const char *name, int error, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* For an event that is known, but has other modifiers or terms than ours. */
int event_fail_modifier(const char *name, const char *modifier);
int event_fail_terms(const char *name);

#endif
