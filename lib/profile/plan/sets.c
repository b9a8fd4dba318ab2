// SPDX-License-Identifier: LGPL-2.1-or-later
/* Writes the counts out as sets, each of one pass and of whole groups. */
#include <stdlib.h>

#include "plan.h"

/* The arrays have room for all counts, and each set has a stretch of them. */
struct writer {
	struct perfctr_plan *plan;
	struct perfctr_planned_set *sets;
	struct perfctr_set_event *events;
	const char **names;
	unsigned int *positions;
	unsigned int next;
	bool is_written[MAX_COUNTS];
};

static bool is_beside(const struct perfctr_plan *plan, unsigned int first,
		      unsigned int count)
{
	return count == first ||
	       (plan->places[first].group &&
		plan->places[first].group == plan->places[count].group);
}

static struct perfctr_planned_set *
set_with_room(struct writer *writer, unsigned int pass, unsigned int room)
{
	unsigned int *nr_sets = &writer->plan->info.nr_sets;
	struct perfctr_planned_set *set = writer->sets + *nr_sets;

	if (*nr_sets && set[-1].pass == pass &&
	    set[-1].nr_events + room <= PERFCTR_SET_MAX_EVENTS)
		return set - 1;
	++*nr_sets;
	*set = (struct perfctr_planned_set){
		.pass = pass,
		.events = writer->events + writer->next,
		.names = writer->names + writer->next,
		.positions = writer->positions + writer->next,
	};
	return set;
}

static void write_group(struct writer *writer, unsigned int first)
{
	const struct perfctr_plan *plan = writer->plan;
	struct perfctr_planned_set *set;
	unsigned int i, size = 0;

	for (i = first; i < plan->info.nr_counts; i++)
		size += is_beside(plan, first, i);
	set = set_with_room(writer, plan->places[first].pass, size);
	set->nr_events += size;
	for (i = first; i < plan->info.nr_counts; i++) {
		struct perfctr_set_event *event = &writer->events[writer->next];
		const struct named_event *named;

		if (!is_beside(plan, first, i))
			continue;
		named = event_list_get(plan->info.events, plan->event_of[i]);
		*event = named->event;
		event_drop_unused_period(event, NULL);
		event->flags &= ~PERFCTR_EVENT_GROUPED;
		if (i != first)
			event->flags |= PERFCTR_EVENT_GROUPED;
		writer->names[writer->next] = named->label;
		writer->positions[writer->next++] = i;
		writer->is_written[i] = true;
	}
}

int plan_make_sets(struct perfctr_plan *plan)
{
	unsigned int nr_counts = plan->info.nr_counts;
	struct writer writer = { .plan = plan };

	plan->sets = calloc(nr_counts, sizeof(*writer.sets) +
					       sizeof(*writer.events) +
					       sizeof(*writer.names) +
					       sizeof(*writer.positions));
	if (!plan->sets)
		return plan_fail_memory();
	plan->info.sets = writer.sets = plan->sets;
	writer.events = (void *)(writer.sets + nr_counts);
	writer.names = (void *)(writer.events + nr_counts);
	writer.positions = (void *)(writer.names + nr_counts);
	for (unsigned int pass = 0; pass < plan->info.nr_passes; pass++)
		for (unsigned int i = 0; i < nr_counts; i++)
			if (plan->places[i].pass == pass &&
			    !plan->is_refused[i] && !writer.is_written[i])
				write_group(&writer, i);
	return 0;
}
