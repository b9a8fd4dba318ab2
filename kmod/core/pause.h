/* SPDX-License-Identifier: GPL-2.0 */
/* The pause page of <linux/perfctr_ring.h>: a flag for each address space. */
#ifndef PERFCTR_PAUSE_H
#define PERFCTR_PAUSE_H

#include <linux/hashtable.h>
#include <linux/mm_types.h>
#include <linux/mutex.h>
#include <linux/perfctr_ring.h>

struct pauses {
	struct list_head newest_first;
	struct mutex lock; /* for changes; samples read under RCU */
	DECLARE_HASHTABLE(by_mm, 8);
};

void pctr_pauses_init(struct pauses *pauses);
/* The mapping holds the set's file, and so keeps @pauses alive. */
int pctr_pauses_mmap(struct pauses *pauses, struct vm_area_struct *vma);

/* NMI-safe. The flag that holds for the current task. */
u32 pctr_pauses_flag(struct pauses *pauses, const struct perfctr_ring *control);

static inline bool pctr_pauses_hold(struct pauses *pauses,
				    const struct perfctr_ring *control)
{
	if (READ_ONCE(control->stopped))
		return true;
	if (list_empty(&pauses->newest_first))
		return READ_ONCE(control->paused);
	return pctr_pauses_flag(pauses, control);
}

#endif
