/* SPDX-License-Identifier: GPL-2.0 */
/* From an overflow to a PERF_RECORD_SAMPLE. */
#ifndef PERFCTR_SAMPLE_H
#define PERFCTR_SAMPLE_H

#include "counter.h"

/* From perf's handler, which may be an NMI. */
void pctr_sample_take(struct counter *counter, struct perf_sample_data *data,
		      struct pt_regs *regs);
/* The same for a set with no ring, whose interface takes the samples. */
void pctr_sample_pass_on(struct counter *counter, struct perf_event *perf,
			 struct pt_regs *regs);

/* Moves a perf event that has yet to run to a random point of its period. */
void pctr_sample_stagger(struct counter *counter, struct perf_event *perf);

#endif
