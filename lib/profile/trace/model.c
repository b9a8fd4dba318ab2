// SPDX-License-Identifier: LGPL-2.1-or-later
/* What lasts through a whole trace: names, lanes and the tree. */
#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "decode.h"

void trace_warn(struct decoder *decoder, const char *format, ...)
{
	char message[1024];
	va_list arguments;

	if (!decoder->options.warn)
		return;
	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	decoder->options.warn(message);
}

void *trace_allocate(struct decoder *decoder, size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		decoder->error = ENOMEM;
	return memory;
}

void *trace_grow(struct decoder *decoder, void *array, size_t count,
		 size_t size)
{
	/* The capacity is the next power of two. */
	if (count & (count - 1))
		return array;
	array = reallocarray(array, count * 2 ?: 1, size);
	if (!array)
		decoder->error = ENOMEM;
	return array;
}

void *trace_intern(struct decoder *decoder, void **tree, const void *key,
		   size_t size, int (*compare)(const void *, const void *))
{
	void **found = tfind(key, tree, compare), *copy;

	if (found)
		return *found;
	copy = malloc(size);
	if (copy && tsearch(memcpy(copy, key, size), tree, compare))
		return copy;
	free(copy);
	decoder->error = ENOMEM;
	return NULL;
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(a, b);
}

const char *trace_string(struct decoder *decoder, const char *text)
{
	return trace_intern(decoder, &decoder->strings, text, strlen(text) + 1, compare_strings) ?:
		       "";
}

static int compare_pointers(const void *a, const void *b)
{
	return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static int compare_names(const void *a, const void *b)
{
	const struct trace_name *left = a, *right = b;

	return compare_pointers(left->text, right->text) ?:
		       compare_pointers(left->domain, right->domain);
}

struct trace_name *trace_name_of(struct decoder *decoder, const char *domain,
				 const char *text)
{
	const struct trace_name key = { .domain = trace_string(decoder, domain),
					.text = trace_string(decoder, text),
					.file = "",
					.index = decoder->nr_names };
	struct trace_name *name = trace_intern(decoder, &decoder->names, &key,
					       sizeof(key), compare_names);

	if (name && name->index == decoder->nr_names) {
		decoder->nr_names++;
		*decoder->last_name = name;
		decoder->last_name = &name->next;
	}
	return name;
}

struct trace_lane *trace_add_lane(struct decoder *decoder,
				  const struct trace_lane *like)
{
	struct trace_lane *lane = NULL;

	/* A summary must not grow with the number of threads that have been. */
	if (decoder->options.visit || decoder->options.per_lane)
		lane = trace_allocate(decoder, sizeof(*lane));
	if (!lane)
		return &decoder->any_lane;
	*lane = *like;
	lane->name = trace_string(decoder, like->name);
	lane->index = decoder->nr_lanes++;
	*decoder->last_lane = lane;
	decoder->last_lane = &lane->next;
	return lane;
}

static int compare_nodes(const void *a, const void *b)
{
	const struct trace_node *left = a, *right = b;

	return compare_pointers(left->parent, right->parent)	 ?:
		       compare_pointers(left->name, right->name) ?:
		       (int)left->kind - (int)right->kind;
}

struct trace_node *trace_node_in(struct decoder *decoder,
				 struct trace_node *parent,
				 struct trace_name *name, enum trace_kind kind)
{
	struct trace_node *node = parent->latest_child;

	if (node && node->name == name && node->kind == kind)
		return node;
	/* A new node is told by having its parent for a sibling. */
	node = trace_intern(decoder, &decoder->nodes,
			    &(struct trace_node){ .parent = parent,
						  .name = name,
						  .kind = kind,
						  .next = parent },
			    sizeof(*node), compare_nodes);
	if (node && node->next == parent) {
		node->next = parent->children;
		parent->children = node;
	}
	parent->latest_child = node;
	return node;
}

void trace_statistic_add(struct trace_statistic *statistic, double value)
{
	if (!statistic->count || value < statistic->least)
		statistic->least = value;
	if (!statistic->count || value > statistic->most)
		statistic->most = value;
	statistic->count++;
	statistic->sum += value;
}

struct trace *trace_new(const struct trace_options *options)
{
	struct decoder *decoder = calloc(1, sizeof(*decoder));

	if (!decoder)
		return NULL;
	decoder->options = *options;
	decoder->trace.first_ns = UINT64_MAX;
	decoder->last_name = &decoder->trace.names;
	decoder->last_lane = &decoder->trace.lanes;
	decoder->unknown_site.name = trace_name_of(decoder, "?", "?");
	decoder->unknown_site.file = "";
	if (!decoder->error)
		return &decoder->trace;
	perfctr_trace_free(&decoder->trace);
	return NULL;
}

static void warn_of(struct decoder *decoder, uint64_t count, const char *what)
{
	if (count)
		trace_warn(decoder, "%s: %" PRIu64, what, count);
}

static void finish_node(const void *entry, VISIT when, int depth)
{
	(void)depth;
	if (when == postorder || when == leaf)
		trace_sizes_sort(&(*(struct trace_node *const *)entry)->sizes);
}

int trace_finish(struct trace *trace)
{
	struct decoder *decoder = decoder_of(trace);

	trace_close_threads(decoder);
	trace_close_links(decoder);
	twalk(decoder->nodes, finish_node);
	if (trace->first_ns > trace->last_ns)
		trace->first_ns = trace->last_ns;
	if (decoder->error)
		return decoder->error;
	trace_close_account(decoder);
	if (!decoder->order)
		trace_warn(
			decoder,
			"no task was recorded; if domains were named, check their spelling");
	warn_of(decoder, decoder->open_tasks,
		"tasks that never ended, marked as open");
	warn_of(decoder, decoder->dropped_spans,
		"overlapped tasks left out because too many were open");
	warn_of(decoder, decoder->dropped_relations,
		"relations left out because no recent task had their id");
	warn_of(decoder, decoder->dropped_arguments,
		"arguments left out because their task had too many");
	trace->is_incomplete |= decoder->dropped_spans ||
				decoder->dropped_arguments;
	return 0;
}

static void free_name(void *name)
{
	free(((struct trace_name *)name)->data);
	free(name);
}

static void free_node(void *node)
{
	free(((struct trace_node *)node)->sizes.rows);
	free(node);
}

void perfctr_trace_free(struct trace *trace)
{
	struct decoder *decoder = decoder_of(trace);

	if (!trace)
		return;
	/* Or the visitor would be shown what is still open. */
	decoder->error = ECANCELED;
	trace_free_streams(decoder);
	trace_close_threads(decoder);
	trace_close_links(decoder);
	trace_free_processes(decoder);
	while (trace->lanes) {
		struct trace_lane *lane = trace->lanes;

		trace->lanes = lane->next;
		free(lane);
	}
	tdestroy(decoder->nodes, free_node);
	tdestroy(decoder->names, free_name);
	tdestroy(decoder->strings, free);
	free(decoder);
}
