// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr report: the hot spots in a perf.data file. */
#include <getopt.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "hotspots/hotspots.h"
#include "listing.h"
#include "region_report.h"
#include "subcommand.h"

static const char help[] =
	"usage: perfctr report [OPTION]...\n"
	"List the hot spots in what perfctr record, or a program itself, sampled.\n"
	"\n"
	"  -i, --input FILE     read this; a directory holds regions. The default is the\n"
	"                       newer of perf.data and perfctr.trace.\n"
	"  -s, --sort KEY       function (the default), line, module or thread\n"
	"  -f, --format FORMAT  text (the default), csv, json, folded, or svg for a\n"
	"                       flame graph\n"
	"  -e, --event NAME     show this event alone; folded and svg show the first\n"
	"  -n, --top N          show the N hottest rows of each event\n"
	"  -h, --help           show this; with -i DIRECTORY, the options for regions\n";

#define SHORT_OPTIONS "i:s:f:e:n:h"

static const struct option long_options[] = {
	{ "input", required_argument, NULL, 'i' },
	{ "sort", required_argument, NULL, 's' },
	{ "format", required_argument, NULL, 'f' },
	{ "event", required_argument, NULL, 'e' },
	{ "top", required_argument, NULL, 'n' },
	{ "help", no_argument, NULL, 'h' },
	{}
};

enum format {
	FORMAT_TEXT,
	FORMAT_CSV,
	FORMAT_JSON,
	FORMAT_FOLDED,
	FORMAT_SVG
};

static const char *const format_names[] = { "text",   "csv", "json",
					    "folded", "svg", NULL };

struct report {
	const char *input, *event;
	enum grouping grouping;
	enum format format;
	size_t max_rows;
};

static void take_option(struct report *report, int option)
{
	switch (option) {
	case 'i':
		report->input = optarg;
		break;
	case 's':
		report->grouping =
			option_choice("--sort", optarg, grouping_names);
		break;
	case 'f':
		report->format =
			option_choice("--format", optarg, format_names);
		break;
	case 'e':
		report->event = optarg;
		break;
	case 'n':
		report->max_rows =
			option_number("--top", optarg, 1, UINT32_MAX);
		break;
	case 'h':
		fputs(help, stdout);
		exit(EXIT_SUCCESS);
	default:
		exit(fail_usage(NULL));
	}
}

/* Returns its position, or says what there is and exits. */
static unsigned int find_event(const struct report *report,
			       const struct perfctr_recording *recording)
{
	const struct perfctr_recording_event *event;
	char *known = NULL;
	size_t size;
	FILE *list;

	for (int i = 0; (event = perfctr_recording_event(recording, i)); i++)
		if (!strcasecmp(event->name, report->event))
			return i;
	list = allocated(open_memstream(&known, &size));
	for (int i = 0; (event = perfctr_recording_event(recording, i)); i++)
		fprintf(list, "%s%s", i ? ", " : "", event->name);
	fclose(list);
	exit(fail("%s has no event '%s'; choose from %s", report->input,
		  report->event, known));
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

/* Returns the exit status. */
static int explain_state(const char *input,
			 const struct perfctr_recording_info *info)
{
	switch (info->state) {
	case PERFCTR_RECORDING_UNFINISHED:
		warn_user(
			"%s is unfinished: its recorder is still running, was killed or ran out of space; this covers the %" PRIu64
			" samples that it wrote",
			input, info->samples);
		return EXIT_SUCCESS;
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
		return EXIT_SUCCESS;
	}
}

static int print_report(const struct report *report, struct hotspots *hotspots)
{
	unsigned int event =
		report->event ? find_event(report, hotspots->recording) : 0;
	struct view view = { .hotspots = hotspots,
			     .max_rows = report->max_rows };

	if (hotspots_load(hotspots))
		return EXIT_FAILURE;
	view.first = &hotspots->trees[event];
	view.end =
		view.first + (report->event || report->format >= FORMAT_FOLDED ?
				      1 :
				      hotspots->nr_trees);
	if (report->format == FORMAT_FOLDED)
		print_folded(&view, stdout);
	else if (report->format == FORMAT_SVG)
		print_flame_graph(&view, stdout);
	else if (listing_show(hotspots_result(&view, (int)report->format),
			      (int)report->format, 0))
		return EXIT_FAILURE;
	fflush(stdout); /* so that the warnings come last, where they are seen */
	warn_of_losses(&view);
	return explain_state(report->input,
			     perfctr_recording_info(hotspots->recording));
}

static int report_main(int argc, char **argv)
{
	struct report report = { .input = "perf.data", .max_rows = SIZE_MAX };
	struct hotspots hotspots = {};
	int option, status;

	if (region_report_wanted(argc, argv, report.input))
		return region_report_main(argc, argv);
	while ((option = getopt_long(argc, argv, SHORT_OPTIONS, long_options,
				     NULL)) != -1)
		take_option(&report, option);
	if (optind < argc)
		return fail_usage("unexpected '%s'; name the file with -i",
				  argv[optind]);
	if (report.max_rows != SIZE_MAX && report.format >= FORMAT_FOLDED)
		return fail_usage("--top is for text, csv and json");
	hotspots.grouping = report.grouping;
	hotspots.recording = perfctr_recording_open(report.input);
	if (!hotspots.recording)
		return fail_library();
	status = print_report(&report, &hotspots);
	hotspots_free(&hotspots);
	perfctr_recording_close(hotspots.recording);
	return status;
}

SUBCOMMAND(report, "list the hot spots of a recording, or its regions",
	   report_main);
