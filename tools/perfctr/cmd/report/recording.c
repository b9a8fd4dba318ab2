// SPDX-License-Identifier: LGPL-2.1-or-later
/* The hot spots in perf.data files. */
#include <inttypes.h>
#include <math.h>

#include "hotspots/hotspots.h"
#include "report.h"

/* In text, a tree leaves out its branches below this share. */
#define LEAST_PERCENT_IN_TREE 0.5

static int choose_shape(struct view *view, const struct options *options)
{
	struct hotspots *hotspots = view->hotspots;
	const char *start = options->callers ?: options->callees;

	view->least_percent = fmax(options->percent_limit, 0);
	if (options->format >= REPORT_FOLDED && (options->top || start))
		return fail_usage("%s is for text, csv and json",
				  start ? "a tree of callers or callees" :
					  "--top");
	if (!start)
		return 0;
	if (options->callers && options->callees)
		return fail_usage("choose one of --callers and --callees");
	if (hotspots->keys & THREAD_KEYS)
		return fail_usage(
			"a tree is of functions, lines or modules; choose its threads with --tid or --comms");
	if (*start && options->symbols)
		return fail_usage(
			"both --symbols and the tree name a function; give one");
	if (*start)
		hotspots->filter.functions = start;
	view->shape = options->callers ? VIEW_CALLERS : VIEW_CALLEES;
	if (options->format == RESULT_TEXT && isnan(options->percent_limit))
		view->least_percent = LEAST_PERCENT_IN_TREE;
	return 0;
}

static void draw(const struct view *view, FILE *out)
{
	const struct event_tree *tree = *view->first;
	struct coverage coverage = hotspots_coverage(view->hotspots, tree);
	struct coverage_text note = coverage_describe(&coverage);
	char heading[600];

	snprintf(heading, sizeof(heading), "%s: %" PRIu64 " samples",
		 tree->event.name, samples_of(tree));
	print_flame_graph(&(struct flame_graph){ tree->root, heading, note.text,
						 false },
			  out);
}

static int print_report(struct view *view, const struct options *options,
			struct timeline *timeline, struct listing *listing)
{
	struct hotspots *hotspots = view->hotspots;
	bool shows_one = options->events || options->format >= REPORT_FOLDED;

	view->first = hotspots_find_event(hotspots, options->events);
	if (!view->first)
		return -ECANCELED;
	view->end = view->first + (shows_one ? 1 : hotspots->nr_trees);
	if (options->format == REPORT_FOLDED)
		print_folded(view, listing->stream);
	else if (options->format == REPORT_SVG)
		draw(view, listing->stream);
	else if (options->format == REPORT_PPROF)
		print_pprof(view, listing->stream);
	else if (timeline)
		print_firefox(view, timeline, listing->stream);
	else
		listing_write(listing, hotspots_result(view), NULL);
	listing->has_written = true;
	/* The warnings come last, where they are seen. */
	fflush(listing->stream);
	hotspots_warn_of_losses(view);
	if (view->shape != VIEW_FLAT && !hotspots->has_callers)
		warn_user("there are no callers in this; record with -g");
	if (!samples_of(*view->first) && (*view->first)->filtered_out)
		warn_user(
			"no sample passes the filters; a name may have * in it");
	return hotspots->info.state > PERFCTR_RECORDING_UNFINISHED;
}

int report_recordings(const struct inputs *inputs,
		      const struct options *options, struct listing *listing)
{
	struct hotspots hotspots = { .full_names = options->full_names,
				     .no_inline = options->no_inline };
	struct view view = { .hotspots = &hotspots,
			     .max_rows = options->top ?: SIZE_MAX,
			     .format = options->format };
	struct timeline *timeline = NULL;
	int result = hotspots_parse_keys(options->sort, &hotspots.keys);

	if (!result)
		result = filter_parse(&hotspots.filter, options) ?:
				 choose_shape(&view, options);
	if (options->format == REPORT_PPROF && !options->sort)
		hotspots.keys = BY_LINE;
	if (options->format == REPORT_FIREFOX)
		timeline = timeline_attach(&hotspots);
	for (unsigned int i = 0; !result && i < inputs->count; i++)
		result = hotspots_add(&hotspots, inputs->paths[i],
				      inputs->ranks[i]);
	hotspots_finish(&hotspots);
	if (!result)
		result = print_report(&view, options, timeline, listing);
	if (!result)
		result = inputs_check_ranks(inputs, &hotspots.ranks);
	timeline_free(timeline);
	hotspots_free(&hotspots);
	return result;
}
