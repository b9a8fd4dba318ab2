// SPDX-License-Identifier: GPL-2.0
#include "hybrid.h"
#include "page.h"

/* The clock and perf start at different points of a switch, at most this apart. */
#define SWITCH_NS (20 * NSEC_PER_USEC)

static bool shares_period(const struct counter *counter)
{
	const struct perfctr_set_event *spec =
		&pctr_counter_event(counter)->spec;

	return counter->nr_perf_events > 1 && spec->period &&
	       !(spec->flags & PERFCTR_EVENT_FREQUENCY);
}

bool pctr_hybrid_needs_clock(struct counter *clock)
{
	struct counter *counter;

	for (counter = pctr_counter_first(clock); counter < clock; counter++)
		if (counter->missing_types || shares_period(counter))
			return true;
	return false;
}

bool pctr_hybrid_switch_in(struct counter *clock, const struct core_pmu *pmu)
{
	const struct core_pmu *here = pctr_pmu_of_cpu(smp_processor_id());
	/* A CPU that is online for the first time may be of any type. */
	unsigned int types = here ? BIT(here - pctr_core_pmus) : UINT_MAX;
	struct counter *counter;

	if (here && here != pmu)
		return false;
	for (counter = pctr_counter_first(clock); counter < clock; counter++)
		if (counter->missing_types & types)
			pctr_counter_latch(counter, PERFCTR_STATUS_PARTIAL);
	atomic64_inc(&clock->starts);
	return here;
}

static void take_period(struct counter *counter, struct perf_event *perf,
			void *data)
{
	struct perf_event *source = data;

	if (counter == pctr_counter_of(source) && perf != source)
		pctr_perf_set_period_left(perf, pctr_perf_period_left(source));
}

/* What is left of a period goes with the thread, to wherever it runs next. */
static void pass_period_on(struct counter *counter, struct perf_event *perf,
			   void *clock)
{
	/* pctr_overflow_resume() sets the periods of a suspended counter itself. */
	if (pctr_counter_first(counter) != pctr_counter_first(clock) ||
	    !shares_period(counter) || READ_ONCE(counter->suspended) ||
	    pctr_perf_pmu(perf)->type !=
		    pctr_pmu_of_cpu(smp_processor_id())->type)
		return;
	/* perf may take the clock off the CPU before the counter. */
	if (pctr_perf_is_active(perf)) {
		pctr_perf_update_here(perf);
		/* An NMI during the read may have published half of it. */
		if (counter->slot && !pctr_perf_is_inherited(perf))
			pctr_page_publish(counter);
	}
	pctr_counter_visit(current, take_period, perf);
}

void pctr_hybrid_switch_out(struct counter *clock)
{
	struct counter *counter = pctr_counter_first(clock);

	while (counter < clock && !shares_period(counter))
		counter++;
	/* Pairs with pctr_set_publish(). */
	if (counter < clock && smp_load_acquire(&clock->set->live))
		pctr_counter_visit(current, pass_period_on, clock);
}

u64 pctr_hybrid_time_enabled(struct counter *counter, u64 running)
{
	struct counter *clock =
		pctr_counter_first(counter) + counter->set->nr_counters - 1;
	struct perfctr_count count;
	u64 time = 0;
	unsigned int i;

	/* The set is older than the second core type. */
	if (pctr_counter_event(clock)->kind != EVENT_CORE_TYPE_CLOCK)
		return running;
	for (i = 0; i < clock->nr_perf_events; i++) {
		if (counter->missing_types & BIT(i))
			continue;
		pctr_perf_read(clock->perf_events[i], &count);
		time += count.value;
	}
	if (time <= running + atomic64_read(&clock->starts) * SWITCH_NS &&
	    !(atomic_read(&counter->status) & PERFCTR_STATUS_MULTIPLEXED))
		return running;
	return max(time, running);
}
