// SPDX-License-Identifier: LGPL-2.1-or-later
/* What lasts through a whole trace: names, tracks and the tree. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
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
		decoder->error = -ENOMEM;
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
		decoder->error = -ENOMEM;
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
	decoder->error = -ENOMEM;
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
		name->is_wait = !strcmp(domain, TRACE_OPENMP_DOMAIN) &&
				!strcmp(text, TRACE_OPENMP_WAIT);
		decoder->nr_names++;
		*decoder->last_name = name;
		decoder->last_name = &name->next;
	}
	return name;
}

struct trace_track *trace_add_track(struct decoder *decoder,
				    const struct trace_track *like)
{
	struct trace_track *track = NULL;

	/* A summary must not grow with the number of threads that have been. */
	if (decoder->options.visit || decoder->options.per_thread)
		track = trace_allocate(decoder, sizeof(*track));
	if (!track)
		return &decoder->any_track;
	*track = *like;
	track->name = trace_string(decoder, like->name);
	track->index = decoder->nr_tracks++;
	track->root = decoder->options.per_thread ?
			      call_tree_child(&decoder->tree, NULL, track) :
			      decoder->trace.root;
	if (!track->root) {
		decoder->error = -ENOMEM;
		track->root = decoder->trace.root;
	}
	*decoder->last_track = track;
	decoder->last_track = &track->next;
	return track;
}

struct trace_node *trace_node_in(struct decoder *decoder,
				 struct call_node *parent,
				 struct trace_name *name, enum trace_kind kind)
{
	struct call_node *node =
		call_tree_child(&decoder->tree, parent, &name->labels[kind]);

	name->labels[kind] = (struct trace_label){ name, kind };
	if (!node)
		decoder->error = -ENOMEM;
	for (; node && !trace_node_of(node)->is_used && parent->parent;
	     parent = parent->parent)
		trace_node_of(node)->is_recursive |= parent->label ==
						     node->label;
	return trace_node_of(node);
}

void trace_statistic_add(struct trace_statistic *statistic, double value)
{
	statistic->count++;
	if (isnan(value))
		return;
	if (!statistic->nr_numbers || value < statistic->least)
		statistic->least = value;
	if (!statistic->nr_numbers || value > statistic->most)
		statistic->most = value;
	statistic->nr_numbers++;
	statistic->sum += value;
}

struct trace *trace_new(const struct trace_options *options)
{
	struct decoder *decoder = calloc(1, sizeof(*decoder));

	if (!decoder)
		return NULL;
	decoder->options = *options;
	decoder->trace.first_ns = UINT64_MAX;
	decoder->trace.coverage.left_out = decoder->account.run.left_running;
	decoder->last_name = &decoder->trace.names;
	decoder->last_track = &decoder->trace.tracks;
	decoder->tree.node_size = sizeof(struct trace_node);
	decoder->tree.nr_amounts = TRACE_MAX_AMOUNTS;
	decoder->trace.root = call_tree_child(&decoder->tree, NULL, NULL);
	decoder->source =
		(struct trace_source){ .host = "", .rank = ORIGIN_NO_RANK };
	decoder->any_track.root = decoder->trace.root;
	decoder->unknown_site.name = trace_name_of(decoder, "?", "?");
	decoder->unknown_site.file = "";
	if (decoder->trace.root && !decoder->error)
		return &decoder->trace;
	trace_free(&decoder->trace);
	return NULL;
}

static void warn_of(struct decoder *decoder, uint64_t count, const char *what)
{
	if (count)
		trace_warn(decoder, "%s: %" PRIu64, what, count);
}

/* With no plain begin or end, it is that of long ones. */
static void average_region_cost(struct decoder *decoder)
{
	uint64_t *counts = decoder->nr_readings;
	double all = 0;

	for (int form = 0; form < TRACE_NR_FORMS; form++)
		all += counts[form];
	if (!all)
		all = counts[TRACE_FORM_LONG] = 1;
	for (int form = 0; form < TRACE_NR_FORMS; form++)
		for (unsigned int i = 0; i <= decoder->trace.nr_events; i++)
			decoder->trace.region_cost[i] +=
				decoder->region_costs[form][i] *
				(counts[form] / all);
}

int trace_finish(struct trace *trace)
{
	struct decoder *decoder = decoder_of(trace);

	trace_close_threads(decoder);
	trace_close_links(decoder);
	if (trace->first_ns > trace->last_ns)
		trace->first_ns = trace->last_ns;
	if (decoder->error)
		return decoder->error;
	average_region_cost(decoder);
	trace_close_account(decoder);
	if (!decoder->order)
		trace_warn(
			decoder,
			"no region was recorded; if domains were named, check their spelling");
	warn_of(decoder, decoder->open_tasks,
		"regions that never ended, marked as open");
	warn_of(decoder, decoder->dropped_spans,
		"overlapped regions left out because too many were open");
	warn_of(decoder, decoder->dropped_relations,
		"relations left out because no recent region had their id");
	warn_of(decoder, decoder->dropped_arguments,
		"arguments left out because their region had too many");
	warn_of(decoder, decoder->unsplit_tasks,
		"regions whose time is not split, since their thread's switches are not all known");
	trace->is_incomplete |= decoder->dropped_spans ||
				decoder->dropped_arguments ||
				decoder->unsplit_tasks;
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

void trace_free(struct trace *trace)
{
	struct decoder *decoder = decoder_of(trace);

	/* Or the visitor would be shown what is still open. */
	decoder->error = -ECANCELED;
	trace_close_threads(decoder);
	trace_close_links(decoder);
	trace_free_processes(decoder);
	trace_free_modules(decoder);
	while (trace->tracks) {
		struct trace_track *track = trace->tracks;

		trace->tracks = track->next;
		free(track);
	}
	ranks_free(&trace->ranks);
	pair_table_free(&decoder->shown_ids, NULL);
	pair_table_free(&decoder->taken_ids, NULL);
	call_tree_free(&decoder->tree, free_node);
	tdestroy(decoder->names, free_name);
	tdestroy(decoder->strings, free);
	free(decoder);
}
