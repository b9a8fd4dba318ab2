// SPDX-License-Identifier: LGPL-2.1-or-later
#include "counting.h"

#include <linux/perf_event.h>
#include <sys/param.h>

#include "cli/message.h"

int counting_open(struct counting *counting, const struct selection *selection,
		  unsigned int pass, const struct perfctr_set_options *options)
{
	const struct perfctr_plan_info *info = selection->info;
	const struct perfctr_planned_set *planned = info->sets;

	while (planned->pass < pass)
		planned++;
	*counting =
		(struct counting){ .selection = selection, .planned = planned };
	for (; planned < info->sets + info->nr_sets && planned->pass == pass;
	     planned++) {
		struct perfctr_set *set =
			perfctr_set_open_events(planned->events, planned->names,
						planned->nr_events, options);
		int error = -errno;

		if (!set) {
			counting_close(counting);
			counting->planned = planned;
			return error;
		}
		counting->sets[counting->nr_sets++] = set;
	}
	return 0;
}

void counting_close(struct counting *counting)
{
	while (counting->nr_sets)
		perfctr_set_close(counting->sets[--counting->nr_sets]);
}

/* Threads that were born at once may have their rows in another order. */
static int read_same_row(const struct perfctr_set *set, unsigned int row,
			 unsigned int id, struct perfctr_set_state *state)
{
	int error = perfctr_set_state(set, row, state);

	for (unsigned int other = 1; !error && state->target_id != id;
	     other++) {
		if (other > state->nr_targets)
			return perfctr_set_state(set, row, state);
		error = perfctr_set_state(set, other, state);
	}
	return error;
}

int counting_read(const struct counting *counting, unsigned int row,
		  struct perfctr_count *counts, struct counting_row *about)
{
	struct perfctr_set_state state;

	for (unsigned int i = 0; i < counting->nr_sets; i++) {
		const struct perfctr_set *set = counting->sets[i];
		int error = i && row ?
				    read_same_row(set, row, about->id, &state) :
				    perfctr_set_state(set, row, &state);

		if (error)
			return error;
		if (!i)
			*about = (struct counting_row){ state.target_id,
							state.nr_targets };
		about->nr_rows = MIN(about->nr_rows, state.nr_targets);
		for (unsigned int j = 0; j < state.nr_events; j++)
			counts[counting->planned[i].positions[j]] =
				state.counts[j];
	}
	return 0;
}

void counts_copy_pass(const struct selection *selection, unsigned int pass,
		      struct perfctr_count *to,
		      const struct perfctr_count *from)
{
	for (unsigned int i = 0; i < selection->info->nr_sets; i++) {
		const struct perfctr_planned_set *set =
			&selection->info->sets[i];

		for (unsigned int j = 0;
		     set->pass == pass && j < set->nr_events; j++)
			to[set->positions[j]] = from[set->positions[j]];
	}
}

const char *events_advise_on_counters(const struct perfctr_set_event *events,
				      unsigned int count)
{
	struct perfctr_machine machine;
	unsigned int needed = 0;

	while (count--)
		needed += events[count].type != PERF_TYPE_SOFTWARE;
	if (perfctr_get_machine(&machine) || needed > machine.nr_counters)
		return "count fewer events";
	return "stop the counters' other users, which 'perfctr sets' and 'perfctr doctor' show";
}

static int fail_open(const struct perfctr_planned_set *set, const char *remedy)
{
	struct perfctr_set_reply refusal = *perfctr_error_refusal();
	const char *name;

	if (!refusal.event || refusal.event > set->nr_events)
		return fail_library();
	name = set->names[refusal.event - 1];
	if (refusal.reason == PERFCTR_REASON_NO_COUNTER)
		return fail(
			"cannot count %s: no hardware counter is left for it; %s%s",
			name,
			events_advise_on_counters(set->events, set->nr_events),
			remedy);
	if (refusal.reason == PERFCTR_REASON_NEEDS_CPUS)
		return fail(
			"cannot count %s: an uncore or energy event belongs to no thread; use 'perfctr stat -a'",
			name);
	return fail_library();
}

int counting_fail_open(const struct counting *counting, bool is_exact)
{
	/* Attaching may have failed before any set was tried. */
	if (!counting->planned)
		return fail_library();
	return fail_open(counting->planned,
			 is_exact ? ", or leave out --exact" : "");
}

int events_fail_open(const struct perfctr_event_list *events)
{
	if (!events)
		return fail_library();
	return fail_open(
		&(struct perfctr_planned_set){
			.nr_events = perfctr_event_list_size(events),
			.events = perfctr_event_list_events(events),
			.names = perfctr_event_list_names(events) },
		"");
}
