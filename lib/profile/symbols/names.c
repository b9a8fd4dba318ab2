// SPDX-License-Identifier: LGPL-2.1-or-later
/* C++'s and Rust's names, in full and in brief. */
#include <demangle.h>
#include <stdlib.h>
#include <string.h>

#include "symbols.h"

/* A longer name loses its template arguments too. */
#define BRIEF_LENGTH 64

static bool opens_arguments(const char *name, const char *at)
{
	const char *word = at;

	if (at == name || strchr(" (<[&*,", at[-1]))
		return at - name > 1 && at[-1] == ' ' && at[-2] == '<';
	while (word > name && word[-1] == '<')
		word--;
	return word - name < 8 || strncmp(word - 8, "operator", 8);
}

/* In place; "..." is never longer than what it stands for. */
static void drop_template_arguments(char *name)
{
	char *copy = strdup(name), *to = name;
	const char *opened = NULL;
	unsigned int depth = 0;

	for (const char *at = copy; copy && *at; at++) {
		if (*at == '<' && (depth || opens_arguments(copy, at))) {
			opened = depth++ ? opened : at;
		} else if (!depth) {
			*to++ = *at;
		} else if (*at == '>' && at[-1] != '-' && !--depth) {
			to = at - opened > 4 ?
				     stpcpy(to, "<...>") :
				     mempcpy(to, opened, at + 1 - opened);
		}
	}
	if (copy)
		strcpy(to, depth ? opened : "");
	free(copy);
}

/* Without a prefix, a C function named f would become "float". */
static char *demangle(const char *name, int options)
{
	char *readable = NULL;

	if (!strncmp(name, "_Z", 2) || !strncmp(name, "_R", 2))
		readable =
			cplus_demangle(name, DMGL_AUTO | DMGL_ANSI | options);
	return readable ?: strdup(name);
}

struct readable_name *name_make_readable(const char *symbol, const char *suffix)
{
	/* A JIT compiler's names have spaces, and no versions. */
	char *name = strndup(symbol, strchr(symbol, ' ') ?
					     strlen(symbol) :
					     strcspn(symbol, "@"));
	char *full = name ? demangle(name, DMGL_PARAMS) : NULL;
	char *brief = name ? demangle(name, 0) : NULL, *end;
	struct readable_name *readable = NULL;

	if (full && brief)
		readable = malloc(sizeof(*readable) + strlen(full) +
				  strlen(brief) + 2 * (strlen(suffix) + 1));
	if (readable) {
		if (strlen(brief) > BRIEF_LENGTH && strcmp(brief, name))
			drop_template_arguments(brief);
		end = stpcpy(stpcpy(readable->full, full), suffix) + 1;
		readable->brief = end;
		stpcpy(stpcpy(end, brief), suffix);
	}
	free(name);
	free(full);
	free(brief);
	return readable;
}
