// SPDX-License-Identifier: LGPL-2.1-or-later
/* pprof's profile.proto. Each label is a location, and a function too. */
#include "hotspots.h"
#include "protobuf.h"

#define MARK "Written by perfctr for pprof"

/* The numbers of the fields, message by message. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_COMMENT = 13
};
enum {
	VALUE_TYPE = 1,
	VALUE_UNIT
};
enum {
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUE,
	SAMPLE_LABEL
};
enum {
	LABEL_KEY = 1,
	LABEL_TEXT
};
enum {
	MAPPING_ID = 1,
	MAPPING_FILE = 5,
	MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS,
	MAPPING_HAS_FILES,
	MAPPING_HAS_LINES
};
enum {
	LOCATION_ID = 1,
	LOCATION_MAPPING,
	LOCATION_LINE = 4
};
enum {
	LINE_FUNCTION = 1,
	LINE_NUMBER
};
enum {
	FUNCTION_ID = 1,
	FUNCTION_NAME,
	FUNCTION_SYSTEM_NAME,
	FUNCTION_FILE
};

struct writer {
	struct protobuf buffer;
	FILE *out;
	uint64_t nr_strings, thread_key;
	struct pair_table
		mappings; /* the labels that stand for them, by module */
};

static bool is_profile(const char *path)
{
	return protobuf_file_has(path, MARK);
}

const struct output_kind pprof_kind = { .name = "a profile for pprof",
					.matches = is_profile,
					.private = true };

/* Not within a message. Returns its index. */
static uint64_t add_string(struct writer *writer, const char *text)
{
	protobuf_string(&writer->buffer, PROFILE_STRING, text);
	return writer->nr_strings++;
}

static void add_value_type(struct writer *writer, const char *type,
			   const char *unit)
{
	uint64_t first = add_string(writer, type);
	uint64_t second = add_string(writer, unit);
	size_t start = protobuf_open(&writer->buffer, PROFILE_SAMPLE_TYPE);

	protobuf_number(&writer->buffer, VALUE_TYPE, first);
	protobuf_number(&writer->buffer, VALUE_UNIT, second);
	protobuf_close(&writer->buffer, start);
}

/* It says that the names are there, so that pprof does not look for the file. */
static uint64_t add_mapping(struct writer *writer, struct label *label)
{
	const struct label *first =
		pair_table_get(&writer->mappings, (uintptr_t)label->module, 0);
	struct protobuf *buffer = &writer->buffer;
	uint64_t file;
	size_t start;

	if (first)
		return first->number;
	pair_table_put(&writer->mappings, (uintptr_t)label->module, 0, label);
	file = add_string(writer, label->module->path);
	add_string(writer, label->module->build_id);
	start = protobuf_open(buffer, PROFILE_MAPPING);
	protobuf_number(buffer, MAPPING_ID, label->number);
	protobuf_number(buffer, MAPPING_FILE, file);
	protobuf_number(buffer, MAPPING_BUILD_ID, file + 1);
	for (int field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_LINES;
	     field++)
		protobuf_number(buffer, field, true);
	protobuf_close(buffer, start);
	return label->number;
}

static void add_location(struct writer *writer, struct label *label)
{
	uint64_t mapping = add_mapping(writer, label);
	uint64_t name = add_string(writer, label->brief);
	struct protobuf *buffer = &writer->buffer;
	size_t start, line;

	add_string(writer, label->name);
	add_string(writer, label->file ?: "");
	start = protobuf_open(buffer, PROFILE_FUNCTION);
	protobuf_number(buffer, FUNCTION_ID, label->number);
	protobuf_number(buffer, FUNCTION_NAME, name);
	protobuf_number(buffer, FUNCTION_SYSTEM_NAME, name + 1);
	protobuf_number(buffer, FUNCTION_FILE, name + 2);
	protobuf_close(buffer, start);
	start = protobuf_open(buffer, PROFILE_LOCATION);
	protobuf_number(buffer, LOCATION_ID, label->number);
	protobuf_number(buffer, LOCATION_MAPPING, mapping);
	line = protobuf_open(buffer, LOCATION_LINE);
	protobuf_number(buffer, LINE_FUNCTION, label->number);
	protobuf_number(buffer, LINE_NUMBER, label->line);
	protobuf_close(buffer, line);
	protobuf_close(buffer, start);
}

static void add_sample(struct writer *writer, const struct call_node *end,
		       uint64_t thread_name)
{
	struct protobuf *buffer = &writer->buffer;
	size_t start = protobuf_open(buffer, PROFILE_SAMPLE);
	size_t inner = protobuf_open(buffer, SAMPLE_LOCATIONS);

	for (const struct call_node *at = end; at->parent->parent;
	     at = at->parent)
		protobuf_varint(buffer, ((struct label *)at->label)->number);
	protobuf_close(buffer, inner);
	protobuf_number(buffer, SAMPLE_VALUE, end->amounts[SAMPLES].self);
	protobuf_number(buffer, SAMPLE_VALUE, end->amounts[EVENTS].self);
	inner = protobuf_open(buffer, SAMPLE_LABEL);
	protobuf_number(buffer, LABEL_KEY, writer->thread_key);
	protobuf_number(buffer, LABEL_TEXT, thread_name);
	protobuf_close(buffer, inner);
	protobuf_close(buffer, start);
	protobuf_flush(buffer, writer->out);
}

void print_pprof(const struct view *view, FILE *out)
{
	const struct hotspots *hotspots = view->hotspots;
	const struct event_tree *tree = *view->first;
	struct coverage coverage = hotspots_coverage(hotspots, tree);
	struct writer writer = { .out = out };

	add_string(&writer, "");
	protobuf_number(&writer.buffer, PROFILE_COMMENT,
			add_string(&writer, MARK));
	protobuf_number(&writer.buffer, PROFILE_COMMENT,
			add_string(&writer, coverage_describe(&coverage).text));
	add_value_type(&writer, "samples", "count");
	add_value_type(&writer, tree->event.name,
		       counts_time(tree) ? "nanoseconds" : "count");
	writer.thread_key = add_string(&writer, "thread");
	for (unsigned int i = 0; i < hotspots->nr_labels; i++)
		if (hotspots->all_labels[i]->module)
			add_location(&writer, hotspots->all_labels[i]);
	call_node_for_each_child(thread, tree->root) {
		uint64_t name =
			add_string(&writer, label_frame_name(thread->label));

		call_node_for_each_below(node, thread)
			if (node->amounts[SAMPLES].self)
				add_sample(&writer, node, name);
	}
	protobuf_flush(&writer.buffer, out);
	pair_table_free(&writer.mappings, NULL);
	free(writer.buffer.bytes);
}
