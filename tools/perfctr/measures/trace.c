// SPDX-License-Identifier: LGPL-2.1-or-later
/* The measures of a trace: its time and its events, in all and in each region. */
#include <math.h>
#include <string.h>

#include "measures.h"
#include "trace_input.h"

static const char *text_of(void *label)
{
	return ((struct trace_label *)label)->name->text;
}

static long double value_of(uint64_t amount)
{
	return amount == PERFCTR_NO_VALUE ? NAN : (long double)amount;
}

static struct measure *get(struct measures *measures, const struct trace *trace,
			   const char *region, unsigned int amount)
{
	const char *name = amount ? trace->events[amount - 1] : "time";
	struct measure *measure =
		measures_get(measures, region, name,
			     !amount || strstr(name, "-clock") ? "ns" : "");

	measure->stats.runs = 1;
	measure->coverage = measures->coverage;
	if (trace->is_incomplete)
		measure->stats.status |= PERFCTR_STATUS_PARTIAL;
	return measure;
}

static void add_amount(struct measure *measure, const struct trace_node *node,
		       unsigned int amount)
{
	measure->stats.mean += value_of(node->call.amounts[amount].total);
	measure->stats.status |= amount ? node->status : 0;
	if (node->open_calls ||
	    (amount && node->counted_calls < node->times.count))
		measure->stats.status |= PERFCTR_STATUS_PARTIAL;
}

static void add_node(struct measures *measures, const struct trace *trace,
		     const struct trace_node *node)
{
	char *path = NULL;
	size_t size;
	FILE *out = allocated(open_memstream(&path, &size));

	call_node_write_path(out, &node->call, '/', text_of);
	fputs(ftell(out) ? "" : "?", out);
	allocated(fclose(out) ? NULL : path);
	for (unsigned int i = 0; i <= trace->nr_events; i++) {
		struct measure *measure = get(measures, trace, path, i);

		add_amount(measure, node, i);
		measure->self += value_of(node->call.amounts[i].self);
	}
	free(path);
}

/* Only perfctr trace sees all that is outside the regions. */
static void add_whole_run(struct measures *measures, const struct trace *trace)
{
	if (trace->outside_status & PERFCTR_STATUS_PARTIAL)
		return;
	for (unsigned int i = 1; i <= trace->nr_events; i++) {
		struct measure *measure = get(measures, trace, "", i);

		measure->stats.mean = measure->self =
			value_of(trace->outside[i - 1]);
		measure->stats.status |= trace->outside_status;
		call_node_for_each_child(node, trace->root)
			if (((struct trace_label *)node->label)->kind ==
			    TRACE_ITEM_TASK)
				measure->stats.mean +=
					value_of(node->amounts[i].total);
	}
}

int measures_load_trace(struct measures *measures, const struct inputs *inputs)
{
	struct trace *trace =
		trace_input_open(inputs, (struct trace_options){});

	if (!trace)
		return errno == ENODATA ? -ENODATA : fail_library();
	if (trace_input_read(trace)) {
		trace_close(trace);
		return fail_library();
	}
	measures->kind = MEASURES_OF_TRACE;
	measures->runs = 1;
	measures->is_incomplete = trace_input_status(trace, inputs);
	measures->coverage = trace->coverage;
	snprintf(measures->left_out, sizeof(measures->left_out), "%s",
		 trace->coverage.left_out);
	measures->coverage.left_out = measures->left_out;
	add_whole_run(measures, trace);
	call_node_for_each_below(node, trace->root)
		if (trace_node_of(node)->is_used)
			add_node(measures, trace, trace_node_of(node));
	measures->ranks = trace->ranks;
	trace->ranks.all = NULL;
	trace_close(trace);
	return 0;
}
