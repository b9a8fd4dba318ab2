// SPDX-License-Identifier: LGPL-2.1-or-later
/* The tree of regions in a trace. */
#include <string.h>

#include "count/selection.h"
#include "report.h"
#include "trace_input.h"

/* They are bound to the trace's events later, so this machine need not have them. */
static int add_metrics(struct trace_report *report, char *list)
{
	while (*list) {
		char *next = list + selection_metric_length(list);
		struct perfctr_metric *metric;

		if (*next)
			*next++ = '\0';
		if (report->nr_metrics == TRACE_MAX_METRICS)
			return fail_usage("more than %d metrics; name fewer",
					  TRACE_MAX_METRICS);
		metric = perfctr_metric_new(list);
		if (!metric)
			return fail_usage("%s", perfctr_error_message());
		perfctr_metric_free(metric);
		report->metrics[report->nr_metrics++] = list;
		list = next + strspn(next, ", \t\r\n");
	}
	return 0;
}

int report_trace(const char *input, const struct options *options,
		 struct listing *listing)
{
	struct trace_report report = { .format = options->format,
				       .sizes = options->sizes };
	char *metrics = strdupa(options->metrics ?: "");
	int result = add_metrics(&report, metrics);
	struct trace *trace;

	if (result)
		return result;
	trace = trace_input_open(
		input,
		(struct trace_options){ .per_thread = options->threads });
	if (!trace || trace_input_read(trace)) {
		result = fail_library();
	} else if (report.sizes && !trace->has_heap) {
		result = fail(
			"%s has no allocations; record it with perfctr trace --memory, which cannot reach a static program",
			input);
	} else if (trace_write_report(trace, &report, listing->stream)) {
		result = fail_library();
	} else {
		listing->has_written = true;
		result = trace_input_status(trace);
	}
	trace_close(trace);
	return result;
}
