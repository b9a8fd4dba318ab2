// SPDX-License-Identifier: GPL-2.0
#include "counter.h"
#include "hook.h"
#include "page.h"

#define HOOK_TESTS 8

/* What other address spaces get instead. */
static struct page *blank;

static bool may_show(const struct counter *counter)
{
	/* An NMI inside pmu->read() sees a new start with an old count. */
	return !(atomic_read(&counter->status) & ~PERFCTR_STATUS_MULTIPLEXED) &&
	       !counter->suspended &&
	       !(READ_ONCE(counter->set->reading) && in_nmi());
}

static void fill_slot(struct counter *counter)
{
	struct perfctr_slot *slot = counter->slot;
	u64 start;

	/* Pairs with pctr_set_publish(). */
	if (unlikely(!smp_load_acquire(&counter->set->live))) {
		slot->index = 0;
		return;
	}
	if (!counter->index || !may_show(counter)) {
		slot->sum = pctr_counter_sum(counter);
		slot->index = 0;
		return;
	}
	/* On AMD an NMI updates every counter, and announces only some. */
	do {
		start = pctr_perf_prev_count(counter->shown);
		slot->sum = pctr_counter_sum(counter);
	} while (unlikely(pctr_perf_prev_count(counter->shown) != start));
	slot->start = start;
	slot->mask = counter->mask;
	slot->index = counter->index;
}

/* perf starts a counter below zero and reloads it at zero, so its sign holds. */
static bool has_shortcut(const struct perfctr_slot *slot)
{
	return slot->index &&
	       slot->mask == GENMASK_ULL(PERFCTR_SHORTCUT_WIDTH - 1, 0) &&
	       slot->start & BIT_ULL(PERFCTR_SHORTCUT_WIDTH - 1);
}

static void fill_shortcut(struct fast_page *page, unsigned int event)
{
	struct perfctr_shortcut *shortcut = &page->user->shortcuts[event];
	const struct perfctr_slot *slot = &page->user->slots[event];
	bool usable = has_shortcut(slot);
	u64 start = slot->start;

	if (usable)
		start = sign_extend64(start, PERFCTR_SHORTCUT_WIDTH - 1);
	shortcut->base = slot->sum - start;
#ifdef PERFCTR_SHORTCUT_TSC
	if (slot->index == PERFCTR_INDEX_TSC)
		shortcut->counter = PERFCTR_SHORTCUT_TSC;
	else
		shortcut->counter = usable ? slot->index : 0;
#else
	/* A reader may be about to use the old operand, so that stays legal. */
	if (usable)
		shortcut->counter = slot->index - 1;
	assign_bit(event, &page->shortcuts, usable);
	page->user->nr_shortcuts = ffz(READ_ONCE(page->shortcuts));
#endif
}

void pctr_page_publish(struct counter *counter)
{
	struct counter_set *set = counter->set;
	struct perfctr_page *user = set->page->user;
	u32 sequence;

	/* The reader is not running, but an NMI may publish in the middle. */
	do {
		sequence = READ_ONCE(user->sequence) + 1;
		WRITE_ONCE(user->sequence, sequence);
		barrier();
		fill_slot(counter);
		fill_shortcut(set->page, counter->event);
		if (unlikely(set->ops.publish))
			set->ops.publish(set);
		barrier();
	} while (unlikely(READ_ONCE(user->sequence) != sequence));
}

/*
 * Intel's driver reloads and zeroes the leader of top-down's events unannounced. It
 * goes on doing so once they have left, as they can from a group of descriptors.
 */
static bool is_plain_fixed_counter(struct counter *counter,
				   struct perf_event *perf, unsigned int index)
{
	return pctr_arch_index_is_fixed(index) && pctr_pmu_count() == 1 &&
	       !pctr_perf_has_siblings(perf) &&
	       !(counter->set->options & SET_BEHAVES_AS_PERF);
}

void pctr_page_show(struct counter *counter, struct perf_event *perf)
{
	unsigned int index = 0;

	if (pctr_perf_is_counting(perf))
		index = pctr_perf_index_here(perf);
	/* A reader may move to another core type before it uses the index. */
	if (index > READ_ONCE(pctr_pmu_common_counters) &&
	    !pctr_arch_index_is_common(index) &&
	    !is_plain_fixed_counter(counter, perf, index) &&
	    pctr_counter_event(counter)->kind != EVENT_TSC)
		index = 0;
	counter->shown = perf;
	barrier();
	counter->index = index;
	pctr_page_publish(counter);
}

/* PMU drivers announce every change here, for anyone's events. */
static void pctr_page_on_change(void *perf)
{
	struct counter *counter = pctr_counter_of(perf);

	if (counter && counter->slot && !pctr_perf_is_inherited(perf))
		pctr_page_show(counter, perf);
}

static struct hook change_hook = { .address = perf_event_update_userpage };

bool pctr_page_follows_hardware(void)
{
	return pctr_hook_is_attached(&change_hook);
}

/* The event that hook_sees_event() is using, and how the hook last saw it. */
static struct perf_event *test_event;
static bool seen_counting;

static void pctr_page_on_test(void *perf)
{
	if (perf == READ_ONCE(test_event))
		WRITE_ONCE(seen_counting, pctr_perf_is_counting(perf));
}

static bool hook_sees_event(void)
{
	struct perf_event *perf = pctr_pmu_create_pinned_here();
	bool saw_start;

	if (IS_ERR(perf))
		return false;
	WRITE_ONCE(test_event, perf);
	perf_event_enable(perf);
	saw_start = READ_ONCE(seen_counting);
	perf_event_release_kernel(perf);
	WRITE_ONCE(test_event, NULL);
	return saw_start && !READ_ONCE(seen_counting);
}

/* Link-time optimisation may have inlined the hooked function into the driver. */
static bool driver_calls_hook(void)
{
	unsigned int i;

	/* Without a PMU there is no driver, and nothing to go stale. */
	if (!pctr_pmu_count())
		return true;
	/* The event does not count if the thread changes CPUs meanwhile. */
	for (i = 0; i < HOOK_TESTS; i++)
		if (hook_sees_event())
			return true;
	return false;
}

int pctr_page_start(void)
{
	blank = alloc_page(GFP_KERNEL | __GFP_ZERO);
	if (!blank)
		return -ENOMEM;
	change_hook.call = pctr_page_on_test;
	if (PERF_EVENT_FLAG_USER_READ_CNT && !pctr_hook_attach(&change_hook) &&
	    driver_calls_hook()) {
		WRITE_ONCE(change_hook.call, pctr_page_on_change);
		return 0;
	}
	pctr_hook_detach(&change_hook);
	pr_notice(
		"ftrace cannot follow perf here, so hardware counters are read through the kernel\n");
	return 0;
}

void pctr_page_stop(void)
{
	pctr_hook_detach(&change_hook);
	put_page(blank);
}

void pctr_page_withdraw(struct fast_page *page)
{
	struct perfctr_page *user = page->user;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(user->slots); i++) {
		WRITE_ONCE(user->slots[i].index, 0);
		WRITE_ONCE(user->shortcuts[i].counter, 0);
	}
	page->shortcuts = 0;
	WRITE_ONCE(user->nr_shortcuts, 0);
	/* A reader that sees the new sequence sees the zeroes. */
	smp_store_release(&user->sequence, user->sequence + 1);
}

/* Where events change under a mapping, the right to read hangs on a spare one. */
static bool create_spare_event(struct fast_page *page)
{
	struct perf_event *perf = pctr_pmu_create_idle_hardware(page->task);

	if (IS_ERR(perf))
		return false;
	page->rdpmc_event = perf;
	return pctr_perf_allows_user_read(perf);
}

void pctr_page_offer_event(struct fast_page *page, struct perf_event *perf)
{
	if (ARCH_READ_NEEDS_MAPPED_EVENT && !page->rdpmc_event &&
	    pctr_perf_allows_user_read(perf))
		page->rdpmc_event = perf;
}

struct fast_page *pctr_page_alloc(struct task_struct *task, bool with_spare)
{
	struct fast_page *page = kzalloc(sizeof(*page), GFP_KERNEL_ACCOUNT);

	if (!page)
		return NULL;
	page->task = task;
	page->user = (void *)get_zeroed_page(COMPAT_GFP_MAPPED);
	if (!page->user) {
		kfree(page);
		return NULL;
	}
	page->hardware = pctr_pmu_count() && pctr_page_follows_hardware();
	if (ARCH_READ_NEEDS_MAPPED_EVENT && with_spare && page->hardware)
		page->hardware = create_spare_event(page);
	return page;
}

void pctr_page_free(struct fast_page *page)
{
	if (!page)
		return;
	if (page->rdpmc_event)
		perf_event_release_kernel(page->rdpmc_event);
	free_page((unsigned long)page->user);
	kfree(page);
}

void pctr_page_grant_reads(struct fast_page *page, struct mm_struct *mm)
{
	if (page->rdpmc_event)
		pctr_perf_mapped(page->rdpmc_event, mm);
}

void pctr_page_revoke_reads(struct fast_page *page, struct mm_struct *mm)
{
	if (page->rdpmc_event)
		pctr_perf_unmapped(page->rdpmc_event, mm);
}

static struct page *page_for(const struct vm_area_struct *vma)
{
	struct fast_page *page = vma->vm_private_data;

	if (vma->vm_mm == READ_ONCE(page->task->mm))
		return virt_to_page(page->user);
	return blank;
}

static vm_fault_t pctr_page_vm_fault(struct vm_fault *vmf)
{
	vmf->page = page_for(vmf->vma);
	get_page(vmf->page);
	return 0;
}

static void pctr_page_vm_open(struct vm_area_struct *vma)
{
	pctr_page_grant_reads(vma->vm_private_data, vma->vm_mm);
}

static void pctr_page_vm_close(struct vm_area_struct *vma)
{
	pctr_page_revoke_reads(vma->vm_private_data, vma->vm_mm);
}

static const struct vm_operations_struct vm_operations = {
	.open = pctr_page_vm_open,
	.close = pctr_page_vm_close,
	.fault = pctr_page_vm_fault,
};

int pctr_page_prepare_vma(struct vm_area_struct *vma)
{
	if (vma_pages(vma) != 1 || !(vma->vm_flags & VM_MAYSHARE))
		return -EPERM;
	if (vma->vm_flags & VM_WRITE)
		return -EACCES;
	/* A child gets no page table entry, and so faults in a page of its own. */
	vm_flags_mod(vma, VM_DONTEXPAND | VM_DONTDUMP | VM_WIPEONFORK,
		     VM_MAYWRITE);
	return 0;
}

int pctr_page_mmap(struct fast_page *page, struct vm_area_struct *vma)
{
	int error;

	if (vma->vm_pgoff != PERFCTR_PGOFF_PAGE)
		return -EPERM;
	error = pctr_page_prepare_vma(vma);
	if (error)
		return error;
	vma->vm_private_data = page;
	vma->vm_ops = &vm_operations;
	pctr_page_vm_open(vma);
	/* This only saves the first fault, so it may fail. */
	vm_insert_page(vma, vma->vm_start, page_for(vma));
	return 0;
}
