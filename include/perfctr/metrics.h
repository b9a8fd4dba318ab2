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
 * @definition: a built-in name, or "name=expression". An expression has
 *	numbers, events, built-in metrics, "seconds", + - * / and parentheses.
 *	A hyphen between two letters or digits is part of a name. An event with
 *	a slash in its name goes in braces: {power/energy-pkg/}.
 *
 * Return: a metric for perfctr_metric_free(), or NULL with ENOENT or EINVAL.
 */
struct perfctr_metric *perfctr_metric_new(const char *definition);

/**
 * perfctr_metric_free() - free a metric
 * @metric: or NULL
 */
void perfctr_metric_free(struct perfctr_metric *metric);

/**
 * perfctr_metric_builtin() - enumerate the built-in metrics
 * @index: from 0
 *
 * Return: a static name, or NULL past the last.
 */
const char *perfctr_metric_builtin(unsigned int index);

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

/* Append the events that the list lacks, instead of failing. */
#define PERFCTR_METRIC_ADD_EVENTS 0x01
/* Events that name no mode count kernel mode too, as if they ended in :uk. */
#define PERFCTR_METRIC_WITH_KERNEL 0x02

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
 * @nr_names: how many, up to PERFCTR_SET_MAX_EVENTS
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

/**
 * perfctr_metric_evaluate() - compute a metric
 * @metric: a metric; if it is not bound, its events are not counted
 * @counts: one for each event of the list; multiplexed ones are scaled
 * @seconds: the elapsed time, for "seconds"
 * @value: the result; NaN if an input was lost or not counted, or if undefined
 *
 * Return: 0 if @value is exact; otherwise the inputs' PERFCTR_STATUS_* bits,
 * PERFCTR_METRIC_NOT_COUNTED, PERFCTR_METRIC_UNDEFINED and
 * PERFCTR_METRIC_ONE_MODE.
 */
unsigned int perfctr_metric_evaluate(const struct perfctr_metric *metric,
				     const struct perfctr_count *counts,
				     double seconds, double *value);

/**
 * perfctr_metric_status_name() - the gravest bit of that result, in words
 * @status: from perfctr_metric_evaluate()
 *
 * Return: "not counted", "undefined", or as perfctr_status_name().
 */
const char *perfctr_metric_status_name(unsigned int status);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
