/* SPDX-License-Identifier: GPL-2.0 */
/* What a thread sees of its classic state: the page of perfctr 2.6, and a signal. */
#ifndef PERFCTR_CLASSIC_PAGE_H
#define PERFCTR_CLASSIC_PAGE_H

#include <linux/hrtimer.h>

#include "kmod/core/page.h"
#include "kmod/core/set.h"

struct classic_page {
	/* The state lends it to each of its sets in turn. */
	struct fast_page *fast;
	/* It is derived from the fast page, and only while it is mapped. */
	struct perfctr_cpu_state *user;
	atomic_t nr_mappings;
	struct hrtimer timer;
	/* The set that is shown, or NULL; and what it was configured with. */
	struct counter_set *set;
	unsigned int cstatus;
	int signo;
};

/* For a set whose private data is the page. */
extern const struct set_ops pctr_classic_page_ops;

/* The caller keeps a reference to @task. */
struct classic_page *pctr_classic_page_alloc(struct task_struct *task);
/* Accepts NULL. */
void pctr_classic_page_free(struct classic_page *page);
/* Maps this page or the fast one. */
int pctr_classic_page_mmap(struct classic_page *page,
			   struct vm_area_struct *vma);

/* While the state has no events: shows its sums, and what is about to run. */
void pctr_classic_page_reset(struct classic_page *page, unsigned int cstatus,
			     const struct perfctr_sum_ctrs *sums);
/* Stops showing a set that goes on in the thread's children. */
void pctr_classic_page_withdraw(struct classic_page *page);

#endif
