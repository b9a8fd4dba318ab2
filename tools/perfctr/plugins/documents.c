// SPDX-License-Identifier: LGPL-2.1-or-later
#include "documents.h"

#include <json-c/json.h>

#include "plugin.h"

static struct json_object *parse(const char *text, size_t size, size_t *end,
				 const char **why)
{
	struct json_tokener *tokener = json_tokener_new();
	struct json_object *document;
	enum json_tokener_error error;

	*why = "out of memory";
	*end = 0;
	if (!tokener)
		return NULL;
	document = json_tokener_parse_ex(tokener, text, size);
	error = json_tokener_get_error(tokener);
	*why = error == json_tokener_continue ? "it is cut short" :
						json_tokener_error_desc(error);
	*end = json_tokener_get_parse_end(tokener);
	json_tokener_free(tokener);
	return document;
}

static void release(struct json_object *document)
{
	json_object_put(document);
}

static struct json_object *member(struct json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

static size_t length(struct json_object *array)
{
	return json_object_is_type(array, json_type_array) ?
		       json_object_array_length(array) :
		       0;
}

static struct json_object *element(struct json_object *array, size_t index)
{
	return index < length(array) ? json_object_array_get_idx(array, index) :
				       NULL;
}

static const char *text(struct json_object *value)
{
	if (json_object_is_type(value, json_type_array) ||
	    json_object_is_type(value, json_type_object))
		return NULL;
	return json_object_get_string(value);
}

TOOL_PLUGIN(struct documents_calls) = { parse,	release, member,
					length, element, text };
