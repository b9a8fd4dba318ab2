/* SPDX-License-Identifier: GPL-2.0 */
/* The page that programs linked with the 2.6 library read. */
#ifndef PERFCTR_CLASSIC_PAGE_H
#define PERFCTR_CLASSIC_PAGE_H

#include "pages.h"

int classic_page_alloc(struct pages *pages);
void classic_page_free(struct pages *pages);

/* While the state has no events: shows its sums, and what is about to run. */
void classic_page_reset(struct pages *pages, unsigned int cstatus,
			const struct perfctr_sum_ctrs *sums);
/* Brings a page that was not mapped up to date. */
void classic_page_refresh(struct pages *pages);
/* An overflow has suspended the counters, or they have resumed. */
void classic_page_suspend(struct cset *set, bool suspended);

/* On the counted thread's CPU, with interrupts off. */
void classic_page_update(struct cset *set);
void classic_page_switch_in(struct pages *pages);
void classic_page_switch_out(struct pages *pages);

#endif
