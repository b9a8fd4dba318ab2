// SPDX-License-Identifier: GPL-2.0
/* Overflows: the signal, its limit and its period. */
#include "kmod/core/fit.h"
#include "kmod/core/work.h"
#include "descriptor.h"

void pctr_signals_overflow(struct counter_set *set,
			   const struct set_sample *sample)
{
	struct descriptor *self = set->private;
	struct signals *signals = &self->signals;

	if (!READ_ONCE(self->counting) || READ_ONCE(signals->limit_reached))
		return;
	pctr_mapping_add_sample(self, sample);
	signals->band = POLL_IN;
	if (!atomic_dec_if_positive(&signals->limit) || sample->is_last) {
		signals->band = POLL_HUP;
		WRITE_ONCE(signals->limit_reached, true);
	}
	irq_work_queue(&signals->send);
}

static void pctr_signals_send(struct irq_work *work)
{
	struct descriptor *self =
		container_of(work, struct descriptor, signals.send);
	struct signals *signals = &self->signals;

	atomic_set(&signals->readable, 1);
	wake_up_interruptible(&self->set->waiters);
	kill_fasync(&signals->listeners, SIGIO, READ_ONCE(signals->band));
	if (READ_ONCE(signals->limit_reached))
		queue_work(pctr_workqueue, &signals->stop);
}

/* perf has stopped the event and its hardware siblings. This stops the rest. */
static void pctr_signals_stop_worker(struct work_struct *work)
{
	struct descriptor *self =
		container_of(work, struct descriptor, signals.stop);

	mutex_lock(&self->group->lock);
	if (!list_empty(&self->node)) {
		pctr_control_catch_up(self->group);
		pctr_control_apply(self->group);
	}
	mutex_unlock(&self->group->lock);
}

void pctr_signals_init(struct signals *signals)
{
	init_irq_work(&signals->send, pctr_signals_send);
	INIT_WORK(&signals->stop, pctr_signals_stop_worker);
}

void pctr_signals_cancel(struct signals *signals)
{
	irq_work_sync(&signals->send);
	cancel_work_sync(&signals->stop);
}

int pctr_signals_refresh(struct descriptor *self, int count)
{
	if (!self->set->events->spec.period)
		return -EINVAL;
	pctr_control_catch_up(self->group);
	pctr_set_lock(self->set);
	pctr_counter_set_limit(self->counter,
			       atomic_add_return(count, &self->signals.limit));
	pctr_set_unlock(self->set);
	return pctr_control_switch(self, true, false);
}

int pctr_signals_set_period(struct descriptor *self, u64 period)
{
	struct counter_set *set = self->set;
	int error;

	if (!set->events->spec.period || !period)
		return -EINVAL;
	pctr_set_lock(set);
	error = pctr_fit_period(self->counter, period);
	pctr_set_unlock(set);
	return error ? -EINVAL : 0;
}
