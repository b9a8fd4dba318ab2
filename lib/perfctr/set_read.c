// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reading any set, and the offsets behind reset, pause and resume. */
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "device.h"
#include "set.h"

#define NOINLINE __attribute__((noinline))

static const struct perfctr_snapshot zeroes;

/* NULL while the set runs. */
static const struct perfctr_snapshot *paused_at(const struct perfctr_set *set)
{
	if (!set_is_paused(set))
		return NULL;
	return set->reader.thread == AT_ZERO ? &zeroes : &set->snapshot;
}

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

/* Returns a negative errno. The C library's ioctl() and errno cost 40 instructions. */
static inline long bare_ioctl(int fd, unsigned int command, void *argument)
{
#if defined(__x86_64__)
	long result = SYS_ioctl;

	__asm__ __volatile__("syscall"
			     : "+a"(result)
			     : "D"(fd), "S"(command), "d"(argument)
			     : "rcx", "r11", "memory");
#elif defined(__aarch64__)
	register long result __asm__("x0") = fd;
	register long x1 __asm__("x1") = command;
	register void *x2 __asm__("x2") = argument;
	register long x8 __asm__("x8") = SYS_ioctl;

	__asm__ __volatile__("svc 0"
			     : "+r"(result)
			     : "r"(x1), "r"(x2), "r"(x8)
			     : "memory");
#else
	int saved = errno;
	long result = ioctl(fd, command, argument);

	if (result < 0)
		result = -errno;
	errno = saved;
#endif
	return result;
}

static bool may_use_page(const struct perfctr_set *set)
{
	return set->owner == perfctr_this_thread();
}

/* Reads the first @count events, but for the software ones. */
static bool read_slots(const struct perfctr_set *set, uint64_t *totals,
		       unsigned int count)
{
	const struct perfctr_page *page = set->reader.page;
	uint64_t sequence;
	unsigned int i;

	do {
		sequence = perfctr_read_begin(page);
		for (i = 0; i < count; i++)
			if (!(set->software >> i & 1))
				totals[i] = perfctr_read_slot(&page->slots[i],
							      &sequence);
		if (!perfctr_read_failed(page, sequence))
			return true;
	} while (sequence != PERFCTR_ASK_KERNEL);
	return false;
}

/*
 * The totals of the first @count events, in room for them all. Returns their status,
 * or a negative errno.
 */
static inline int read_totals(const struct perfctr_set *set, uint64_t *totals,
			      unsigned int count)
{
	/* An index proves that the event has no status. */
	if (may_use_page(set) && read_slots(set, totals, count) &&
	    (!(set->software & ~(UINT64_MAX << count)) ||
	     !bare_ioctl(set->fd, PERFCTR_SET_SOFTWARE_VALUES, totals)))
		return 0;
	return bare_ioctl(set->fd, PERFCTR_SET_VALUES, totals);
}

/* The kernel's totals, perhaps without the times. */
static int ask_values(const struct perfctr_set *set,
		      struct perfctr_snapshot *totals, unsigned int count)
{
	int status = read_totals(set, totals->values, count);

	if (status < 0)
		return status;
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
				  ask_values(set, totals, set->nr_events);
}

static NOINLINE int read_with_status(const struct perfctr_set *set,
				     uint64_t *values, unsigned int count)
{
	const struct perfctr_snapshot *source = paused_at(set);
	const uint64_t *offsets = zeroes.values;
	struct perfctr_snapshot totals;
	unsigned int i;
	int error = 0;

	if (count > set->nr_events) {
		error = -EINVAL;
	} else if (!source) {
		error = ask_values(set, &totals, count);
		source = &totals;
		offsets = set->reader.offsets;
	}
	for (i = 0; i < count; i++)
		values[i] = error || source->lost >> i & 1 ?
				    PERFCTR_NO_VALUE :
				    source->values[i] + offsets[i];
	return error ? error : (int)source->status;
}

static inline int add_offsets(const struct perfctr_set *set, uint64_t *values,
			      int status)
{
	size_t i = set->nr_events;

	/* Either a lost event or an error. */
	if (status & (PERFCTR_STATUS_LOST | INT_MIN))
		return read_with_status(set, values, set->nr_events);
	do
		values[i - 1] += set->reader.offsets[i - 1];
	while (--i);
	return status;
}

int perfctr_set_read_by_kernel(struct perfctr_set *set, uint64_t *values,
			       const struct perfctr_shortcut *unused)
{
	(void)unused;
	if (set->reader.thread != NO_OWNER)
		return read_with_status(set, values, set->nr_events);
	return add_offsets(set, values,
			   bare_ioctl(set->fd, PERFCTR_SET_VALUES, values));
}

int perfctr_set_read_slowly(const struct perfctr_set *set, uint64_t *values,
			    unsigned int count)
{
	if (set_is_paused(set) || count != set->nr_events)
		return read_with_status(set, values, count);
	return add_offsets(set, values, read_totals(set, values, count));
}

int perfctr_set_is_fast(const struct perfctr_set *set)
{
	const volatile struct perfctr_page *page = set->reader.page;
	unsigned int i;

	if (set_is_paused(set))
		return 1;
	for (i = 0; i < set->nr_events; i++)
		if (!page->slots[i].index)
			return 0;
	return may_use_page(set);
}

int perfctr_set_pause_slowly(struct perfctr_set *set)
{
	struct perfctr_snapshot *snapshot = &set->snapshot;
	unsigned int i;
	int error;

	if (set_is_paused(set))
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
	set_enter(set, PAUSED(set->owner));
	return 0;
}

int perfctr_set_resume_slowly(struct perfctr_set *set)
{
	const struct perfctr_snapshot *paused = paused_at(set);
	struct perfctr_snapshot totals;
	unsigned int i;
	int error;

	if (!paused)
		return 0;
	error = ask_totals(set, &totals);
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
	set_enter(set, set->owner);
	return 0;
}

int perfctr_set_reset(struct perfctr_set *set)
{
	bool running = !set_is_paused(set);
	int error;

	set_enter(set, AT_ZERO);
	if (!running) {
		/* The status stays, as it does in the kernel. */
		memset(set->snapshot.values, 0, sizeof(set->snapshot.values));
		memset(set->snapshot.times, 0, sizeof(set->snapshot.times));
		perfctr_rows_clear(set);
		set_enter(set, PAUSED(set->owner));
		return 0;
	}
	if (may_use_page(set) &&
	    perfctr_read_shortcuts(set->reader.page,
				   set->reader.page->shortcuts, zeroes.values,
				   -1, set->reader.offsets, set->nr_events))
		error = 0;
	else
		error = perfctr_set_resume_slowly(set);
	set_enter(set, set->owner);
	return error;
}

static void apply_offsets(const struct perfctr_set *set, unsigned int event,
			  struct perfctr_count *count)
{
	const struct perfctr_snapshot *paused = paused_at(set);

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
