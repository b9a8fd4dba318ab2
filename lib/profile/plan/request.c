// SPDX-License-Identifier: LGPL-2.1-or-later
/* Takes the events and metrics that are asked for. */
#include <linux/perf_event.h>
#include <stdlib.h>

#include "lib/util/text.h"
#include "plan.h"

struct perfctr_plan *perfctr_plan_new(void)
{
	struct perfctr_plan *plan = calloc(1, sizeof(*plan));

	if (plan)
		plan->info.events = event_list_new(MAX_COUNTS);
	if (!plan || !plan->info.events) {
		free(plan);
		plan_fail_memory();
		return NULL;
	}
	plan->info.metrics = plan->metrics;
	plan->info.event_of = plan->event_of;
	return plan;
}

void perfctr_plan_free(struct perfctr_plan *plan)
{
	if (!plan)
		return;
	while (plan->info.nr_metrics)
		perfctr_metric_free(plan->metrics[--plan->info.nr_metrics]);
	while (plan->info.nr_refusals)
		free(plan->refusals[--plan->info.nr_refusals]);
	perfctr_event_list_free(plan->info.events);
	free(plan->refusals);
	free(plan->sets);
	free(plan);
}

const struct perfctr_plan_info *
perfctr_plan_info(const struct perfctr_plan *plan)
{
	return &plan->info;
}

int plan_note_refusal(struct perfctr_plan *plan)
{
	unsigned int count = plan->info.nr_refusals;
	char **all = reallocarray(plan->refusals, count + 1, sizeof(*all));

	if (!all)
		return plan_fail_memory();
	plan->refusals = all;
	plan->info.refusals = (const char *const *)all;
	all[count] = strdup(perfctr_error_message());
	if (!all[count])
		return plan_fail_memory();
	plan->info.nr_refusals++;
	return 0;
}

/* Any other failure is for the real attempt to explain. */
bool plan_lacks_event(const struct named_event *named)
{
	unsigned int reason;

	if (named->event.type == PERF_TYPE_SOFTWARE ||
	    !perfctr_event_probe(&named->event, named->name))
		return false;
	reason = perfctr_error_refusal()->reason;
	return reason == PERFCTR_REASON_UNSUPPORTED ||
	       reason == PERFCTR_REASON_NO_PMU;
}

/* It takes @metric, which may be NULL after a failure. Sums stay in front. */
int plan_add_metric(struct perfctr_plan *plan, struct perfctr_metric *metric,
		    struct metric_request request)
{
	struct perfctr_plan_info *info = &plan->info;
	unsigned int at = request.is_sum ? info->nr_sums : info->nr_metrics;

	if (!metric)
		return -errno;
	if (info->nr_metrics == MAX_METRICS) {
		perfctr_metric_free(metric);
		return error_explain(E2BIG, "too many metrics; the limit is %d",
				     MAX_METRICS);
	}
	for (unsigned int i = info->nr_metrics++; i > at; i--) {
		plan->metrics[i] = plan->metrics[i - 1];
		plan->requests[i] = plan->requests[i - 1];
	}
	plan->metrics[at] = metric;
	plan->requests[at] = request;
	info->nr_sums += request.is_sum;
	return 0;
}

static int add_sum(struct perfctr_plan *plan, const struct parsed_event *parsed)
{
	unsigned int modes = parsed->flags & EVENT_MODES;
	char name[2 * EVENT_NAME_SIZE];

	if (modes && (modes | PERFCTR_EVENT_KERNEL) !=
			     (PERFCTR_EVENT_USER | PERFCTR_EVENT_KERNEL))
		modes = 0;
	if ((parsed->flags & EVENT_MODES) != modes ||
	    modes == PERFCTR_EVENT_KERNEL)
		return event_fail(parsed->name, EINVAL,
				  "it is a sum of events here; use :u or :uk");
	sprintf(name, parsed->terms && *parsed->terms ? "%s/%s/" : "%s",
		parsed->base, parsed->terms);
	return plan_add_metric(
		plan, metric_create_sum(parsed->label, name),
		(struct metric_request){ .is_sum = true,
					 .with_kernel = modes &
							PERFCTR_EVENT_KERNEL });
}

static int add_event(struct perfctr_plan *plan,
		     const struct parsed_event *parsed, bool *has_leader)
{
	struct named_event named;
	int result = event_resolve(parsed, &named);

	if (!(parsed->flags & PERFCTR_EVENT_GROUPED))
		*has_leader = false;
	if (result == -EOPNOTSUPP && named.is_sum)
		return add_sum(plan, parsed);
	if (!result && !plan_lacks_event(&named)) {
		if (!*has_leader)
			named.event.flags &= ~PERFCTR_EVENT_GROUPED;
		*has_leader = true;
		return event_list_append(plan->info.events, &named);
	}
	if (result && result != -EOPNOTSUPP)
		return result;
	result = plan_note_refusal(plan);
	if (!result)
		result = event_list_add_unknown(plan->info.events,
						parsed->label);
	if (result >= 0)
		plan->is_refused[result] = true;
	return result;
}

int perfctr_plan_add_events(struct perfctr_plan *plan, const char *names)
{
	char *copy = strdup(names);
	struct event_cursor cursor = { .rest = copy };
	struct parsed_event parsed;
	bool has_leader = false;
	const char *name;
	int result;

	if (!copy)
		return error_to_public(plan_fail_memory());
	name = event_next_name(&cursor) ?: "";
	do {
		result = event_parse_member(&cursor, name, &parsed);
		if (!result)
			result = add_event(plan, &parsed, &has_leader);
	} while (result >= 0 && (name = event_next_name(&cursor)));
	free(copy);
	return result < 0 ? error_to_public(result) : 0;
}

struct expansion {
	struct perfctr_plan *plan;
	struct metric_request request;
	unsigned int count;
};

/* Groups overlap, so a metric that is there already is left at that. */
static int add_member(const char *name, void *data)
{
	struct expansion *expansion = data;
	struct perfctr_plan *plan = expansion->plan;

	expansion->count++;
	for (unsigned int i = plan->info.nr_sums; i < plan->info.nr_metrics;
	     i++)
		if (!metric_is_users(plan->metrics[i]) &&
		    text_equal(plan->metrics[i]->info.name, name) &&
		    plan->requests[i].with_kernel ==
			    expansion->request.with_kernel)
			return 0;
	return plan_add_metric(plan, metric_create(name), expansion->request) ?
		       -1 :
		       0;
}

static int add_item(struct perfctr_plan *plan, char *item)
{
	struct expansion expansion = { .plan = plan };
	char *modes = strrchr(item, ':');

	if (strchr(item, '='))
		return plan_add_metric(plan, metric_create(item),
				       expansion.request);
	if (modes) {
		expansion.request.with_kernel = text_equal(modes, ":uk") ||
						text_equal(modes, ":ku");
		if (expansion.request.with_kernel || text_equal(modes, ":u"))
			*modes = '\0';
	}
	if (!metric_find_builtin(item)) {
		if (catalog_load())
			return -errno;
		expansion.request.is_optional = !metric_find_definition(item);
	}
	if (perfctr_metric_for_each(item, add_member, &expansion) ||
	    (!expansion.count && add_member(item, &expansion)))
		return -errno;
	return 0;
}

/* A comma in braces or parentheses, or after a backslash, is part of a formula. */
static char *cut_item(char **list)
{
	char *start = *list + strspn(*list, ", \t\r\n"), *end;
	int depth = 0;

	for (end = start; *end && (*end != ',' || depth > 0); end++)
		if (*end == '\\' && end[1])
			end++;
		else if (strchr("{(", *end))
			depth++;
		else if (strchr(")}", *end))
			depth--;
	*list = end + !!*end;
	*end = '\0';
	return *start ? text_trim(start) : NULL;
}

int perfctr_plan_add_metrics(struct perfctr_plan *plan, const char *names)
{
	char *copy = strdup(names), *rest = copy, *item;
	int error = copy ? 0 : plan_fail_memory();

	while (!error && (item = cut_item(&rest)))
		error = add_item(plan, item);
	free(copy);
	return error_to_public(error);
}
