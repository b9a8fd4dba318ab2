// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reading a set, and the offsets behind reset, pause and resume. */
#include <sys/ioctl.h>

#include "device.h"
#include "set.h"

#define NOINLINE __attribute__((noinline))

static const struct perfctr_snapshot zeroes;

static int ask_state(const struct perfctr_set *set, unsigned int target,
		     struct perfctr_set_state *state)
{
	const struct perfctr_set_query query = { .target = target };
	int saved = errno;
	int error = perfctr_device_call(set->fd, PERFCTR_SET_READ,
					&perfctr_set_query_layout, &query,
					&perfctr_set_state_layout, state);

	errno = saved;
	return error;
}

/* Apart, so that only the reads that need it use this much stack. */
static NOINLINE int ask_in_full(const struct perfctr_set *set,
				struct perfctr_snapshot *totals)
{
	struct perfctr_set_state state;
	int error = ask_state(set, 0, &state);
	unsigned int i;

	if (error)
		return error;
	totals->status = 0;
	totals->lost = 0;
	for (i = 0; i < set->nr_events; i++) {
		const struct perfctr_count *count = &state.counts[i];

		totals->values[i] = count->value;
		totals->times[i].enabled = count->time_enabled;
		totals->times[i].running = count->time_running;
		totals->status |= count->status;
		if (count->status & PERFCTR_STATUS_LOST)
			totals->lost |= 1U << i;
	}
	return 0;
}

/* The kernel's totals, perhaps without the times. */
static inline int ask_values(const struct perfctr_set *set,
			     struct perfctr_snapshot *totals)
{
	int saved = errno;
	int status = ioctl(set->fd, PERFCTR_SET_VALUES, totals->values);

	if (status < 0) {
		status = -errno;
		errno = saved;
		return status;
	}
	/* The short read does not tell which event was lost. */
	if (status & PERFCTR_STATUS_LOST)
		return ask_in_full(set, totals);
	totals->status = status;
	totals->lost = 0;
	return 0;
}

static int ask_totals(struct perfctr_set *set, struct perfctr_snapshot *totals)
{
	if (set->has_rows)
		return perfctr_rows_ask(set, totals);
	return set->multiplexed ? ask_in_full(set, totals) :
				  ask_values(set, totals);
}

NOINLINE int perfctr_set_read_slowly(const struct perfctr_set *set,
				     uint64_t *values, unsigned int count)
{
	const struct perfctr_snapshot *source = set->paused;
	const uint64_t *offsets = zeroes.values;
	struct perfctr_snapshot totals;
	unsigned int i;
	int error = 0;

	if (count > set->nr_events) {
		error = -EINVAL;
	} else if (!source) {
		error = ask_values(set, &totals);
		source = &totals;
		offsets = set->reader.offsets;
	}
	for (i = 0; i < count; i++)
		values[i] = error || source->lost >> i & 1 ?
				    PERFCTR_NO_VALUE :
				    source->values[i] + offsets[i];
	return error ? error : (int)source->status;
}

int perfctr_set_read(const struct perfctr_set *set, uint64_t *values)
{
	return set->calls.read(set, values);
}

int perfctr_set_is_fast(const struct perfctr_set *set)
{
	const volatile struct perfctr_page *page = set->reader.page;
	unsigned int i;

	if (set->paused)
		return 1;
	for (i = 0; i < set->nr_events; i++)
		if (!page->slots[i].index)
			return 0;
	return set->owner == perfctr_this_thread();
}

static inline void stand_at(struct perfctr_set *set,
			    const struct perfctr_snapshot *snapshot)
{
	PERFCTR_BARRIER();
	set->paused = snapshot;
	set->reader.thread = 0;
	PERFCTR_BARRIER();
}

static inline void run(struct perfctr_set *set, uintptr_t owner)
{
	PERFCTR_BARRIER();
	set->paused = NULL;
	set->reader.thread = owner;
}

static NOINLINE int pause_slowly(struct perfctr_set *set)
{
	struct perfctr_snapshot *snapshot = &set->snapshot;
	unsigned int i;
	int error;

	if (set->paused)
		return 0;
	error = ask_totals(set, snapshot);
	if (error)
		return error;
	for (i = 0; i < set->nr_events; i++) {
		snapshot->values[i] += set->reader.offsets[i];
		snapshot->times[i].enabled += set->time_offsets[i].enabled;
		snapshot->times[i].running += set->time_offsets[i].running;
	}
	perfctr_rows_move(set, 1);
	stand_at(set, snapshot);
	return 0;
}

PERFCTR_INLINE int pause_events(struct perfctr_set *set, size_t count)
{
	/* An index proves that there is no status, now or in the snapshot. */
	if (set->reader.thread != perfctr_this_thread() ||
	    !perfctr_read_page(set->reader.page, set->reader.offsets,
			       set->snapshot.values, count))
		return pause_slowly(set);
	stand_at(set, &set->snapshot);
	return 0;
}

static NOINLINE int resume_slowly(struct perfctr_set *set)
{
	const struct perfctr_snapshot *paused = set->paused;
	struct perfctr_snapshot totals;
	int error = ask_totals(set, &totals);
	unsigned int i;

	if (error)
		return error;
	if (paused == &zeroes)
		perfctr_rows_clear(set);
	perfctr_rows_move(set, -1);
	for (i = 0; i < set->nr_events; i++) {
		set->reader.offsets[i] = paused->values[i] - totals.values[i];
		if (!set->multiplexed)
			continue;
		set->time_offsets[i].enabled =
			paused->times[i].enabled - totals.times[i].enabled;
		set->time_offsets[i].running =
			paused->times[i].running - totals.times[i].running;
	}
	run(set, set->owner);
	return 0;
}

PERFCTR_INLINE int resume_events(struct perfctr_set *set, size_t count)
{
	const struct perfctr_snapshot *paused = set->paused;
	const struct perfctr_page *page = set->reader.page;
	uintptr_t owner = set->owner;
	uint64_t sequence;
	size_t i;

	if (!paused)
		return 0;
	if (owner != perfctr_this_thread())
		return resume_slowly(set);
	do {
		sequence = perfctr_read_begin(page);
#pragma GCC unroll 8
		for (i = 0; i < count; i++)
			set->reader.offsets[i] =
				paused->values[i] -
				perfctr_read_slot(&page->slots[i], &sequence);
		if (!perfctr_read_failed(page, sequence)) {
			run(set, owner);
			return 0;
		}
	} while (sequence != PERFCTR_ASK_KERNEL);
	return resume_slowly(set);
}

/* A loop over a few counters would cost as much as reading them. */
#define DEFINE_CALLS(name, count)                                            \
	static int read_##name(const struct perfctr_set *set,                \
			       uint64_t *values)                             \
	{                                                                    \
		return perfctr_set_read_inline(set, values, count);          \
	}                                                                    \
	static int pause_##name(struct perfctr_set *set)                     \
	{                                                                    \
		return pause_events(set, count);                             \
	}                                                                    \
	static int resume_##name(struct perfctr_set *set)                    \
	{                                                                    \
		return resume_events(set, count);                            \
	}                                                                    \
	static const struct perfctr_set_calls calls_##name = { read_##name,  \
							       pause_##name, \
							       resume_##name }

DEFINE_CALLS(1, 1);
DEFINE_CALLS(2, 2);
DEFINE_CALLS(3, 3);
DEFINE_CALLS(4, 4);
DEFINE_CALLS(5, 5);
DEFINE_CALLS(6, 6);
DEFINE_CALLS(any, set->nr_events);

struct perfctr_set_calls perfctr_set_calls_for(unsigned int nr_events)
{
	static const struct perfctr_set_calls *const unrolled[] = {
		&calls_1, &calls_2, &calls_3, &calls_4, &calls_5, &calls_6,
	};

	return nr_events <= ARRAY_SIZE(unrolled) ? *unrolled[nr_events - 1] :
						   calls_any;
}

int perfctr_set_pause(struct perfctr_set *set)
{
	return set->calls.pause(set);
}

int perfctr_set_resume(struct perfctr_set *set)
{
	return set->calls.resume(set);
}

int perfctr_set_reset(struct perfctr_set *set)
{
	bool running = !set->paused;
	int error;

	stand_at(set, &zeroes);
	if (!running) {
		/* The status stays, as it does in the kernel. */
		memset(set->snapshot.values, 0, sizeof(set->snapshot.values));
		memset(set->snapshot.times, 0, sizeof(set->snapshot.times));
		perfctr_rows_clear(set);
		stand_at(set, &set->snapshot);
		return 0;
	}
	error = perfctr_set_resume(set);
	if (error)
		run(set, set->owner);
	return error;
}

static void apply_offsets(const struct perfctr_set *set, unsigned int event,
			  struct perfctr_count *count)
{
	const struct perfctr_snapshot *paused = set->paused;

	if (paused)
		count->value = paused->values[event];
	else
		count->value += set->reader.offsets[event];
	if (!set->multiplexed)
		return;
	if (paused) {
		count->time_enabled = paused->times[event].enabled;
		count->time_running = paused->times[event].running;
	} else {
		count->time_enabled += set->time_offsets[event].enabled;
		count->time_running += set->time_offsets[event].running;
	}
}

int perfctr_set_state(const struct perfctr_set *set, unsigned int target,
		      struct perfctr_set_state *state)
{
	int error = ask_state(set, target, state);
	unsigned int i;

	if (error)
		return error;
	if (target && set->has_rows)
		perfctr_rows_apply(set, target, state->counts);
	else
		for (i = 0; i < set->nr_events; i++)
			apply_offsets(set, i, &state->counts[i]);
	return 0;
}

uint64_t perfctr_count_estimate(const struct perfctr_count *count)
{
	long double estimate;

	if (count->status & PERFCTR_STATUS_LOST)
		return PERFCTR_NO_VALUE;
	if (!(count->status & PERFCTR_STATUS_MULTIPLEXED) ||
	    count->time_running >= count->time_enabled)
		return count->value;
	if (!count->time_running)
		return PERFCTR_NO_VALUE;
	estimate = (long double)count->value * count->time_enabled /
			   count->time_running +
		   0.5L;
	return estimate < PERFCTR_NO_VALUE ? (uint64_t)estimate :
					     PERFCTR_NO_VALUE;
}

const char *perfctr_status_name(unsigned int status)
{
	if (status & PERFCTR_STATUS_LOST)
		return "lost";
	if (status & PERFCTR_STATUS_CUT)
		return "cut";
	if (status & PERFCTR_STATUS_THROTTLED)
		return "throttled";
	/* A bit from a later module must not pass for exact. */
	if (status & ~PERFCTR_STATUS_MULTIPLEXED)
		return "partial";
	return status ? "estimated" : "exact";
}
