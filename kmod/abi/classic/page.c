// SPDX-License-Identifier: GPL-2.0
#include "kmod/abi/signal.h"
#include "kmod/core/target.h"
#include "page.h"

#define CSTATUS_TSC BIT(31)

/* Differences have 32 bits: this suffices for 80 billion events a second. */
#define REFRESH_NS (50 * NSEC_PER_MSEC)

static void pctr_classic_page_publish(struct counter_set *set)
{
	struct classic_page *page = set->private;
	const struct perfctr_slot *slot = page->fast->user->slots;
	struct perfctr_cpu_state *user = page->user;
	unsigned int i, cstatus = page->cstatus;
	u64 now;

	if (!atomic_read(&page->nr_mappings) || !READ_ONCE(set->live) ||
	    !READ_ONCE(page->set))
		return;
	now = pctr_arch_tsc();
	for (i = 0; i < perfctr_cstatus_nrctrs(page->cstatus); i++, slot++) {
		user->pmc[i].sum = slot->sum;
		user->pmc[i].start = slot->start;
		/* The old map is still a legal operand. */
		if (slot->index)
			user->pmc[i].map = slot->index - 1;
		else
			cstatus &= ~CSTATUS_TSC;
	}
	/* tsc_start is the reader's sequence count too, so it always moves. */
	if (page->cstatus & CSTATUS_TSC) {
		user->tsc_start = now;
		user->tsc_sum =
			slot->sum + (slot->index ? now - slot->start : 0);
	}
	if (READ_ONCE(set->overflow.sent) &&
	    (page->fast->hardware || !(page->cstatus & CSTATUS_TSC)))
		cstatus = page->cstatus & CSTATUS_TSC;
	user->cstatus = cstatus;
}

static void show_cstatus(struct classic_page *page, unsigned int cstatus)
{
	WRITE_ONCE(page->fast->user->cstatus, cstatus);
	WRITE_ONCE(page->user->cstatus, cstatus);
}

static bool pctr_classic_page_overflow(struct counter_set *set, u32 mask)
{
	struct classic_page *page = set->private;

	/* With the TSC on, the state still runs, and publishing shows the rest. */
	if (!(page->cstatus & CSTATUS_TSC))
		show_cstatus(page, 0);
	/* The state stays suspended, whether or not the signal could be sent. */
	pctr_signal_send(page->signo, 0, mask);
	return true;
}

static void pctr_classic_page_resume(struct counter_set *set)
{
	struct classic_page *page = set->private;

	if (!(page->cstatus & CSTATUS_TSC))
		show_cstatus(page, page->cstatus);
}

static void pctr_classic_page_start(struct counter_set *set)
{
	struct classic_page *page = set->private;

	WRITE_ONCE(page->set, set);
}

static void hide_set(struct classic_page *page)
{
	WRITE_ONCE(page->set, NULL);
	show_cstatus(page, 0);
}

static void pctr_classic_page_end(struct counter_set *set)
{
	hide_set(set->private);
}

void pctr_classic_page_withdraw(struct classic_page *page)
{
	hide_set(page);
	pctr_page_withdraw(page->fast);
}

void pctr_classic_page_reset(struct classic_page *page, unsigned int cstatus,
			     const struct perfctr_sum_ctrs *sums)
{
	struct perfctr_cpu_state *user = page->user;
	unsigned int i;

	for (i = 0; i < PERFCTR_MAX_SLOTS; i++)
		user->pmc[i].sum = sums->pmc[i];
	user->tsc_sum = sums->tsc;
	user->tsc_start = pctr_arch_tsc();
	WRITE_ONCE(page->fast->user->cstatus, cstatus);
	if (perfctr_cstatus_nrctrs(cstatus))
		cstatus &= ~CSTATUS_TSC;
	WRITE_ONCE(user->cstatus, cstatus);
}

/* Returns whether the thread is counting here. Without the TSC, nobody reads. */
static bool refresh_if_here(struct classic_page *page)
{
	struct counter_set *set = READ_ONCE(page->set);

	if (page->fast->task != current || !set)
		return false;
	/* Interrupts are off, which holds the set. Pairs with pctr_set_publish(). */
	if (!smp_load_acquire(&set->live))
		return false;
	if (!(page->cstatus & CSTATUS_TSC) ||
	    !pctr_target_is_here(set->targets[0]))
		return false;
	pctr_target_refresh_here(set->targets[0]);
	return true;
}

static enum hrtimer_restart pctr_classic_page_on_timer(struct hrtimer *timer)
{
	struct classic_page *page =
		container_of(timer, struct classic_page, timer);

	if (!atomic_read(&page->nr_mappings))
		return HRTIMER_NORESTART;
	refresh_if_here(page);
	hrtimer_forward_now(timer, REFRESH_NS);
	return HRTIMER_RESTART;
}

static void start_timer(struct classic_page *page)
{
	if (atomic_read(&page->nr_mappings))
		hrtimer_start(&page->timer, REFRESH_NS,
			      HRTIMER_MODE_REL_PINNED_HARD);
}

static void pctr_classic_page_switch_in(struct counter_set *set)
{
	start_timer(set->private);
}

static void pctr_classic_page_switch_out(struct counter_set *set)
{
	struct classic_page *page = set->private;

	if (hrtimer_is_queued(&page->timer))
		hrtimer_try_to_cancel(&page->timer);
}

const struct set_ops pctr_classic_page_ops = {
	.start = pctr_classic_page_start,
	.end = pctr_classic_page_end,
	.publish = pctr_classic_page_publish,
	.switch_in = pctr_classic_page_switch_in,
	.switch_out = pctr_classic_page_switch_out,
	.overflow = pctr_classic_page_overflow,
	.resume = pctr_classic_page_resume,
};

static void pctr_classic_page_refresh(void *page)
{
	if (refresh_if_here(page))
		start_timer(page);
}

static void pctr_classic_page_vm_open(struct vm_area_struct *vma)
{
	struct classic_page *page = vma->vm_private_data;

	pctr_page_grant_reads(page->fast, vma->vm_mm);
	/* A thread that is not found running does the same when it next runs. */
	if (atomic_inc_return(&page->nr_mappings) == 1)
		smp_call_function_single(task_cpu(page->fast->task),
					 pctr_classic_page_refresh, page, true);
}

static void pctr_classic_page_vm_close(struct vm_area_struct *vma)
{
	struct classic_page *page = vma->vm_private_data;

	pctr_page_revoke_reads(page->fast, vma->vm_mm);
	atomic_dec(&page->nr_mappings);
}

static vm_fault_t pctr_classic_page_vm_fault(struct vm_fault *vmf)
{
	struct classic_page *page = vmf->vma->vm_private_data;

	vmf->page = virt_to_page(page->user);
	get_page(vmf->page);
	return 0;
}

static const struct vm_operations_struct vm_operations = {
	.open = pctr_classic_page_vm_open,
	.close = pctr_classic_page_vm_close,
	.fault = pctr_classic_page_vm_fault,
};

int pctr_classic_page_mmap(struct classic_page *page,
			   struct vm_area_struct *vma)
{
	int error;

	if (vma->vm_pgoff)
		return pctr_page_mmap(page->fast, vma);
	error = pctr_page_prepare_vma(vma);
	if (error)
		return error;
	vma->vm_private_data = page;
	vma->vm_ops = &vm_operations;
	pctr_classic_page_vm_open(vma);
	/* This only saves the first fault, so it may fail. */
	vm_insert_page(vma, vma->vm_start, virt_to_page(page->user));
	return 0;
}

struct classic_page *pctr_classic_page_alloc(struct task_struct *task)
{
	struct classic_page *page = kzalloc(sizeof(*page), GFP_KERNEL_ACCOUNT);

	if (!page)
		return NULL;
	hrtimer_setup(&page->timer, pctr_classic_page_on_timer, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_HARD);
	page->user = (void *)get_zeroed_page(COMPAT_GFP_MAPPED);
	page->fast = pctr_page_alloc(task, true);
	if (page->user && page->fast)
		return page;
	pctr_classic_page_free(page);
	return NULL;
}

void pctr_classic_page_free(struct classic_page *page)
{
	if (!page)
		return;
	hrtimer_cancel(&page->timer);
	pctr_page_free(page->fast);
	free_page((unsigned long)page->user);
	kfree(page);
}
