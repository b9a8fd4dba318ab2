// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr diff: what moved between two recordings, or two traces. */
#include "diff/diff.h"

#include "cli/listing.h"
#include "cli/subcommand.h"

#define FORMAT_SVG (RESULT_JSON + 1)

static int show(struct diff *diff, const struct options *options)
{
	struct listing listing = { .kind = &output_private_text };
	int error = listing_open(&listing, options, options->inputs);

	if (error)
		return error;
	diff_finish(diff);
	if (options->format == FORMAT_SVG)
		print_flame_graph(
			&(struct flame_graph){
				diff->root, diff->event,
				"Red has grown from A to B, and blue has shrunk. A frame is as wide as the larger of the two.",
				true },
			listing.stream);
	else
		listing_write(&listing,
			      diff_result(diff, options->top ?: SIZE_MAX),
			      NULL);
	listing.has_written = true;
	error = listing_close(&listing);
	if (!error && diff->is_incomplete)
		return fail("this leaves out what is damaged or was lost");
	return error;
}

static int run_diff(const struct options *options)
{
	char **paths = options->inputs;
	struct inputs a = {}, b = {};
	struct diff diff = {};
	int result;

	if (!paths[0]) {
		paths[0] = "perf.data.old";
		paths[1] = "perf.data";
	} else if (!paths[1] || paths[2]) {
		return fail_usage("give two recordings, or two traces");
	}
	result = inputs_add(&a, paths[0]) ?: inputs_add(&b, paths[1]);
	if (!result && a.kind != b.kind)
		result = fail_usage(
			"%s is %s, and %s is %s; give two of one kind",
			paths[0], input_kind_name(a.kind), paths[1],
			input_kind_name(b.kind));
	if (!result && a.kind == INPUT_COUNTS)
		result = fail_usage("these are counts; use 'perfctr compare'");
	if (!result && a.kind == INPUT_TRACE &&
	    (options->sort || filter_is_given(options)))
		result =
			fail_usage("--sort and the filters are for recordings");
	if (!result)
		result = diff_load(&diff, DIFF_A, &a, options) ?:
				 diff_load(&diff, DIFF_B, &b, options);
	if (!result)
		result = show(&diff, options);
	diff_free(&diff);
	inputs_free(&a);
	inputs_free(&b);
	return result;
}

static const char *const formats[] = { "text", "csv", "json", "svg", NULL };

SUBCOMMAND(
	diff, .summary = "show what moved between two recordings or traces",
	.usage = "[A B]",
	.help = "Show which functions or regions take more or less in B than in A.\v"
		"The defaults are perf.data.old and perf.data. Traces are compared by time, "
		"unless -e names an event. The format svg is a flame graph of the differences.",
	.operands = OPERANDS_INPUT, .formats = formats, .run = run_diff);
