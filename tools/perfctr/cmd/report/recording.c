// SPDX-License-Identifier: LGPL-2.1-or-later
/* The hot spots in a perf.data file. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "hotspots/hotspots.h"
#include "report.h"

#define BIT(grouping) (1U << (grouping))

/* Ours, and perf's for the same things. */
static const struct {
	const char *name;
	unsigned int groupings;
} sort_keys[] = { { "function", BIT(BY_FUNCTION) },
		  { "symbol", BIT(BY_FUNCTION) },
		  { "sym", BIT(BY_FUNCTION) },
		  { "line", BIT(BY_LINE) },
		  { "srcline", BIT(BY_LINE) },
		  { "module", BIT(BY_MODULE) },
		  { "dso", BIT(BY_MODULE) },
		  { "thread", BIT(BY_THREAD) },
		  { "pid", BIT(BY_THREAD) },
		  { "tid", BIT(BY_THREAD) },
		  { "overhead", 0 },
		  {} };

/* A line's row has its function, and a function's has its module. */
static int choose_grouping(const char *list, enum grouping *grouping)
{
	char *rest = strdupa(list ?: ""), *name;
	unsigned int keys = 0, i;

	while ((name = strtok_r(rest, ", \t\r\n", &rest))) {
		for (i = 0;
		     sort_keys[i].name && strcasecmp(name, sort_keys[i].name);
		     i++)
			;
		if (!sort_keys[i].name)
			return fail_usage(
				"--sort takes function, line, module or thread, not '%s'",
				name);
		keys |= sort_keys[i].groupings;
	}
	if (keys & BIT(BY_THREAD) && keys != BIT(BY_THREAD))
		return fail_usage(
			"--sort thread goes with no other key; --format folded shows the functions of each thread");
	if (keys & BIT(BY_LINE))
		*grouping = BY_LINE;
	else
		*grouping = keys ? __builtin_ctz(keys) : BY_FUNCTION;
	return 0;
}

/* Returns its position, or says what there is. */
static int find_event(const char *input, const char *name,
		      const struct perfctr_recording *recording)
{
	const struct perfctr_recording_event *event;
	char known[1024] = "";

	for (int i = 0; (event = perfctr_recording_event(recording, i)); i++) {
		if (!strcasecmp(event->name, name))
			return i;
		snprintf(known + strlen(known), sizeof(known) - strlen(known),
			 "%s%s", i ? ", " : "", event->name);
	}
	return fail("%s has no event '%s'; choose from %s", input, name, known);
}

static void warn_of_losses(const struct view *view)
{
	uint64_t records =
		perfctr_recording_info(view->hotspots->recording)->records_lost;

	for (struct event_tree *tree = view->first; tree < view->end; tree++) {
		const struct perfctr_recording_event *event = tree->event;

		if (event->lost)
			warn_user(
				"%" PRIu64
				" samples of %s were lost, beside the %" PRIu64
				" here",
				event->lost, event->name, samples_of(tree));
		if (event->throttled)
			warn_user("the kernel throttled %s %" PRIu64 " time%s",
				  event->name, event->throttled,
				  event->throttled == 1 ? "" : "s");
	}
	if (records)
		warn_user(
			"%" PRIu64
			" records were lost, so names may be missing or wrong",
			records);
}

static int explain_state(const char *input,
			 const struct perfctr_recording_info *info)
{
	switch (info->state) {
	case PERFCTR_RECORDING_UNFINISHED:
		warn_user(
			"%s is unfinished: its recorder is still running, was killed or ran out of space; this covers the %" PRIu64
			" samples that it wrote",
			input, info->samples);
		return 0;
	case PERFCTR_RECORDING_TRUNCATED:
		return fail(
			"%s is truncated; this covers only the %" PRIu64
			" samples that are left; copy it again, or record again",
			input, info->samples);
	case PERFCTR_RECORDING_DAMAGED:
		return fail(
			"%s is damaged at byte %" PRIu64
			"; this covers only the %" PRIu64
			" samples before that; copy it again, or record again",
			input, info->data_end, info->samples);
	default:
		return 0;
	}
}

static int print_report(const char *input, const struct options *options,
			struct listing *listing, struct hotspots *hotspots)
{
	struct view view = { .hotspots = hotspots,
			     .max_rows = options->top ?: SIZE_MAX };
	bool shows_one = options->events || options->format >= REPORT_FOLDED;
	int event = 0;

	if (options->events)
		event = find_event(input, options->events, hotspots->recording);
	if (event < 0)
		return event;
	if (hotspots_load(hotspots))
		return -ECANCELED;
	view.first = &hotspots->trees[event];
	view.end = view.first + (shows_one ? 1 : hotspots->nr_trees);
	if (options->format == REPORT_FOLDED)
		print_folded(&view, listing->stream);
	else if (options->format == REPORT_SVG)
		print_flame_graph(&view, listing->stream);
	else
		listing_write(listing, hotspots_result(&view, listing->format),
			      NULL);
	listing->has_written = true;
	/* The warnings come last, where they are seen. */
	fflush(listing->stream);
	warn_of_losses(&view);
	return explain_state(input,
			     perfctr_recording_info(hotspots->recording));
}

int report_recording(const char *input, const struct options *options,
		     struct listing *listing)
{
	struct hotspots hotspots = {};
	int error = choose_grouping(options->sort, &hotspots.grouping);

	if (error)
		return error;
	if (options->top && options->format >= REPORT_FOLDED)
		return fail_usage("--top is for text, csv and json");
	hotspots.recording = perfctr_recording_open(input);
	if (!hotspots.recording)
		return fail_library();
	error = print_report(input, options, listing, &hotspots);
	hotspots_free(&hotspots);
	perfctr_recording_close(hotspots.recording);
	return error;
}
