/* SPDX-License-Identifier: GPL-2.0 */
/* The pages from which a thread reads its own counters. */
#ifndef PERFCTR_PAGES_H
#define PERFCTR_PAGES_H

#include <linux/hrtimer.h>
#include <linux/perfctr_set.h>

struct counter;

struct pages {
	struct perfctr_page *fast;
	/* The holder keeps a reference. */
	struct task_struct *task;
	/* The hardware event through which x86 grants rdpmc to a mapping. */
	struct perf_event *key;
	/* Hardware counters may be shown, and not just the TSC. */
	bool hardware;

	/* The rest is for a classic state; see classic_page.c. */
	struct perfctr_cpu_state *classic;
	atomic_t classic_maps;
	struct cset *set;
	struct hrtimer timer;
};

int pages_start(void);
void pages_stop(void);
/* Does the module learn when perf moves a counter? */
bool pages_follow_hardware(void);

struct pages *pages_alloc(struct task_struct *task, bool classic);
/* Accepts NULL. No event may be left that uses them. */
void pages_free(struct pages *pages);
int pages_mmap(struct pages *pages, struct vm_area_struct *vma);
/* Sends every reader to the kernel, once the events are gone. */
void pages_withdraw(struct pages *pages);

/*
 * These are for a counter that has a slot. They run on the counted thread's CPU
 * with interrupts off, or in an NMI.
 */

/* @part has started, stopped or moved. */
void pages_show(struct counter *counter, struct perf_event *part);
/* The count or the status has changed. */
void pages_publish(struct counter *counter);

#endif
