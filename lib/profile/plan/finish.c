// SPDX-License-Identifier: LGPL-2.1-or-later
/* Binds the metrics, and finds out which of them this machine can count. */
#include <string.h>

#include "plan.h"

static struct metric_scope scope_of(const struct perfctr_plan *plan)
{
	return (struct metric_scope){
		.siblings = plan->metrics + plan->info.nr_sums,
		.nr_siblings = plan->info.nr_metrics - plan->info.nr_sums,
	};
}

static unsigned int flags_of(const struct perfctr_plan *plan,
			     unsigned int index)
{
	return (plan->requests[index].with_kernel ? PERFCTR_METRIC_WITH_KERNEL :
						    0) |
	       (plan->flags & PERFCTR_PLAN_SYSTEM_WIDE ?
			PERFCTR_METRIC_SYSTEM_WIDE :
			0);
}

/* A user's formula means what it says. Any other takes events with the kernel. */
static bool bind_existing(struct perfctr_plan *plan, unsigned int index)
{
	struct perfctr_metric *metric = plan->metrics[index];
	struct metric_request *request = &plan->requests[index];

	if (!metric_bind(metric, plan->info.events, flags_of(plan, index),
			 scope_of(plan)))
		return true;
	if (metric_is_users(metric) || request->with_kernel)
		return false;
	request->with_kernel =
		!metric_bind(metric, plan->info.events,
			     flags_of(plan, index) | PERFCTR_METRIC_WITH_KERNEL,
			     scope_of(plan));
	return request->with_kernel;
}

static bool is_out_of_reach(const struct perfctr_plan *plan,
			    const struct named_event *named)
{
	if (named->system_wide && !(plan->flags & PERFCTR_PLAN_CPUS))
		return event_fail(
			named->name, EOPNOTSUPP,
			"an uncore or energy event belongs to no thread; use 'perfctr stat -a'");
	return perfctr_event_probe(&named->event, named->name) &&
	       perfctr_error_refusal()->reason;
}

/* Only the events from @first_new on have yet to be tried. */
static int check_events(const struct perfctr_plan *plan, unsigned int index,
			unsigned int first_new)
{
	const struct perfctr_metric *metric = plan->metrics[index];
	int position;

	for (unsigned int i = 0; perfctr_metric_event(metric, i, &position);
	     i++) {
		const struct named_event *named =
			event_list_get(plan->info.events, position);

		if (plan->is_refused[position])
			return error_explain(EOPNOTSUPP, "metric %s needs %s",
					     metric->info.name, named->label);
		if ((unsigned int)position >= first_new &&
		    (plan->requests[index].is_optional ?
			     is_out_of_reach(plan, named) :
			     plan_lacks_event(named)))
			return error_explain(EOPNOTSUPP, "metric %s: %s",
					     metric->info.name,
					     perfctr_error_message());
	}
	return 0;
}

static int bind_metric(struct perfctr_plan *plan, unsigned int index)
{
	struct perfctr_metric *metric = plan->metrics[index];
	unsigned int old_size = plan_nr_events(plan);
	int error = 0;

	if (!old_size || !bind_existing(plan, index))
		error = metric_bind(metric, plan->info.events,
				    flags_of(plan, index) |
					    PERFCTR_METRIC_ADD_EVENTS,
				    scope_of(plan));
	if (!error)
		error = check_events(plan, index, old_size);
	if (!error)
		return 0;
	event_list_truncate(plan->info.events, old_size);
	if (error != -EOPNOTSUPP && (!plan->requests[index].is_optional ||
				     (error != -ENOENT && error != -EINVAL)))
		return error;
	program_free(&metric->value);
	metric->status = PERFCTR_METRIC_NOT_SUPPORTED |
			 PERFCTR_METRIC_NOT_COUNTED;
	return plan_note_refusal(plan);
}

/* Most are left out, and it is cheaper to bind than to keep them. */
static int add_builtins(struct perfctr_plan *plan)
{
	const char *name;

	for (unsigned int i = 0; (name = perfctr_metric_builtin(i)); i++) {
		unsigned int index = plan->info.nr_metrics;
		int error = plan_add_metric(plan, metric_create(name),
					    (struct metric_request){});

		if (error)
			return error;
		if (!bind_existing(plan, index) ||
		    check_events(plan, index, MAX_COUNTS))
			perfctr_metric_free(
				plan->metrics[--plan->info.nr_metrics]);
	}
	return 0;
}

/* A set needs an event, even if only times and constants are wanted. */
static int need_an_event(struct perfctr_plan *plan)
{
	bool has_event = false;

	for (unsigned int i = 0; i < plan_nr_events(plan); i++)
		has_event |= !plan->is_refused[i];
	if (plan->info.nr_refusals &&
	    (!has_event || plan->flags & PERFCTR_PLAN_STRICT))
		return error_explain(EOPNOTSUPP, "%s", plan->refusals[0]);
	if (has_event ||
	    !perfctr_event_list_add(plan->info.events, "task-clock"))
		return 0;
	return -errno;
}

static void name_unit_of_sum(const struct perfctr_plan *plan,
			     struct perfctr_metric *sum)
{
	int position;

	if (perfctr_metric_event(sum, 0, &position))
		perfctr_event_list_scale(plan->info.events, position,
					 &sum->info.unit);
}

static int finish(struct perfctr_plan *plan)
{
	const struct perfctr_plan_info *info = &plan->info;
	unsigned int i, nr_asked = info->nr_metrics;
	int error = 0;

	for (i = 0; !error && i < nr_asked; i++)
		error = bind_metric(plan, i);
	if (!error)
		error = need_an_event(plan);
	if (!error && plan->flags & PERFCTR_PLAN_BUILTINS &&
	    nr_asked == info->nr_sums)
		error = add_builtins(plan);
	for (i = 0; !error && i < info->nr_metrics; i++)
		error = metric_bind_threshold(plan->metrics[i], info->events,
					      flags_of(plan, i));
	if (error)
		return error;
	for (i = 0; i < info->nr_sums; i++)
		name_unit_of_sum(plan, plan->metrics[i]);
	error = plan_make_groups(plan, nr_asked);
	return error ? error : plan_make_sets(plan);
}

int perfctr_plan_finish(struct perfctr_plan *plan, unsigned int flags)
{
	plan->flags = flags;
	return error_to_public(finish(plan));
}

int perfctr_plan_finish_stored(struct perfctr_plan *plan,
			       const char *const *names, unsigned int nr_names)
{
	struct perfctr_event_list *list = metric_list_columns(names, nr_names);
	unsigned int i, nr_kept = 0, nr_asked = plan->info.nr_metrics;
	bool is_bound[MAX_METRICS] = {};
	int error = list ? 0 : -ENOMEM;

	for (i = 0; !error && i < nr_asked; i++) {
		error = metric_bind_columns(plan->metrics[i], list,
					    scope_of(plan));
		is_bound[i] = !error;
		nr_kept += !error;
		/* If none is left, the last one's message says why. */
		if (error == -ENODATA && plan->requests[i].is_optional &&
		    (nr_kept || i + 1 < nr_asked))
			error = 0;
	}
	perfctr_event_list_free(list);
	if (error)
		return error_to_public(error);
	plan->info.nr_metrics = 0;
	for (i = 0; i < nr_asked; i++)
		if (is_bound[i])
			plan->metrics[plan->info.nr_metrics++] =
				plan->metrics[i];
		else
			perfctr_metric_free(plan->metrics[i]);
	return 0;
}

void perfctr_plan_clear(const struct perfctr_plan *plan,
			struct perfctr_count *counts)
{
	memset(counts, 0, plan->info.nr_counts * sizeof(*counts));
	for (unsigned int i = 0; i < plan->info.nr_counts; i++)
		if (plan->is_refused[i])
			counts[i].status = PERFCTR_METRIC_NOT_SUPPORTED |
					   PERFCTR_METRIC_NOT_COUNTED;
}
