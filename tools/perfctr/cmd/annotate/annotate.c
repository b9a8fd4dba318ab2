// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr annotate: finds the samples that fell in a function. */
#include "annotate.h"

#include <inttypes.h>

#include "cli/listing.h"
#include "cli/subcommand.h"
#include "inputs.h"
#include "lib/util/suggest.h"

struct session {
	struct hotspots hotspots;
	struct pair_table hits; /* by module, and by offset and event */
	struct annotation annotation;
};

const struct perfctr_frame *
annotation_frame(const char *name, const struct module *module, uint64_t offset)
{
	static struct perfctr_frame unnamed;
	static char text[NAME_MAX + 32];
	const struct perfctr_code *code;
	const struct perfctr_frame *frame;

	if (!module->symbols)
		return NULL;
	frame = perfctr_symbols_frame(module->symbols, offset,
				      PERFCTR_FRAMES_INLINED |
					      PERFCTR_FRAMES_LINES);
	for (; frame && frame->function; frame = frame->caller)
		if (filter_has_function(name, frame->function, frame->brief))
			return frame;
	code = frame ? perfctr_symbols_code(module->symbols, offset) : NULL;
	if (!code)
		return NULL;
	snprintf(text, sizeof(text), UNNAMED_FORMAT, basename(module->path),
		 code->address);
	unnamed.function = unnamed.brief = text;
	return filter_has_name(name, text) ? &unnamed : NULL;
}

static void note_sample(const struct perfctr_sample *sample,
			const struct event_tree *tree, struct call_node *end,
			void *data)
{
	struct session *session = data;
	struct perfctr_place *place = sample->frames[0];
	struct module *module =
		module_of_place(&session->hotspots, place, true);
	uint64_t key = (uintptr_t)module ^ (uint64_t)tree->number << 48;
	struct hit *hit = pair_table_get(&session->hits, key, place->offset);

	(void)end;
	if (!hit) {
		hit = allocated(pair_table_add(&session->hits, key,
					       place->offset, sizeof(*hit)));
		*hit = (struct hit){ module, place->offset, tree, 0, 0 };
	}
	hit->samples++;
	hit->events += sample->period;
}

static int in_order(const void *left, const void *right)
{
	const struct hit *a = *(struct hit *const *)left;
	const struct hit *b = *(struct hit *const *)right;

	if (a->module != b->module)
		return strcmp(a->module->path, b->module->path) ?:
			       a->module < b->module		? -1 :
								  1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

static void choose_hits(struct session *session, const struct event_tree *tree)
{
	struct annotation *annotation = &session->annotation;

	annotation->hits = allocated(
		calloc(session->hits.count + 1, sizeof(struct hit *)));
	for (size_t i = 0; i < session->hits.room; i++) {
		struct hit *hit = session->hits.slots[i].value;

		if (!hit || hit->tree != tree ||
		    !annotation_frame(annotation->name, hit->module,
				      hit->offset))
			continue;
		annotation->hits[annotation->nr_hits++] = hit;
		annotation->events += hit->events;
		annotation->samples += hit->samples;
	}
	qsort(annotation->hits, annotation->nr_hits, sizeof(struct hit *),
	      in_order);
}

static int fail_name(const struct hotspots *hotspots, const char *name)
{
	struct suggestion suggestion = { .typed = name };

	for (unsigned int i = 0; i < hotspots->nr_labels; i++) {
		const struct label *label = hotspots->all_labels[i];

		if (!label->module)
			continue;
		if (filter_has_function(name, label->name, label->brief))
			return fail(
				"%s has no samples of its own; 'perfctr report --callees' shows what it called",
				name);
		suggestion_offer(&suggestion, label->brief);
	}
	if (*suggestion.best)
		return fail("no sample is in '%s'; did you mean '%s'?", name,
			    suggestion.best);
	return fail(
		"no sample is in '%s'; 'perfctr report' lists the functions",
		name);
}

static int show(struct session *session, const struct options *options)
{
	struct annotation *annotation = &session->annotation;
	struct view view = { .hotspots = &session->hotspots,
			     .format = options->format };
	struct listing listing = { .kind = &output_private_text };
	struct result *result;
	int error;

	view.first = hotspots_find_event(view.hotspots, options->events);
	if (!view.first)
		return -ECANCELED;
	view.end = view.first + 1;
	choose_hits(session, *view.first);
	if (!annotation->nr_hits)
		return fail_name(view.hotspots, annotation->name);
	error = listing_open(&listing, options, options->inputs);
	if (error)
		return error;
	result = result_new();
	hotspots_describe(result_top(result), &view, *view.first);
	result_line(
		result_top(result),
		"%" PRIu64
		" of them, or %.2f%%, are in %s. The shares below are of those.",
		annotation->samples,
		percent_of((*view.first)->root, annotation->events),
		annotation->name);
	annotation_add_tables(result, annotation);
	listing_write(&listing, result, NULL);
	hotspots_warn_of_losses(&view);
	return listing_close(&listing) ?:
		       view.hotspots->info.state > PERFCTR_RECORDING_UNFINISHED;
}

static int run_annotate(const struct options *options)
{
	struct session session = {
		.hotspots = { .keys = BY_FUNCTION,
			      .visit = note_sample,
			      .data = &session },
		.annotation = { .name = options->operands[0],
				.full_names = options->full_names },
	};
	char **path = options->inputs;
	struct inputs inputs = {};
	int result;

	if (!session.annotation.name)
		return fail_usage(
			"name a function; 'perfctr report' lists them");
	while (*path)
		path++;
	for (char **word = options->operands + 1; *word; word++)
		*path++ = *word;
	if (!*options->inputs)
		*options->inputs = "perf.data";
	result = filter_parse(&session.hotspots.filter, options);
	if (!result)
		result = inputs_add_all(&inputs, options->inputs);
	for (unsigned int i = 0; !result && i < inputs.count; i++)
		result = hotspots_add(&session.hotspots, inputs.paths[i], 0);
	hotspots_finish(&session.hotspots);
	if (!result)
		result = show(&session, options);
	free(session.annotation.hits);
	pair_table_free(&session.hits, free);
	hotspots_free(&session.hotspots);
	inputs_free(&inputs);
	return result;
}

SUBCOMMAND(
	annotate,
	.summary = "show a function's lines and instructions, with their shares",
	.usage = "FUNCTION [FILE]...",
	.help = "Show where in a function the samples of perfctr record fell.\v"
		"The default input is perf.data. The name may leave out namespaces and parameters, and "
		"may have * in it. Source lines need debug information.",
	.operands = OPERANDS_WORDS, .run = run_annotate);
