// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>
#include <linux/random.h>
#include <linux/vmalloc.h>

#include "kmod/compat.h"
#include "ring.h"

static void pctr_ring_wake_reader(struct irq_work *work)
{
	wake_up_interruptible(container_of(work, struct ring, wake)->waiters);
}

struct ring *pctr_ring_alloc(const struct perfctr_set_config *config,
			     wait_queue_head_t *waiters)
{
	struct ring *ring = kzalloc(sizeof(*ring), GFP_KERNEL_ACCOUNT);

	if (!ring)
		return NULL;
	ring->size = (u64)config->ring_kb * SZ_1K;
	ring->control =
		__vmalloc(PAGE_SIZE + ring->size,
			  COMPAT_GFP_MAPPED | __GFP_ZERO | __GFP_NOWARN);
	if (!ring->control) {
		kfree(ring);
		return NULL;
	}
	ring->data = (void *)ring->control + PAGE_SIZE;
	ring->control->paused =
		!!(config->sample_flags & PERFCTR_SAMPLE_PAUSED);
	ring->max_samples = config->max_samples;
	ring->pid_ns = get_pid_ns(task_active_pid_ns(current));
	ring->waiters = waiters;
	init_irq_work(&ring->wake, pctr_ring_wake_reader);
	get_random_bytes(ring->phases, sizeof(ring->phases));
	pctr_pauses_init(&ring->pauses);
	return ring;
}

void pctr_ring_free(struct ring *ring)
{
	if (!ring)
		return;
	irq_work_sync(&ring->wake);
	put_pid_ns(ring->pid_ns);
	vfree(ring->control);
	kfree(ring);
}

static vm_fault_t pctr_ring_vm_fault(struct vm_fault *vmf)
{
	struct ring *ring = vmf->vma->vm_private_data;
	unsigned long page = vmf->pgoff - PERFCTR_PGOFF_RING;

	if (page > ring->size >> PAGE_SHIFT)
		return VM_FAULT_SIGBUS;
	vmf->page = vmalloc_to_page((void *)ring->control + page * PAGE_SIZE);
	get_page(vmf->page);
	return 0;
}

static const struct vm_operations_struct mapping_operations = {
	.fault = pctr_ring_vm_fault,
};

int pctr_ring_mmap(struct ring *ring, struct vm_area_struct *vma)
{
	if (vma->vm_pgoff == PERFCTR_PGOFF_PAUSE)
		return pctr_pauses_mmap(&ring->pauses, vma);
	if (vma->vm_pgoff != PERFCTR_PGOFF_RING ||
	    !(vma->vm_flags & VM_SHARED) ||
	    vma_pages(vma) > 1 + (ring->size >> PAGE_SHIFT))
		return -EPERM;
	vm_flags_mod(vma, VM_DONTEXPAND | VM_DONTDUMP, 0);
	vma->vm_private_data = ring;
	vma->vm_ops = &mapping_operations;
	return 0;
}

static bool is_worth_reading(struct ring *ring)
{
	u64 tail = READ_ONCE(ring->control->tail);

	return atomic64_read(&ring->head) - tail >= ring->size / 4;
}

__poll_t pctr_ring_poll(struct ring *ring)
{
	/* A full barrier. It pairs with the one in a writer's reservation. */
	atomic_xchg(&ring->polled, 1);
	return (is_worth_reading(ring) ? EPOLLIN | EPOLLRDNORM : 0) |
	       (pctr_ring_has_all_samples(ring) ? EPOLLHUP : 0);
}

static void publish(void *record, struct perf_event_header header)
{
	u64 word;

	memcpy(&word, &header, sizeof(word));
	/* The reader takes a header to mean that the rest is there. */
	smp_store_release((u64 *)record, word);
}

void *pctr_ring_reserve(struct ring *ring, struct perf_event_header header)
{
	u64 tail, offset, padding, limit = ring->size;
	s64 head;

	/* A lost mapping would spoil many samples. */
	if (header.type == PERF_RECORD_SAMPLE)
		limit -= limit / 8;
	do {
		/* The reader has zeroed what is before the tail. */
		tail = smp_load_acquire(&ring->control->tail);
		head = atomic64_read(&ring->head);
		offset = head & (ring->size - 1);
		padding = ring->size - offset;
		if (padding >= header.size)
			padding = 0;
		if (head + padding + header.size - tail > limit)
			return NULL;
	} while (!atomic64_try_cmpxchg(&ring->head, &head,
				       head + padding + header.size));
	if (!padding)
		return ring->data + offset;
	header.type = PERFCTR_RECORD_PADDING;
	header.size = padding;
	publish(ring->data + offset, header);
	return ring->data;
}

void pctr_ring_commit(struct ring *ring, void *record,
		      struct perf_event_header header)
{
	if (ring->max_samples && header.type == PERF_RECORD_SAMPLE &&
	    atomic64_inc_return(&ring->samples) > ring->max_samples)
		header.type = PERFCTR_RECORD_PADDING;
	publish(record, header);
	if (atomic_read(&ring->polled) &&
	    (is_worth_reading(ring) || pctr_ring_has_all_samples(ring)) &&
	    atomic_xchg(&ring->polled, 0))
		irq_work_queue(&ring->wake);
}
