// SPDX-License-Identifier: GPL-2.0
#include "arch/arch.h"
#include "classic_page.h"
#include "counter.h"
#include "hook.h"
#include "pages.h"

/* What other address spaces get for the fast page. */
static struct page *blank;

static bool may_show(const struct counter *counter)
{
	/* An NMI inside pmu->read() sees a new start with an old count. */
	return !atomic_read(&counter->status) && !counter->suspended &&
	       !(READ_ONCE(counter->set->reading) && in_nmi());
}

static void fill_slot(struct counter *counter)
{
	struct perfctr_slot *slot = counter->slot;
	u64 start;

	/* Pairs with cset_publish(). */
	if (unlikely(!smp_load_acquire(&counter->set->live))) {
		slot->index = 0;
		return;
	}
	if (!counter->index || !may_show(counter)) {
		slot->sum = counter_sum(counter);
		slot->index = 0;
		return;
	}
	/* On AMD an NMI updates every counter, and announces only some. */
	do {
		start = local64_read(&counter->shown->hw.prev_count);
		slot->sum = counter_sum(counter);
	} while (unlikely(local64_read(&counter->shown->hw.prev_count) !=
			  start));
	slot->start = start;
	slot->mask = counter->mask;
	slot->index = counter->index;
}

void pages_publish(struct counter *counter)
{
	struct pages *pages = counter->set->pages;
	struct perfctr_page *page = pages->fast;
	u32 sequence;

	/* The reader is not running, but an NMI may publish in the middle. */
	do {
		sequence = READ_ONCE(page->sequence) + 1;
		WRITE_ONCE(page->sequence, sequence);
		barrier();
		fill_slot(counter);
		if (unlikely(atomic_read(&pages->classic_maps)))
			classic_page_update(counter->set);
		barrier();
	} while (unlikely(READ_ONCE(page->sequence) != sequence));
}

void pages_show(struct counter *counter, struct perf_event *part)
{
	unsigned int index = 0;

	if (!(part->hw.state & PERF_HES_STOPPED) &&
	    part->state == PERF_EVENT_STATE_ACTIVE)
		index = part->pmu->event_idx(part);
	/* A reader may move to another core type before it uses the index. */
	if (index > READ_ONCE(pmu_common_counters) &&
	    !arch_index_is_fixed(index) &&
	    counter_event(counter)->kind != EVENT_TICKS)
		index = 0;
	counter->shown = part;
	barrier();
	counter->index = index;
	pages_publish(counter);
}

/* PMU drivers announce every change here, for anyone's events. */
static void part_changed(void *argument)
{
	struct perf_event *part = argument;
	struct counter *counter = counter_of(part);

	if (counter && counter->slot && !part->parent)
		pages_show(counter, part);
}

static struct hook change_hook = {
	.address = perf_event_update_userpage,
	.call = part_changed,
};

bool pages_follow_hardware(void)
{
	return change_hook.attached;
}

int pages_start(void)
{
	blank = alloc_page(GFP_KERNEL | __GFP_ZERO);
	if (!blank)
		return -ENOMEM;
	if (hook_attach(&change_hook))
		pr_warn("without ftrace, hardware counters are read through the kernel\n");
	return 0;
}

void pages_stop(void)
{
	hook_detach(&change_hook);
	put_page(blank);
}

void pages_withdraw(struct pages *pages)
{
	struct perfctr_page *page = pages->fast;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(page->slots); i++)
		WRITE_ONCE(page->slots[i].index, 0);
	WRITE_ONCE(page->cstatus, 0);
	if (pages->classic) {
		WRITE_ONCE(pages->set, NULL);
		WRITE_ONCE(pages->classic->cstatus, 0);
	}
	/* A reader that sees the new sequence sees the zeroes. */
	smp_store_release(&page->sequence, page->sequence + 1);
}

/* Events change under a mapping, so the right to read hangs on a spare one. */
static bool make_key(struct pages *pages)
{
	struct perf_event *key = pmu_create_idle_hardware(pages->task);

	if (IS_ERR(key))
		return false;
	pages->key = key;
	return key->hw.flags & PERF_EVENT_FLAG_USER_READ_CNT;
}

struct pages *pages_alloc(struct task_struct *task, bool classic)
{
	struct pages *pages = kzalloc(sizeof(*pages), GFP_KERNEL_ACCOUNT);

	if (!pages)
		return NULL;
	pages->task = task;
	pages->fast = (void *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
	if (!pages->fast || (classic && classic_page_alloc(pages))) {
		pages_free(pages);
		return NULL;
	}
	pages->hardware = pmu_count() && pages_follow_hardware() &&
			  (!ARCH_READ_NEEDS_KEY || make_key(pages));
	return pages;
}

void pages_free(struct pages *pages)
{
	if (!pages)
		return;
	if (pages->key)
		perf_event_release_kernel(pages->key);
	if (pages->classic)
		classic_page_free(pages);
	free_page((unsigned long)pages->fast);
	kfree(pages);
}

static struct page *page_for(const struct vm_area_struct *vma)
{
	struct pages *pages = vma->vm_private_data;

	if (vma->vm_pgoff != PERFCTR_PGOFF_PAGE)
		return virt_to_page(pages->classic);
	if (vma->vm_mm == READ_ONCE(pages->task->mm))
		return virt_to_page(pages->fast);
	return blank;
}

static vm_fault_t mapping_fault(struct vm_fault *vmf)
{
	vmf->page = page_for(vmf->vma);
	get_page(vmf->page);
	return 0;
}

static void mapping_open(struct vm_area_struct *vma)
{
	struct pages *pages = vma->vm_private_data;

	if (pages->key && pages->key->pmu->event_mapped)
		pages->key->pmu->event_mapped(pages->key, vma->vm_mm);
	if (vma->vm_pgoff != PERFCTR_PGOFF_PAGE &&
	    atomic_inc_return(&pages->classic_maps) == 1)
		classic_page_refresh(pages);
}

static void mapping_close(struct vm_area_struct *vma)
{
	struct pages *pages = vma->vm_private_data;

	if (pages->key && pages->key->pmu->event_unmapped)
		pages->key->pmu->event_unmapped(pages->key, vma->vm_mm);
	if (vma->vm_pgoff != PERFCTR_PGOFF_PAGE)
		atomic_dec(&pages->classic_maps);
}

static const struct vm_operations_struct mapping_operations = {
	.open = mapping_open,
	.close = mapping_close,
	.fault = mapping_fault,
};

int pages_mmap(struct pages *pages, struct vm_area_struct *vma)
{
	if (vma_pages(vma) != 1 || !(vma->vm_flags & VM_MAYSHARE) ||
	    vma->vm_pgoff > PERFCTR_PGOFF_PAGE ||
	    (!vma->vm_pgoff && !pages->classic))
		return -EPERM;
	if (vma->vm_flags & VM_WRITE)
		return -EACCES;
	/* A child gets no page table entry, and so faults in a page of its own. */
	vm_flags_mod(vma, VM_DONTEXPAND | VM_DONTDUMP | VM_WIPEONFORK,
		     VM_MAYWRITE);
	vma->vm_private_data = pages;
	vma->vm_ops = &mapping_operations;
	mapping_open(vma);
	/* This only saves the first fault, so it may fail. */
	vm_insert_page(vma, vma->vm_start, page_for(vma));
	return 0;
}
