// SPDX-License-Identifier: LGPL-2.1-or-later
/* What a report says of an event as a whole: what it covers, and what it lacks. */
#include <inttypes.h>
#include <search.h>

#include "cli/message.h"
#include "hotspots.h"

/* A smaller share of unnamed code is not worth a line. */
#define LEAST_UNNAMED_PERCENT 5

struct coverage hotspots_coverage(const struct hotspots *hotspots,
				  const struct event_tree *tree)
{
	const struct perfctr_recording_event *event = &tree->event;

	return (struct coverage){
		.modes = (event->user_mode ? COVERAGE_USER : 0) |
			 (event->kernel_mode ? COVERAGE_KERNEL : 0),
		.cpu_ns = event->cpu_ns,
		.missed_ns = { [GAP_KERNEL] = event->kernel_ns,
			       [GAP_USER] = event->user_ns,
			       [GAP_CHILDREN] = event->children_ns,
			       [GAP_PAUSED] = event->paused_ns,
			       [GAP_LOST] = event->lost_ns },
		.left_out = hotspots->info.left_out,
	};
}

static double share_of(const struct event_tree *tree, uint64_t samples)
{
	return samples ? 100.0 * samples / samples_of(tree) : 0;
}

void hotspots_describe(struct result_row *row, const struct view *view,
		       const struct event_tree *tree)
{
	struct coverage coverage = hotspots_coverage(view->hotspots, tree);
	const struct perfctr_recording_event *event = &tree->event;
	const char *status =
		event->status ? perfctr_status_name(event->status) : "";

	result_string(row, "event", event->name);
	result_number(row, "samples", samples_of(tree));
	result_number(row, "count", events_in(tree->root));
	result_number(row, "lost", event->lost);
	result_number(row, "throttled", event->throttled);
	result_number(row, "filtered_out", tree->filtered_out);
	result_fixed(row, "incomplete_percent",
		     share_of(tree, tree->no_tables + tree->too_deep), 2);
	result_fixed(row, "frameless_percent", share_of(tree, tree->no_frame),
		     2);
	result_string(row, "status", status);
	result_coverage(row, &coverage);
	result_line(row, "%s: %" PRIu64 " sample%s, for %" PRIu64 " events%s%s",
		    event->name, samples_of(tree),
		    samples_of(tree) == 1 ? "" : "s", events_in(tree->root),
		    *status ? ", " : "", status);
	result_line(row, "%s", coverage_describe(&coverage).text);
	if (tree->filtered_out)
		result_line(row, "The filters leave out %" PRIu64 " more.",
			    tree->filtered_out);
	if (view->format == RESULT_CSV && !samples_of(tree))
		warn_user("%s has no samples. %s", event->name,
			  coverage_describe(&coverage).text);
}

void hotspots_explain_stacks(struct result_row *row,
			     const struct event_tree *tree)
{
	const struct {
		uint64_t samples;
		const char *text;
	} faults[] = {
		{ tree->no_tables,
		  "end early, at code that has no unwinding tables; build it with -fasynchronous-unwind-tables, or with frame pointers" },
		{ tree->too_deep,
		  "end early, as they are deeper than the copy; record with --call-graph dwarf,60k, or build with -fno-omit-frame-pointer" },
		{ tree->no_frame,
		  "lack a caller, as a function has no frame; record with perfctr record -g, which needs no frame pointers" },
	};

	for (size_t i = 0; i < sizeof(faults) / sizeof(*faults); i++) {
		double share = share_of(tree, faults[i].samples);

		if (row && share)
			result_line(row, "%.2f%% of the stacks %s.", share,
				    faults[i].text);
		else if (share >= 1)
			warn_user("%.2f%% of the stacks %s", share,
				  faults[i].text);
	}
}

/* Debian's packages list some of what is in /usr without the /usr. */
static void find_package(const char *path, char *advice, size_t size)
{
	static const char query[] =
		"exec 2>/dev/null; "
		"dpkg-query -S \"$FILE\" \"${FILE#/usr}\" | "
		"sed -n 's/^\\([^: ]*\\):.*/\\1-dbgsym/; s/^libc6-dbgsym/libc6-dbg/; /dbg/p'; "
		"rpm -qf --qf '%{NAME}-debuginfo\\n' \"$FILE\" | grep debuginfo";
	char package[128];
	FILE *answer;

	snprintf(advice, size, "build it with -g, and do not strip it");
	if (strncmp(path, "/usr/", 5) && strncmp(path, "/lib", 4))
		return;
	setenv("FILE", path, 1);
	answer = popen(query, "re");
	if (answer && fscanf(answer, "%127s", package) == 1)
		snprintf(advice, size, "install %s", package);
	else
		snprintf(advice, size, "install its debug package");
	if (answer)
		pclose(answer);
}

struct unnamed {
	struct result_row *row;
	uint64_t all_samples;
};

static void explain_module(const void *entry, VISIT visit, void *data)
{
	const struct module *module = *(struct module *const *)entry;
	const struct unnamed *unnamed = data;
	double share = 100.0 * module->unnamed_samples / unnamed->all_samples;
	char advice[160];

	if ((visit != postorder && visit != leaf) ||
	    !(share >= LEAST_UNNAMED_PERCENT))
		return;
	if (!strcmp(module->path, "//anon"))
		strcpy(advice, "have the JIT compiler write /tmp/perf-PID.map");
	else if (module->symbols && *module->build_id && *module->path == '/')
		find_package(module->path, advice, sizeof(advice));
	else
		return;
	result_line(
		unnamed->row,
		"%.0f%% of the samples are in code of %s that has no names; %s.",
		share,
		module->path[1] == '/' ? module->path : basename(module->path),
		advice);
}

void hotspots_explain_names(struct result_row *row,
			    const struct hotspots *hotspots)
{
	struct unnamed unnamed = { .row = row };

	for (unsigned int i = 0; i < hotspots->nr_trees; i++)
		unnamed.all_samples += samples_of(hotspots->trees[i]);
	twalk_r(hotspots->modules, explain_module, &unnamed);
}

void hotspots_warn_of_losses(const struct view *view)
{
	uint64_t records = view->hotspots->info.records_lost;

	for (struct event_tree **tree = view->first; tree < view->end; tree++) {
		const struct perfctr_recording_event *event = &(*tree)->event;

		if (event->lost)
			warn_user(
				"%" PRIu64
				" samples of %s were lost, beside the %" PRIu64
				" here",
				event->lost, event->name, samples_of(*tree));
		if (event->throttled)
			warn_user("the kernel throttled %s %" PRIu64 " time%s",
				  event->name, event->throttled,
				  event->throttled == 1 ? "" : "s");
		if (view->format != RESULT_TEXT)
			hotspots_explain_stacks(NULL, *tree);
	}
	if (records)
		warn_user(
			"%" PRIu64
			" records were lost, so names may be missing or wrong",
			records);
}
