/* SPDX-License-Identifier: GPL-2.0 */
/* Tells whoever counts a thread that it has exited or called exec. */
#ifndef PERFCTR_WATCH_H
#define PERFCTR_WATCH_H

#include <linux/sched.h>

enum watch_change {
	WATCH_EXIT,
	WATCH_EXEC,
	/* The new program is not the counter's to see. */
	WATCH_PRIVILEGED_EXEC,
};

struct watch;

/* Runs in the thread, with interrupts off. Returns true to end the watch. */
typedef bool watch_fn(struct watch *watch, enum watch_change change);

struct watch {
	struct hlist_node node;
	struct task_struct *task;
	watch_fn *changed;
};

/* The caller keeps a reference to @task. -ESRCH if it is exiting. */
int pctr_watch_add(struct watch *watch, struct task_struct *task,
		   watch_fn *changed);
/* Waits for the callback. Harmless if the watch was not added, or has ended. */
void pctr_watch_remove(struct watch *watch);
/* The caller must keep the result from being freed. */
struct watch *pctr_watch_find(struct task_struct *task, watch_fn *changed);
void pctr_watch_notify(enum watch_change change);

/* By id in the caller's namespace, 0 for the caller. With a reference. */
struct task_struct *pctr_watch_find_thread(pid_t id);

#endif
