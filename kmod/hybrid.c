// SPDX-License-Identifier: GPL-2.0
#include "hybrid.h"
#include "pages.h"

/* perf and the clock start and stop at slightly different points of a switch. */
#define CLOCK_TOLERANCE_SHIFT 3

static bool shares_period(const struct counter *counter)
{
	const struct perfctr_set_event *spec = &counter_event(counter)->spec;

	return counter->nr_parts > 1 && spec->period &&
	       !(spec->flags & PERFCTR_EVENT_FREQUENCY);
}

bool hybrid_needs_clock(struct counter *clock)
{
	struct counter *counter;

	for (counter = counter_first(clock); counter < clock; counter++)
		if (counter->missing_types || shares_period(counter))
			return true;
	return false;
}

bool hybrid_switch_in(struct counter *clock, const struct core_pmu *pmu)
{
	const struct core_pmu *here = pmu_of_cpu(smp_processor_id());
	/* A CPU that is online for the first time may be of any type. */
	unsigned int types = here ? BIT(here - core_pmus) : UINT_MAX;
	struct counter *counter;

	if (here && here != pmu)
		return false;
	for (counter = counter_first(clock); counter < clock; counter++)
		if (counter->missing_types & types)
			counter_latch(counter, PERFCTR_STATUS_PARTIAL);
	return here;
}

static void take_period(struct counter *counter, struct perf_event *part,
			void *data)
{
	struct perf_event *source = data;

	if (counter == counter_of(source) && part != source)
		local64_set(&part->hw.period_left,
			    local64_read(&source->hw.period_left));
}

/* What is left of a period goes with the thread, to wherever it runs next. */
static void pass_period_on(struct counter *counter, struct perf_event *part,
			   void *clock)
{
	/* overflow_resume() sets the periods of a suspended counter itself. */
	if (counter_first(counter) != counter_first(clock) ||
	    !shares_period(counter) || READ_ONCE(counter->suspended) ||
	    part->pmu->type != pmu_of_cpu(smp_processor_id())->type)
		return;
	/* perf may take the clock off the CPU before the counter. */
	if (part->state == PERF_EVENT_STATE_ACTIVE) {
		part->pmu->read(part);
		/* An NMI during the read may have published half of it. */
		if (counter->slot && !part->parent)
			pages_publish(counter);
	}
	counter_visit(current, take_period, part);
}

void hybrid_switch_out(struct counter *clock)
{
	/* Pairs with cset_publish(). */
	if (smp_load_acquire(&clock->set->live))
		counter_visit(current, pass_period_on, clock);
}

static u64 time_on_own_types(struct counter *counter)
{
	struct counter *clock =
		counter_first(counter) + counter->set->nr_counters - 1;
	u64 time = 0, enabled, running;
	unsigned int i;

	/* The set is older than the second core type. */
	if (counter_event(clock)->kind != EVENT_CORE_TYPE_CLOCK)
		return 0;
	for (i = 0; i < clock->nr_parts; i++)
		if (!(counter->missing_types & BIT(i)))
			time += perf_event_read_value(clock->parts[i], &enabled,
						      &running);
	return time;
}

u64 hybrid_time_enabled(struct counter *counter, u64 running)
{
	u64 time = time_on_own_types(counter);

	if (running >= time - (time >> CLOCK_TOLERANCE_SHIFT) &&
	    !(atomic_read(&counter->status) & PERFCTR_STATUS_MULTIPLEXED))
		return running;
	return max(time, running);
}
