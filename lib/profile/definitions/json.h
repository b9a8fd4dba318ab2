/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What json.c, a plug-in, offers. */
#ifndef PROFILE_DEFINITIONS_JSON_H
#define PROFILE_DEFINITIONS_JSON_H

#include "../plugins/plugin.h"

/* One object of a file's array. */
struct json_entry {
	const char *path;
	unsigned int line;
	/* A string or a number as text, or NULL if the key is missing. */
	const char *(*get)(const struct json_entry *entry, const char *key);
	void *object;
};

typedef int json_visit_fn(const struct json_entry *entry, void *data);

struct json_calls {
	/* Stops at the first result of @visit that is not 0, and returns it. */
	int (*read)(const char *path, json_visit_fn *visit, void *data);
};

extern PLUGIN_EXPORT const struct json_calls perfctr_json_calls;

#endif
