// SPDX-License-Identifier: LGPL-2.1-or-later
#include "counting.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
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
	free(counting->kept);
	free(counting->of_cgroups);
	counting->kept = counting->of_cgroups = NULL;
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

static int read_whole(struct counting *counting, unsigned int row,
		      struct perfctr_count *counts, struct counting_row *about)
{
	struct perfctr_set_state state;

	perfctr_plan_clear(counting->selection->plan, counts);
	if (counting->cgroups)
		return counting_read_cgroup(counting, row, counts, about);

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

static void add_scaled(struct perfctr_count *to,
		       const struct perfctr_count *from, unsigned int nr_counts,
		       int factor)
{
	for (unsigned int i = 0; i < nr_counts; i++) {
		to[i].value += factor * from[i].value;
		to[i].time_enabled += factor * from[i].time_enabled;
		to[i].time_running += factor * from[i].time_running;
	}
}

int counting_read(struct counting *counting, unsigned int row,
		  struct perfctr_count *counts, struct counting_row *about)
{
	unsigned int nr_counts = counting->selection->info->nr_counts;
	int error = read_whole(counting, row, counts, about);

	if (counting->is_paused)
		add_scaled(counts, counts, nr_counts, -1);
	if (row < counting->nr_kept)
		add_scaled(counts, counting->kept + row * nr_counts, nr_counts,
			   1);
	return error;
}

int counting_toggle_pause(struct counting *counting)
{
	unsigned int nr_counts = counting->selection->info->nr_counts;
	struct perfctr_count counts[nr_counts];
	struct counting_row about = {};

	counting->is_paused = !counting->is_paused;
	for (unsigned int row = 0; row <= about.nr_rows; row++) {
		int error = read_whole(counting, row, counts, &about);

		if (error)
			return error;
		if (row == counting->nr_kept) {
			counting->kept = allocated(reallocarray(
				counting->kept, ++counting->nr_kept,
				sizeof(counts)));
			memset(counting->kept + row * nr_counts, 0,
			       sizeof(counts));
		}
		add_scaled(counting->kept + row * nr_counts, counts, nr_counts,
			   counting->is_paused ? 1 : -1);
	}
	return 0;
}

uint64_t counting_paused_ns(struct counting *counting)
{
	unsigned int nr_counts = counting->selection->info->nr_counts;
	struct perfctr_count whole[nr_counts];
	struct counting_row about;
	int64_t most = 0;

	if (read_whole(counting, 0, whole, &about))
		return 0;
	for (unsigned int i = 0; i < nr_counts; i++)
		most = MAX(most,
			   (int64_t)((counting->is_paused ?
					      whole[i].time_enabled :
					      0) -
				     (counting->nr_kept ?
					      counting->kept[i].time_enabled :
					      0)));
	return most;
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
			"cannot count %s: an uncore or energy event belongs to no thread or cgroup; use 'perfctr stat -a'",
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
