// SPDX-License-Identifier: GPL-2.0
/* perf's first page, derived from the fast page, and its ring of overflows. */
#include <linux/vmalloc.h>

#include "kmod/core/group.h"
#include "kmod/core/page.h"
#include "descriptor.h"

/* The bits cap_bit0_is_deprecated and cap_user_rdpmc. */
#define CAPABILITIES BIT(1)
#define CAPABILITY_RDPMC BIT(2)

int pctr_mapping_alloc(struct descriptor *self, struct task_struct *task)
{
	struct mapping *mapping = &self->mapping;

	mutex_init(&mapping->lock);
	/* Neither has perf a page for this. */
	if (pctr_descriptor_inherits(self) && self->cpu < 0)
		return 0;
	mapping->page = (void *)get_zeroed_page(COMPAT_GFP_MAPPED);
	if (!mapping->page)
		return -ENOMEM;
	mapping->page->capabilities = CAPABILITIES;
	mapping->page->size = offsetof(struct perf_event_mmap_page, __reserved);
	mapping->page->data_offset = PAGE_SIZE;
	if (!task || !(self->flags & PERFCTR_PERF_USER_READ) ||
	    pctr_descriptor_inherits(self))
		return 0;
	mapping->fast = pctr_page_alloc(task, true);
	return mapping->fast ? 0 : -ENOMEM;
}

void pctr_mapping_free(struct mapping *mapping)
{
	vfree(mapping->ring);
	free_page((unsigned long)mapping->page);
}

static void write_page(struct descriptor *self, const struct reading *reading,
		       unsigned int index, unsigned int width, bool is_true)
{
	struct perf_event_mmap_page *page = self->mapping.page;

	page->index = index;
	page->offset = reading->value;
	page->time_enabled = reading->enabled;
	page->time_running = reading->running;
	page->pmc_width = width;
	/* Where the page would go stale, this sends a reader to read(). */
	page->capabilities = CAPABILITIES | (is_true ? CAPABILITY_RDPMC : 0);
	self->mapping.sequence += 2;
	/* A reader that sees the new lock sees the rest. */
	smp_store_release(&page->lock, self->mapping.sequence);
}

static bool offers_counter(const struct descriptor *self,
			   const struct counter *counter)
{
	return counter->slot && !READ_ONCE(self->mapping.is_foreign);
}

void pctr_mapping_publish(struct counter_set *set)
{
	struct counter *counter = set->targets[0]->counters;
	struct descriptor *self = set->private;
	unsigned int index, width;
	struct reading reading;
	u64 start;

	/* Pairs with pctr_set_publish(), and with move_origin(). */
	if (!smp_load_acquire(&set->live) || !smp_load_acquire(&self->counting))
		return;
	index = offers_counter(self, counter) ? counter->slot->index : 0;
	width = fls64(counter->mask);
	start = sign_extend64(counter->slot->start, width - 1);
	/*
	 * PAPI cuts the offset to the width, which a sum over core types exceeds. A
	 * wide counter with no period never wraps, so it can pass for a wider one.
	 */
	if (counter->nr_perf_events > 1 && width > 32) {
		start &= counter->mask;
		width = 64;
		if (set->events->spec.period)
			index = 0;
	}
	reading.value =
		counter->slot->sum - self->origin.value - (index ? start : 0);
	pctr_counter_last_times(counter, &reading.enabled, &reading.running);
	reading.enabled -= self->origin.enabled;
	reading.running =
		min(reading.running - self->origin.running, reading.enabled);
	write_page(self, &reading, index, width, index);
}

void pctr_mapping_refresh(struct descriptor *self)
{
	struct counter *counter = self->counter;
	struct reading reading;
	bool is_live;

	if (!self->mapping.page)
		return;
	pctr_set_lock(self->set);
	is_live = self->counting && counter->slot && !self->set->ended;
	/* Only the thread's CPU may write the page then. */
	if (is_live)
		pctr_target_wake(self->set->targets[0]);
	pctr_set_unlock(self->set);
	if (is_live)
		return;
	/* A hook that saw it counting has ended, since the event was read or stopped. */
	reading = pctr_read_descriptor(self, true);
	write_page(self, &reading, 0, fls64(counter->mask),
		   !self->counting && !self->lost &&
			   offers_counter(self, counter));
}

static void put_word(struct mapping *mapping, u64 word)
{
	mapping->ring[(mapping->head & (mapping->ring_size - 1)) / sizeof(word)] =
		word;
	mapping->head += sizeof(word);
}

static void put_header(struct mapping *mapping, struct perf_event_header header)
{
	u64 word;

	memcpy(&word, &header, sizeof(word));
	put_word(mapping, word);
}

/* The event is one thread's, so there is one writer. */
void pctr_mapping_add_sample(struct descriptor *self,
			     const struct set_sample *sample)
{
	const struct perf_event_header lost = { PERF_RECORD_LOST, 0,
						3 * sizeof(u64) };
	struct mapping *mapping = &self->mapping;
	bool has_ip = self->flags & PERFCTR_PERF_SAMPLE_IP;
	u64 unreported = mapping->lost - mapping->lost_reported;
	struct perf_event_header header = {
		.type = PERF_RECORD_SAMPLE,
		.misc = sample->in_kernel ? PERF_RECORD_MISC_KERNEL :
					    PERF_RECORD_MISC_USER,
		.size = (1 + has_ip) * sizeof(u64),
	};
	u64 end = mapping->head + header.size + (unreported ? lost.size : 0);

	/* Pairs with make_ring(). */
	if (!smp_load_acquire(&mapping->ring))
		return;
	if (mapping->reader_frees &&
	    /* The reader has finished with what is before the tail. */
	    end - smp_load_acquire(&mapping->page->data_tail) >=
		    mapping->ring_size) {
		WRITE_ONCE(mapping->lost, mapping->lost + 1);
		return;
	}
	if (unreported) {
		put_header(mapping, lost);
		put_word(mapping, self->set->id);
		put_word(mapping, unreported);
		mapping->lost_reported = mapping->lost;
	}
	put_header(mapping, header);
	if (has_ip)
		put_word(mapping, sample->ip);
	/* The reader takes the head to mean that the records are there. */
	smp_store_release(&mapping->page->data_head, mapping->head);
}

static int make_ring(struct mapping *mapping, u64 size, bool is_writable)
{
	void *ring;

	if (mapping->ring)
		return size == mapping->ring_size ? 0 : -EINVAL;
	/* As perf says beyond its limit on locked memory. */
	mapping->charge.amounts[ALLOWANCE_RING_KB] =
		min_t(u64, size / SZ_1K, UINT_MAX);
	if (pctr_limits_charge(&mapping->charge, NULL))
		return -EPERM;
	ring = __vmalloc(size, COMPAT_GFP_MAPPED | __GFP_ZERO | __GFP_NOWARN);
	if (!ring) {
		pctr_limits_refund(&mapping->charge);
		return -ENOMEM;
	}
	mapping->ring_size = size;
	mapping->reader_frees = is_writable;
	mapping->page->data_size = size;
	/* Pairs with pctr_mapping_add_sample(). */
	smp_store_release(&mapping->ring, ring);
	return 0;
}

static vm_fault_t pctr_mapping_vm_fault(struct vm_fault *vmf)
{
	struct mapping *mapping = vmf->vma->vm_private_data;

	if (!vmf->pgoff)
		vmf->page = virt_to_page(mapping->page);
	else if (vmf->pgoff <= mapping->ring_size >> PAGE_SHIFT)
		vmf->page = vmalloc_to_page((void *)mapping->ring +
					    (vmf->pgoff - 1) * PAGE_SIZE);
	else
		return VM_FAULT_SIGBUS;
	get_page(vmf->page);
	return 0;
}

static void pctr_mapping_vm_open(struct vm_area_struct *vma)
{
	struct mapping *mapping = vma->vm_private_data;

	if (mapping->fast)
		pctr_page_grant_reads(mapping->fast, vma->vm_mm);
}

static void pctr_mapping_vm_close(struct vm_area_struct *vma)
{
	struct mapping *mapping = vma->vm_private_data;

	if (mapping->fast)
		pctr_page_revoke_reads(mapping->fast, vma->vm_mm);
}

static const struct vm_operations_struct vm_operations = {
	.open = pctr_mapping_vm_open,
	.close = pctr_mapping_vm_close,
	.fault = pctr_mapping_vm_fault,
};

int pctr_mapping_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct descriptor *self = file->private_data;
	unsigned long ring_pages = vma_pages(vma) - 1;
	struct mapping *mapping = &self->mapping;
	int error = 0;

	if (!mapping->page || vma->vm_pgoff || !(vma->vm_flags & VM_SHARED) ||
	    (ring_pages && !is_power_of_2(ring_pages)))
		return -EINVAL;
	mutex_lock(&mapping->lock);
	if (ring_pages)
		error = make_ring(mapping, (u64)ring_pages << PAGE_SHIFT,
				  vma->vm_flags & VM_WRITE);
	mutex_unlock(&mapping->lock);
	if (error)
		return error;
	if (mapping->fast && vma->vm_mm != READ_ONCE(mapping->fast->task->mm)) {
		WRITE_ONCE(mapping->is_foreign, true);
		WRITE_ONCE(mapping->page->capabilities, CAPABILITIES);
	}
	WRITE_ONCE(mapping->was_mapped, true);
	vm_flags_mod(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP, 0);
	vma->vm_private_data = mapping;
	vma->vm_ops = &vm_operations;
	pctr_mapping_vm_open(vma);
	/* This only saves the first fault, so it may fail. */
	vm_insert_page(vma, vma->vm_start, virt_to_page(mapping->page));
	return 0;
}
