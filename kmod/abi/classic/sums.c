// SPDX-License-Identifier: GPL-2.0
#include <linux/perfctr_netlink.h>

#include "kmod/core/values.h"
#include "classic.h"
#include "page.h"

/* The TSC's place in the status array. */
#define TSC_STATUS PERFCTR_MAX_SLOTS

struct request {
	struct perfctr_set_config config;
	struct perfctr_count initial[PERFCTR_MAX_SLOTS + 1];
};

static u64 *sum_of(const struct classic_sums *sums,
		   struct perfctr_sum_ctrs *place, unsigned int event)
{
	return event < sums->nr_slots ? &place->pmc[event] : &place->tsc;
}

static u8 *status_of(struct classic_sums *sums, unsigned int event)
{
	return &sums->status[event < sums->nr_slots ? event : TSC_STATUS];
}

unsigned int pctr_classic_update(struct classic_sums *sums)
{
	unsigned int i, status = 0, count = sums->nr_slots + sums->has_tsc;
	u64 values[PERFCTR_MAX_SLOTS + 1];

	if (sums->set)
		pctr_values_read(sums->set, values);
	for (i = 0; sums->set && i < count; i++) {
		struct counter *counter = &sums->set->targets[0]->counters[i];

		*sum_of(sums, &sums->own, i) = values[i];
		*sum_of(sums, &sums->children, i) =
			READ_ONCE(counter->children);
		*status_of(sums, i) = atomic_read(&counter->status);
	}
	for (i = 0; i < count; i++)
		status |= *status_of(sums, i);
	return status;
}

int pctr_classic_status_error(unsigned int status)
{
	return status & (PERFCTR_STATUS_LOST | PERFCTR_STATUS_THROTTLED) ?
		       -EBUSY :
		       0;
}

void pctr_classic_stop(struct classic_sums *sums)
{
	struct counter_set *set = sums->set;

	if (!set)
		return;
	pctr_set_end(set);
	pctr_classic_update(sums);
	if (set->private)
		pctr_classic_page_reset(set->private, 0, &sums->own);
	sums->set = NULL;
	pctr_set_close(set);
}

void pctr_classic_leave(struct classic_sums *sums)
{
	struct counter_set *set = sums->set;

	if (!set || !pctr_set_inherits(set)) {
		pctr_classic_stop(sums);
		return;
	}
	pctr_classic_update(sums);
	pctr_classic_page_withdraw(set->private);
	pctr_classic_page_reset(set->private, 0, &sums->own);
}

bool pctr_classic_is_counting(const struct classic_sums *sums)
{
	return sums->set && !READ_ONCE(sums->set->ended);
}

/* What @sums become when @control starts. */
static void carry_over(struct classic_sums *sums,
		       const struct perfctr_cpu_control *control,
		       unsigned int preserve, struct perfctr_count *initial)
{
	unsigned int i;

	sums->nr_slots = pctr_classic_slots(control);
	sums->has_tsc = control->tsc_on & 1;
	sums->children = (struct perfctr_sum_ctrs){};
	if (!sums->has_tsc)
		sums->own.tsc = 0;
	for (i = 0; i < sums->nr_slots; i++) {
		if (!(preserve & BIT(i))) {
			sums->own.pmc[i] = 0;
			sums->status[i] = 0;
		}
		initial[i].value = sums->own.pmc[i];
		initial[i].status = sums->status[i];
	}
	initial[i].value = sums->own.tsc;
}

static struct counter_set *open_set(struct request *request,
				    const struct perfctr_cpu_control *control,
				    const struct classic_subject *subject)
{
	struct perfctr_set_config *config = &request->config;
	struct set_interface interface = { .initial = request->initial };
	struct classic_page *page = subject->page;
	struct perfctr_set_reply why = {};

	pctr_classic_translate(control, config);
	config->flags = subject->set_flags;
	if (page) {
		interface.origin = PERFCTR_ORIGIN_VPERFCTR;
		/* A state has paid for the one set that it can have. */
		interface.options = SET_PREPAID | SET_SPLITS_CHILDREN |
				    SET_SUSPENDS | SET_OVERFLOWS_ANYWHERE;
		interface.ops = &pctr_classic_page_ops;
		interface.private = page;
		interface.task = page->fast->task;
		interface.page = page->fast;
	} else {
		interface.origin = PERFCTR_ORIGIN_GPERFCTR;
		/* Global mode checked the CPU when it was configured. */
		interface.options = SET_WAITS_FOR_CPUS;
		config->target = PERFCTR_TARGET_CPUS;
		config->cpus[subject->cpu / 32] = BIT(subject->cpu % 32);
	}
	return pctr_set_open(config, &interface, &why);
}

/* Classic programs know none of the errors that say more than this. */
static int classic_errno(int error)
{
	if (error == -EOPNOTSUPP || error == -ERANGE || error == -E2BIG)
		return -EINVAL;
	return error;
}

int pctr_classic_start(struct classic_sums *sums,
		       const struct perfctr_cpu_control *control,
		       const struct classic_subject *subject)
{
	struct request *request = kzalloc(sizeof(*request), GFP_KERNEL);
	struct classic_page *page = subject->page;
	struct classic_sums next = *sums;

	if (!request)
		return -ENOMEM;
	carry_over(&next, control, subject->preserve, request->initial);
	if (page) {
		page->cstatus = perfctr_mk_cstatus(
			next.has_tsc, control->nractrs, control->nrictrs);
		page->signo = subject->signo;
		pctr_classic_page_reset(page, page->cstatus, &next.own);
	}
	next.set = open_set(request, control, subject);
	kfree(request);
	if (!IS_ERR(next.set)) {
		*sums = next;
		return 0;
	}
	if (page)
		pctr_classic_page_reset(page, 0, &sums->own);
	return classic_errno(PTR_ERR(next.set));
}
