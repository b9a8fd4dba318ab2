// SPDX-License-Identifier: LGPL-2.1-or-later
/* The tree of regions in a trace. */
#include <limits.h>
#include <perfctr/plan.h>
#include <unistd.h>

#include "report.h"
#include "trace_input.h"

/* The trace's own formulas come before this machine's, which may be another CPU. */
static int choose_metrics(struct perfctr_plan *plan, const char *input,
			  const char *asked)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/" TRACE_METRICS_FILE, input);
	if (!access(path, F_OK)) {
		if (!perfctr_definitions_load(path))
			asked = asked ?: TRACE_METRICS_GROUP;
		else if (errno != ENODATA)
			return fail_library();
	}
	if (asked && perfctr_plan_add_metrics(plan, asked))
		return fail_usage("%s", perfctr_error_message());
	return 0;
}

static int bind_metrics(struct trace_report *report, struct perfctr_plan *plan,
			const struct trace *trace)
{
	const struct perfctr_plan_info *info = perfctr_plan_info(plan);

	if (perfctr_plan_finish_stored(plan, trace->events, trace->nr_events))
		return fail_library();
	if (info->nr_metrics > TRACE_MAX_METRICS)
		return fail_usage("more than %d metrics; name fewer with -M",
				  TRACE_MAX_METRICS);
	report->metrics = info->metrics;
	report->nr_metrics = info->nr_metrics;
	return 0;
}

int report_traces(const struct inputs *inputs, const struct options *options,
		  struct listing *listing)
{
	const char *input = *inputs->paths;
	struct trace_report report = { .format = options->format,
				       .sizes = options->sizes };
	struct perfctr_plan *plan = allocated(perfctr_plan_new());
	int result = choose_metrics(plan, input, options->metrics);
	struct trace *trace = NULL;

	if (result)
		goto out;
	trace = trace_input_open(
		inputs,
		(struct trace_options){ .per_thread = options->threads });
	if (!trace || trace_input_read(trace)) {
		result = fail_library();
	} else if (report.sizes && !trace->has_heap) {
		result = fail(
			"%s has no allocations; record it with perfctr trace --memory, which cannot reach a static program",
			input);
	} else if ((result = bind_metrics(&report, plan, trace))) {
		goto out;
	} else if (trace_write_report(trace, &report, listing->stream)) {
		result = fail_library();
	} else {
		listing->has_written = true;
		result = trace_input_status(trace, inputs);
	}
out:
	trace_close(trace);
	perfctr_plan_free(plan);
	return result;
}
