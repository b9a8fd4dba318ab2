/* SPDX-License-Identifier: GPL-2.0 */
/* The page from which a thread reads its own counters. */
#ifndef PERFCTR_PAGE_H
#define PERFCTR_PAGE_H

#include <linux/perf_event.h>
#include <linux/perfctr_set.h>

struct counter;

struct fast_page {
	struct perfctr_page *user;
	/* The holder keeps a reference. */
	struct task_struct *task;
	/* The event through which x86 grants rdpmc. It must outlast the mappings. */
	struct perf_event *rdpmc_event;
	/* On x86, a bit for each slot that has a shortcut. */
	unsigned long shortcuts;
	/* Hardware counters may be shown, and not just the TSC. */
	bool hardware;
};

int pctr_page_start(void);
void pctr_page_stop(void);
/* Does the module learn when perf moves a counter? */
bool pctr_page_follows_hardware(void);

/* Without a spare event, it must be offered the real ones before it is mapped. */
struct fast_page *pctr_page_alloc(struct task_struct *task, bool with_spare);
/* If this becomes its rdpmc_event, the page releases it. */
void pctr_page_offer_event(struct fast_page *page, struct perf_event *perf);
/* Accepts NULL. No event may be left that uses it. */
void pctr_page_free(struct fast_page *page);
int pctr_page_mmap(struct fast_page *page, struct vm_area_struct *vma);
/* Sends every reader to the kernel, once the events are gone. */
void pctr_page_withdraw(struct fast_page *page);

/* For an interface that maps a page of its own, derived from this one. */
int pctr_page_prepare_vma(struct vm_area_struct *vma);
void pctr_page_grant_reads(struct fast_page *page, struct mm_struct *mm);
void pctr_page_revoke_reads(struct fast_page *page, struct mm_struct *mm);

/*
 * These are for a counter that has a slot. They run on the counted thread's CPU
 * with interrupts off, or in an NMI.
 */

/* @perf has started, stopped or moved. */
void pctr_page_show(struct counter *counter, struct perf_event *perf);
/* The count or the status has changed. */
void pctr_page_publish(struct counter *counter);

#endif
