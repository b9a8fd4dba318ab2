/* SPDX-License-Identifier: GPL-2.0 */
/* The classic interface, as a decoder in front of counter sets. */
#ifndef PERFCTR_CLASSIC_H
#define PERFCTR_CLASSIC_H

#include "kmod/core/set.h"

/* control.c */

static inline unsigned int
pctr_classic_slots(const struct perfctr_cpu_control *c)
{
	return c->nractrs + c->nrictrs;
}

static inline bool
pctr_classic_enables(const struct perfctr_cpu_control *control)
{
	return control->tsc_on & 1 || control->nractrs || control->nrictrs;
}

/* Zeroes the fields that this CPU lacks. */
int pctr_classic_check(struct perfctr_cpu_control *control);
/* Fills in the events of a checked control: the slots, then the TSC. */
void pctr_classic_translate(const struct perfctr_cpu_control *control,
			    struct perfctr_set_config *config);

/* sums.c. The caller serialises these. */

/* Each enabling control makes a new set; the sums last from one to the next. */
struct classic_sums {
	struct counter_set *set;
	/* Of the last control that started. */
	unsigned int nr_slots;
	bool has_tsc;
	/* These three are behind while there is a set. */
	struct perfctr_sum_ctrs own;
	struct perfctr_sum_ctrs children;
	u8 status[PERFCTR_MAX_SLOTS + 1];
};

/* What pctr_classic_start() counts: a thread with its page, or else a CPU. */
struct classic_subject {
	struct classic_page *page;
	unsigned int cpu;
	unsigned int set_flags;
	unsigned int preserve;
	int signo;
};

int pctr_classic_start(struct classic_sums *sums,
		       const struct perfctr_cpu_control *control,
		       const struct classic_subject *subject);
/* Harmless when stopped. */
void pctr_classic_stop(struct classic_sums *sums);
/* The thread has left. Its children count on, until pctr_classic_stop(). */
void pctr_classic_leave(struct classic_sums *sums);
/* After pctr_classic_update(): do any children still count? */
bool pctr_classic_is_counting(const struct classic_sums *sums);
/* Brings the sums up to date, and returns the status of the slots in use. */
unsigned int pctr_classic_update(struct classic_sums *sums);
/* A classic reply has no room for a status, so a bad one is an error. */
int pctr_classic_status_error(unsigned int status);

/* thread.c */
long pctr_classic_thread_open(pid_t id, bool create);

/* global.c */
long pctr_classic_global_ioctl(struct file *device, unsigned int command,
			       unsigned long argument);
void pctr_classic_global_release(struct file *device);

#endif
