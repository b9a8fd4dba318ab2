// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads an array one object at a time, so that each is known by its line. */
#include "json.h"

#include <json-c/json.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "lib/util/error.h"
#include "lib/util/text.h"

#define MAX_FILE_MB 64
/* json-c's tree of an entry can be 300 times as large. */
#define MAX_ENTRY_KB 128

struct reader {
	struct json_entry entry;
	struct json_tokener *tokener;
	const char *next, *end;
};

static const char *get(const struct json_entry *entry, const char *key)
{
	return json_object_get_string(
		json_object_object_get(entry->object, key));
}

/* Moves on by @count bytes and any spaces, and returns what is there. */
static char advance(struct reader *reader, size_t count)
{
	const char *to = text_skip_spaces(reader->next + count);

	while ((reader->next = memchr(reader->next, '\n', to - reader->next))) {
		reader->entry.line++;
		reader->next++;
	}
	reader->next = to;
	return *to;
}

static int fail_here(const struct reader *reader, const char *what)
{
	return error_explain(
		EINVAL,
		"%s:%u: %s; definitions are a JSON array of objects, as in perf's pmu-events",
		reader->entry.path, reader->entry.line, what);
}

static int read_entry(struct reader *reader, json_visit_fn *visit, void *data)
{
	struct json_tokener *tokener = reader->tokener;
	int error = 0;

	if (*reader->next != '{')
		return fail_here(reader, "'{' expected");
	json_tokener_reset(tokener);
	/* With the final zero, by which it knows that no more will come. */
	reader->entry.object = json_tokener_parse_ex(
		tokener, reader->next,
		MIN(reader->end + 1 - reader->next, MAX_ENTRY_KB << 10));
	if (json_tokener_get_error(tokener) == json_tokener_continue &&
	    reader->end - reader->next >= MAX_ENTRY_KB << 10)
		return error_explain(
			EFBIG,
			"%s:%u: the entry is longer than %d KiB, the limit; shorten it, or close its quotes and braces",
			reader->entry.path, reader->entry.line, MAX_ENTRY_KB);
	if (reader->entry.object)
		error = visit(&reader->entry, data);
	json_object_put(reader->entry.object);
	if (reader->next + json_tokener_get_parse_end(tokener) > reader->end)
		advance(reader, reader->end - reader->next);
	else
		advance(reader, json_tokener_get_parse_end(tokener));
	if (reader->entry.object)
		return error;
	return fail_here(reader, json_tokener_error_desc(
					 json_tokener_get_error(tokener)));
}

static int read_array(struct reader *reader, json_visit_fn *visit, void *data)
{
	size_t mark = text_skip_mark(reader->next) - reader->next;

	if (advance(reader, mark) != '[')
		return fail_here(reader, "'[' expected");
	for (advance(reader, 1); *reader->next != ']';) {
		int error = read_entry(reader, visit, data);

		if (error)
			return error;
		if (*reader->next == ',')
			advance(reader, 1);
		else if (*reader->next != ']')
			return fail_here(reader, "',' or ']' expected");
	}
	advance(reader, 1);
	return reader->next == reader->end ?
		       0 :
		       fail_here(reader, "text follows the array");
}

/* A pipe has no size, so it gets all the room, of which little is touched. */
static int read_text(const char *path, char **text, size_t *size)
{
	const size_t limit = MAX_FILE_MB << 20;
	FILE *file = fopen(path, "re");
	struct stat status;
	size_t room = limit;
	int error = 0;

	if (!file)
		return error_explain(errno, "cannot read %s: %m", path);
	if (!fstat(fileno(file), &status) && S_ISREG(status.st_mode))
		room = status.st_size;
	*size = room;
	if (room <= limit) {
		*text = malloc(room + 2);
		*size = *text ? fread(*text, 1, room + 1, file) : 0;
	}
	if (*size > limit)
		error = error_explain(
			EFBIG, "%s is larger than %d MiB, the limit; split it",
			path, MAX_FILE_MB);
	else if (!*text || ferror(file))
		error = error_explain(errno, "cannot read %s: %m", path);
	else
		(*text)[*size] = '\0';
	fclose(file);
	return error;
}

static int json_read(const char *path, json_visit_fn *visit, void *data)
{
	struct reader reader = { .entry = { path, 1, get, NULL } };
	char *text = NULL;
	size_t size = 0;
	int error = read_text(path, &text, &size);

	if (error)
		goto out;
	reader.next = text;
	reader.end = text + size;
	reader.tokener = json_tokener_new();
	if (!reader.tokener) {
		error = error_explain(ENOMEM, "cannot read %s: %m", path);
		goto out;
	}
	error = read_array(&reader, visit, data);
	json_tokener_free(reader.tokener);
out:
	free(text);
	return error;
}

const struct json_calls perfctr_json_calls = { .read = json_read };
