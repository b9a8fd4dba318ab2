/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the tool needs of json-c, to read its own results back. */
#ifndef TOOL_PLUGINS_DOCUMENTS_H
#define TOOL_PLUGINS_DOCUMENTS_H

#include <stddef.h>

struct json_object;

/* Each takes NULL, or a value of another type, for one that has nothing. */
struct documents_calls {
	/* Stores where the first document ends, or where it goes wrong and why. */
	struct json_object *(*parse)(const char *text, size_t size, size_t *end,
				     const char **why);
	void (*release)(struct json_object *document);
	struct json_object *(*member)(struct json_object *object,
				      const char *key);
	size_t (*length)(struct json_object *array);
	struct json_object *(*element)(struct json_object *array, size_t index);
	/* Of a string or a number. */
	const char *(*text)(struct json_object *value);
};

#endif
