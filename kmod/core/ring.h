/* SPDX-License-Identifier: GPL-2.0 */
/* The sample ring of <linux/perfctr_ring.h>: many writers, none of whom waits. */
#ifndef PERFCTR_RING_H
#define PERFCTR_RING_H

#include <linux/irq_work.h>
#include <linux/perfctr_ring.h>
#include <linux/perfctr_set.h>
#include <linux/poll.h>

#include "pause.h"

struct ring {
	/* User space may write anything to these two. */
	struct perfctr_ring *control;
	void *data;
	u64 size;
	u64 max_samples;
	/* The ids in records are those of this namespace. */
	struct pid_namespace *pid_ns;
	wait_queue_head_t *waiters;
	struct irq_work wake;
	/* By event: see pctr_sample_stagger(). */
	atomic_t phases[PERFCTR_SET_MAX_EVENTS];
	struct pauses pauses;

	atomic64_t head ____cacheline_aligned;
	atomic64_t samples;
	atomic64_t records_lost;
	atomic_t polled;
};

struct ring *pctr_ring_alloc(const struct perfctr_set_config *config,
			     wait_queue_head_t *waiters);
/* Accepts NULL. */
void pctr_ring_free(struct ring *ring);
int pctr_ring_mmap(struct ring *ring, struct vm_area_struct *vma);
__poll_t pctr_ring_poll(struct ring *ring);

static inline bool pctr_ring_has_all_samples(struct ring *ring)
{
	return ring->max_samples &&
	       atomic64_read(&ring->samples) >= ring->max_samples;
}

static inline void pctr_ring_note_paused(struct ring *ring, unsigned int event,
					 u64 period)
{
	atomic64_add(period,
		     (atomic64_t *)&ring->control->paused_events[event]);
}

/* NMI-safe. Room for a record of @header's size, header included; or NULL. */
void *pctr_ring_reserve(struct ring *ring, struct perf_event_header header);
void pctr_ring_commit(struct ring *ring, void *record,
		      struct perf_event_header header);

#endif
