// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Packs events into groups that fit the counters, so that a metric compares counts
 * from the same stretches of the run. Only the driver knows what fits beside the
 * watchdog and under each event's constraints, so each group is tried on it.
 */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "plan.h"

/* Events, by their places in the list. */
struct bunch {
	unsigned int size;
	unsigned short events[PERFCTR_SET_MAX_EVENTS];
};

struct group {
	struct bunch members;
	/* The user's own braces, which take no further members. */
	bool is_closed;
	unsigned int pass;
	/* Of the members, among the counts. */
	unsigned short positions[PERFCTR_SET_MAX_EVENTS];
};

struct packer {
	struct perfctr_plan *plan;
	struct group groups[MAX_COUNTS];
	unsigned int nr_groups;
	/* Counts beyond one for each event. */
	unsigned int nr_repeats;
	bool is_placed[MAX_COUNTS];
	/* By metric: its group, or NULL if its events are spread. */
	const struct group *homes[MAX_METRICS];
};

static const struct named_event *event_at(const struct perfctr_plan *plan,
					  unsigned int index)
{
	return event_list_get(plan->info.events, index);
}

static bool needs_counter(const struct perfctr_plan *plan, unsigned int index)
{
	const struct named_event *named = event_at(plan, index);

	return !plan->is_refused[index] && !named->system_wide &&
	       named->event.type != PERF_TYPE_SOFTWARE &&
	       named->event.type != PERFCTR_TYPE_TSC;
}

static int find(const struct bunch *bunch, unsigned int event)
{
	for (unsigned int i = 0; i < bunch->size; i++)
		if (bunch->events[i] == event)
			return i;
	return -1;
}

/* Returns false if there is no room. */
static bool add(struct bunch *bunch, unsigned int event)
{
	if (bunch->size == PERFCTR_SET_MAX_EVENTS)
		return false;
	bunch->events[bunch->size++] = event;
	return true;
}

static bool merge(struct bunch *bunch, const struct bunch *more)
{
	for (unsigned int i = 0; i < more->size; i++)
		if (find(bunch, more->events[i]) < 0 &&
		    !add(bunch, more->events[i]))
			return false;
	return true;
}

/* Any other failure is for the real attempt to explain. */
static bool fits(const struct perfctr_plan *plan, const struct bunch *bunch)
{
	const struct perfctr_set_options options = { .size = sizeof(options),
						     .kernel_reads = 1 };
	struct perfctr_set_event events[PERFCTR_SET_MAX_EVENTS];
	unsigned int count = 0;
	struct perfctr_set *set;

	for (unsigned int i = 0; i < bunch->size; i++) {
		if (!needs_counter(plan, bunch->events[i]))
			continue;
		events[count] = event_at(plan, bunch->events[i])->event;
		events[count].flags &= ~PERFCTR_EVENT_GROUPED;
		event_drop_unused_period(&events[count++], NULL);
	}
	if (count < 2)
		return true;
	set = perfctr_set_open_events(events, NULL, count, &options);
	perfctr_set_close(set);
	return set ||
	       perfctr_error_refusal()->reason != PERFCTR_REASON_NO_COUNTER;
}

/* Gives @group the events of @bunch, which begins with its own, if there is room. */
static bool grow(struct packer *packer, struct group *group,
		 const struct bunch *bunch)
{
	unsigned int i, nr_repeats = packer->nr_repeats;

	for (i = group->members.size; i < bunch->size; i++)
		nr_repeats += packer->is_placed[bunch->events[i]];
	if (plan_nr_events(packer->plan) + nr_repeats > MAX_COUNTS ||
	    !fits(packer->plan, bunch))
		return false;
	packer->nr_repeats = nr_repeats;
	group->members = *bunch;
	for (i = 0; i < bunch->size; i++)
		packer->is_placed[bunch->events[i]] = true;
	return true;
}

/* In the group that lacks the fewest of them and can take those, or in a new one. */
static const struct group *place(struct packer *packer,
				 const struct bunch *wanted)
{
	struct group *group, *end = packer->groups + packer->nr_groups;

	for (unsigned int lacks = 0; lacks <= wanted->size; lacks++) {
		for (group = packer->groups; group < end; group++) {
			struct bunch both = group->members;

			if (!merge(&both, wanted) ||
			    both.size != group->members.size + lacks)
				continue;
			if (!lacks ||
			    (!group->is_closed && grow(packer, group, &both)))
				return group;
		}
	}
	if (packer->nr_groups == MAX_COUNTS || !grow(packer, end, wanted))
		return NULL;
	packer->nr_groups++;
	return end;
}

/* The next event that is counted, if it is in the same braces; or else 0. */
static unsigned int next_member(const struct perfctr_plan *plan,
				unsigned int index)
{
	while (++index < plan_nr_events(plan))
		if (!plan->is_refused[index])
			return event_at(plan, index)->event.flags &
					       PERFCTR_EVENT_GROUPED ?
				       index :
				       0;
	return 0;
}

static int take_users_groups(struct packer *packer)
{
	const struct perfctr_plan *plan = packer->plan;

	for (unsigned int i = 0; i < plan_nr_events(plan); i++) {
		struct group *group = &packer->groups[packer->nr_groups];
		unsigned int member = i;

		if (plan->is_refused[i] || packer->is_placed[i] ||
		    !next_member(plan, i))
			continue;
		group->is_closed = true;
		packer->nr_groups++;
		do {
			if (!add(&group->members, member))
				return event_fail(
					event_at(plan, member)->name, E2BIG,
					"a group holds %d events at most; split it",
					PERFCTR_SET_MAX_EVENTS);
			packer->is_placed[member] = true;
		} while ((member = next_member(plan, member)));
	}
	return 0;
}

/* Those that need a counter. There are none if they could never be together. */
static struct bunch events_of(const struct perfctr_plan *plan,
			      const struct perfctr_metric *metric)
{
	struct bunch bunch = {};
	int position;

	for (unsigned int i = 0; perfctr_metric_event(metric, i, &position);
	     i++)
		if (needs_counter(plan, position) &&
		    find(&bunch, position) < 0 && !add(&bunch, position))
			return (struct bunch){};
	return bunch;
}

/* The largest first, since the small ones then find a group that has them. */
static void place_metrics(struct packer *packer)
{
	const struct perfctr_plan *plan = packer->plan;

	for (unsigned int size = PERFCTR_SET_MAX_EVENTS; size; size--) {
		for (unsigned int i = 0; i < plan->info.nr_metrics; i++) {
			struct bunch bunch = events_of(plan, plan->metrics[i]);

			if (bunch.size == size)
				packer->homes[i] = place(packer, &bunch);
		}
	}
}

static void place_the_rest(struct packer *packer)
{
	for (unsigned int i = 0; i < plan_nr_events(packer->plan); i++)
		if (!packer->is_placed[i] && needs_counter(packer->plan, i))
			place(packer, &(struct bunch){ 1, { i } });
}

/* The groups that we made are full, but the user's may share a pass. */
static void choose_passes(struct packer *packer)
{
	struct perfctr_plan *plan = packer->plan;
	struct bunch last = {};

	for (unsigned int i = 0; i < packer->nr_groups; i++) {
		struct group *group = &packer->groups[i];
		bool has_room = true;

		for (unsigned int j = 0; j < group->members.size; j++)
			has_room &= add(&last, group->members.events[j]);
		if (i && (!has_room || !fits(plan, &last))) {
			plan->info.nr_passes++;
			last = group->members;
		}
		group->pass = plan->info.nr_passes - 1;
	}
}

/* An event's first count has its own place, and each repeat a new one. */
static void number_counts(struct packer *packer)
{
	struct perfctr_plan *plan = packer->plan;

	for (unsigned int i = 0; i < packer->nr_groups; i++) {
		struct group *group = &packer->groups[i];

		for (unsigned int j = 0; j < group->members.size; j++) {
			unsigned int event = group->members.events[j];
			unsigned int count = plan->places[event].group ?
						     plan->info.nr_counts++ :
						     event;

			group->positions[j] = count;
			plan->event_of[count] = event;
			plan->places[count] =
				(struct place){ i + 1, group->pass };
		}
	}
}

static void rebind(const struct perfctr_plan *plan,
		   struct perfctr_metric *metric, const struct group *home)
{
	int pass = -1;

	for (unsigned int i = 0; i < metric->value.nr_steps; i++) {
		struct step *step = &metric->value.steps[i];
		int member;

		if (!step->event || !needs_counter(plan, step->position))
			continue;
		member = home ? find(&home->members, step->position) : -1;
		if (member >= 0)
			step->position = home->positions[member];
		if (pass >= 0 && pass != plan->places[step->position].pass)
			metric->status |= PERFCTR_METRIC_ESTIMATE;
		pass = plan->places[step->position].pass;
	}
}

static bool all_fit(const struct perfctr_plan *plan)
{
	struct bunch all = {};

	for (unsigned int i = 0; i < plan_nr_events(plan); i++)
		if (needs_counter(plan, i) && !add(&all, i))
			return false;
	return fits(plan, &all);
}

static bool has_users_group(const struct perfctr_plan *plan)
{
	for (unsigned int i = 0; i < plan_nr_events(plan); i++)
		if (event_at(plan, i)->event.flags & PERFCTR_EVENT_GROUPED)
			return true;
	return false;
}

static int pack(struct packer *packer, bool is_crowded)
{
	struct perfctr_plan *plan = packer->plan;
	int error = take_users_groups(packer);

	if (error)
		return error;
	if (is_crowded) {
		place_metrics(packer);
		place_the_rest(packer);
		if (plan->flags & PERFCTR_PLAN_PASSES)
			choose_passes(packer);
	}
	number_counts(packer);
	for (unsigned int i = 0; i < plan->info.nr_metrics; i++)
		rebind(plan, plan->metrics[i], packer->homes[i]);
	return 0;
}

int plan_make_groups(struct perfctr_plan *plan, bool has_metrics)
{
	bool is_crowded = (has_metrics || plan->flags & PERFCTR_PLAN_PASSES) &&
			  !(plan->flags & PERFCTR_PLAN_NO_GROUPS) &&
			  !all_fit(plan);
	struct packer *packer;
	int error;

	plan->info.nr_passes = 1;
	plan->info.nr_counts = plan_nr_events(plan);
	for (unsigned int i = 0; i < plan->info.nr_counts; i++)
		plan->event_of[i] = i;
	if (!is_crowded && !has_users_group(plan))
		return 0;
	packer = calloc(1, sizeof(*packer));
	if (!packer)
		return plan_fail_memory();
	packer->plan = plan;
	error = pack(packer, is_crowded);
	free(packer);
	return error;
}
