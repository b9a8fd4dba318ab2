/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Values derived from counts. Link with libperfctr-profile.
 *
 *	struct perfctr_event_list *list = perfctr_event_list_parse(NULL);
 *	struct perfctr_metric *ipc = perfctr_metric_new("ipc");
 *	perfctr_metric_bind(ipc, list, PERFCTR_METRIC_ADD_EVENTS);
 *	... open the list, work, perfctr_set_state() ...
 *	perfctr_metric_evaluate(ipc, state.counts, seconds, &value);
 *
 * Calls fail with NULL or -1 and set errno; perfctr_error_message() explains.
 */
#ifndef PERFCTR_METRICS_H
#define PERFCTR_METRICS_H

#include <perfctr/events.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct perfctr_metric;

/**
 * perfctr_metric_new() - look up or define a metric
 * @definition: a metric's name, or "name=expression". An expression has numbers,
 *	events, other metrics, "seconds", and the operators and functions of
 *	perfctr-events(7). A hyphen between two letters or digits is part of a name.
 *	An event with a slash in its name goes in braces: {power/energy-pkg/}.
 *
 * Return: a metric for perfctr_metric_free(), or NULL with ENOENT or EINVAL, or
 * with EILSEQ if a file of definitions cannot be read.
 */
struct perfctr_metric *perfctr_metric_new(const char *definition);

/**
 * perfctr_metric_free() - free a metric
 * @metric: or NULL
 */
void perfctr_metric_free(struct perfctr_metric *metric);

/**
 * perfctr_metric_builtin() - enumerate the metrics that any CPU may have
 * @index: from 0
 *
 * Return: a static name, or NULL past the last.
 */
const char *perfctr_metric_builtin(unsigned int index);

/**
 * typedef perfctr_metric_visit_fn - told of one metric
 * @name: for perfctr_metric_new(); valid during the call
 * @data: from the caller
 *
 * Return: 0 to go on.
 */
typedef int perfctr_metric_visit_fn(const char *name, void *data);

/**
 * perfctr_metric_for_each() - enumerate the known metrics, countable or not
 * @selector: a group; a name, which each core type may have; or NULL for all
 * @visit: called for each
 * @data: passed to @visit
 *
 * Return: 0, the first other value that @visit returned, or -1 with EILSEQ.
 */
int perfctr_metric_for_each(const char *selector,
			    perfctr_metric_visit_fn *visit, void *data);

/**
 * perfctr_definitions_load() - read more events and metrics
 * @path: a file in the format of perf's pmu-events, a directory of them, or a tree
 *	with a mapfile.csv. Its names hide those that were read before.
 *
 * No other thread may look up a name meanwhile.
 *
 * Return: 0, or -1, and then nothing was added.
 */
int perfctr_definitions_load(const char *path);

/**
 * perfctr_definitions_cpu() - this CPU, as a mapfile.csv would name it
 * @is_known: gets whether the installed files have anything for it
 */
const char *perfctr_definitions_cpu(int *is_known);

/**
 * struct perfctr_metric_info - the texts of a metric; none is NULL
 * @name: its name
 * @expression: its formula
 * @unit: like "%" or "GHz", or empty
 * @description: one line, or empty
 */
struct perfctr_metric_info {
	const char *name;
	const char *expression;
	const char *unit;
	const char *description;
};

/**
 * perfctr_metric_info() - describe a metric
 * @metric: the metric, which keeps the result
 */
const struct perfctr_metric_info *
perfctr_metric_info(const struct perfctr_metric *metric);

/**
 * struct perfctr_metric_details - more of its texts; each may be empty
 * @groups: with semicolons between
 * @threshold: a formula that is true when the value deserves a look
 * @core_type: the PMU of the cores that it is for, on a hybrid CPU
 * @sample_with: an event whose samples show where the value comes from
 */
struct perfctr_metric_details {
	const char *groups;
	const char *threshold;
	const char *core_type;
	const char *sample_with;
};

/**
 * perfctr_metric_details() - say more about a metric
 * @metric: the metric, which keeps the result
 */
const struct perfctr_metric_details *
perfctr_metric_details(const struct perfctr_metric *metric);

/**
 * perfctr_metric_is_in() - is it in the group?
 * @metric: the metric
 * @group: the children of the metric NAME are in NAME_group
 */
int perfctr_metric_is_in(const struct perfctr_metric *metric,
			 const char *group);

/**
 * perfctr_metric_event() - enumerate the events that it needs
 * @metric: the metric
 * @index: from 0
 * @position: if not NULL, gets its place among the counts, or -1 if it is not bound
 *
 * Return: its name, until the metric is bound again; or NULL past the last.
 */
const char *perfctr_metric_event(const struct perfctr_metric *metric,
				 unsigned int index, int *position);

/**
 * perfctr_metric_flatten() - its formula, in a form that any machine can read
 * @metric: a bound metric
 * @names: the events, by position
 *
 * Return: for free(), a formula of only numbers, seconds and @names; or NULL.
 */
char *perfctr_metric_flatten(const struct perfctr_metric *metric,
			     const char *const *names);

/* Append the events that the list lacks, instead of failing. */
#define PERFCTR_METRIC_ADD_EVENTS 0x01
/* Events that name no mode count kernel mode too, as if they ended in :uk. */
#define PERFCTR_METRIC_WITH_KERNEL 0x02
/* The counts will be of whole sockets, so a formula may choose uncore events. */
#define PERFCTR_METRIC_SYSTEM_WIDE 0x04

/**
 * perfctr_metric_bind() - find the metric's events in a list, by their names
 * @metric: the metric, which remembers their positions
 * @list: the list, which a failure leaves as it was
 * @flags: PERFCTR_METRIC_* bits
 *
 * Return: 0, or -1 as for perfctr_event_list_add(), or with ENODATA if the
 * list lacks an event.
 */
int perfctr_metric_bind(struct perfctr_metric *metric,
			struct perfctr_event_list *list, unsigned int flags);

/**
 * perfctr_metric_bind_names() - find the metric's events in a stored result
 * @metric: the metric, which remembers their positions
 * @names: the events that were counted, which this machine need not have
 * @nr_names: how many
 *
 * Return: 0, or -1 with ENODATA if an event is not among them.
 */
int perfctr_metric_bind_names(struct perfctr_metric *metric,
			      const char *const *names, unsigned int nr_names);

/* Beside the PERFCTR_STATUS_* bits: an input never had a counter. */
#define PERFCTR_METRIC_NOT_COUNTED 0x10000
/* The expression divided by zero, or overflowed. */
#define PERFCTR_METRIC_UNDEFINED 0x20000
/* A built-in rate, ghz, has a count in user mode over the time in all modes. */
#define PERFCTR_METRIC_ONE_MODE 0x40000
/* The formula is an approximation, or its inputs are from different passes. */
#define PERFCTR_METRIC_ESTIMATE 0x80000
/* From a plan, with PERFCTR_METRIC_NOT_COUNTED: this machine cannot count it. */
#define PERFCTR_METRIC_NOT_SUPPORTED 0x100000

/**
 * perfctr_metric_evaluate() - compute a metric
 * @metric: a metric; if it is not bound, its events are not counted
 * @counts: one for each event of the list; multiplexed ones are scaled
 * @seconds: the elapsed time, for "seconds"
 * @value: the result; NaN if an input was lost or not counted, or if undefined
 *
 * Return: 0 if @value is exact; otherwise the inputs' PERFCTR_STATUS_* bits,
 * and those above.
 */
unsigned int perfctr_metric_evaluate(const struct perfctr_metric *metric,
				     const struct perfctr_count *counts,
				     double seconds, double *value);

/**
 * perfctr_metric_passes_threshold() - does the value deserve a look?
 * @metric: a metric from perfctr_metric_bind() or a plan
 * @counts: as above
 * @seconds: as above
 *
 * Return: 1 or 0; or -1 if it has no threshold, or the counts do not decide it.
 */
int perfctr_metric_passes_threshold(const struct perfctr_metric *metric,
				    const struct perfctr_count *counts,
				    double seconds);

/**
 * perfctr_metric_status_name() - the gravest bit of that result, in words
 * @status: from perfctr_metric_evaluate()
 *
 * Return: "not supported", "not counted", "undefined", or as perfctr_status_name().
 */
const char *perfctr_metric_status_name(unsigned int status);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
