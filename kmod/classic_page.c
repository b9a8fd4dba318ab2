// SPDX-License-Identifier: GPL-2.0
/* It is derived from the fast page, and only while it is mapped. */
#include "arch/arch.h"
#include "classic_page.h"
#include "target.h"

#define CSTATUS_TSC BIT(31)

/* Differences have 32 bits: this suffices for 80 billion events a second. */
#define REFRESH_NS (50 * NSEC_PER_MSEC)

void classic_page_update(struct cset *set)
{
	unsigned int i, count = perfctr_cstatus_nrctrs(set->cstatus);
	const struct perfctr_slot *slot = set->pages->fast->slots;
	struct perfctr_cpu_state *page = set->pages->classic;
	unsigned int cstatus = set->cstatus;
	u64 now = arch_ticks();

	if (!READ_ONCE(set->live) || !READ_ONCE(set->pages->set))
		return;
	for (i = 0; i < count; i++, slot++) {
		page->pmc[i].sum = slot->sum;
		page->pmc[i].start = slot->start;
		/* The old map is still a legal operand. */
		if (slot->index)
			page->pmc[i].map = slot->index - 1;
		else
			cstatus &= ~CSTATUS_TSC;
	}
	/* tsc_start is the reader's sequence count too, so it always moves. */
	if (set->cstatus & CSTATUS_TSC) {
		page->tsc_start = now;
		page->tsc_sum =
			slot->sum + (slot->index ? now - slot->start : 0);
	}
	if (READ_ONCE(set->overflow.sent) &&
	    (set->pages->hardware || !(set->cstatus & CSTATUS_TSC)))
		cstatus = set->cstatus & CSTATUS_TSC;
	page->cstatus = cstatus;
}

void classic_page_suspend(struct cset *set, bool suspended)
{
	unsigned int cstatus = suspended ? 0 : set->cstatus;

	/* With the TSC on, the state still runs and the hooks show the rest. */
	if (set->cstatus & CSTATUS_TSC)
		return;
	WRITE_ONCE(set->pages->fast->cstatus, cstatus);
	WRITE_ONCE(set->pages->classic->cstatus, cstatus);
}

void classic_page_reset(struct pages *pages, unsigned int cstatus,
			const struct perfctr_sum_ctrs *sums)
{
	struct perfctr_cpu_state *page = pages->classic;
	unsigned int i;

	for (i = 0; i < PERFCTR_MAX_SLOTS; i++)
		page->pmc[i].sum = sums->pmc[i];
	page->tsc_sum = sums->tsc;
	page->tsc_start = arch_ticks();
	WRITE_ONCE(pages->fast->cstatus, cstatus);
	if (perfctr_cstatus_nrctrs(cstatus))
		cstatus &= ~CSTATUS_TSC;
	WRITE_ONCE(page->cstatus, cstatus);
}

/* Returns whether the thread is counting here. Without the TSC, nobody reads. */
static bool sample(struct pages *pages)
{
	struct cset *set = READ_ONCE(pages->set);

	/* Interrupts are off, which holds the set. Pairs with cset_publish(). */
	if (pages->task != current || !set || !smp_load_acquire(&set->live) ||
	    !(set->cstatus & CSTATUS_TSC) || !target_is_here(set->targets[0]))
		return false;
	target_refresh_here(set->targets[0]);
	return true;
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	struct pages *pages = container_of(timer, struct pages, timer);

	if (!atomic_read(&pages->classic_maps))
		return HRTIMER_NORESTART;
	sample(pages);
	hrtimer_forward_now(timer, REFRESH_NS);
	return HRTIMER_RESTART;
}

void classic_page_switch_in(struct pages *pages)
{
	if (atomic_read(&pages->classic_maps))
		hrtimer_start(&pages->timer, REFRESH_NS,
			      HRTIMER_MODE_REL_PINNED_HARD);
}

void classic_page_switch_out(struct pages *pages)
{
	if (pages->classic && hrtimer_is_queued(&pages->timer))
		hrtimer_try_to_cancel(&pages->timer);
}

static void refresh_here(void *pages)
{
	if (sample(pages))
		classic_page_switch_in(pages);
}

void classic_page_refresh(struct pages *pages)
{
	/* A thread that is not found running does the same when it next runs. */
	smp_call_function_single(task_cpu(pages->task), refresh_here, pages,
				 true);
}

int classic_page_alloc(struct pages *pages)
{
	hrtimer_init(&pages->timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
	pages->timer.function = on_timer;
	pages->classic = (void *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
	return pages->classic ? 0 : -ENOMEM;
}

void classic_page_free(struct pages *pages)
{
	hrtimer_cancel(&pages->timer);
	free_page((unsigned long)pages->classic);
}
