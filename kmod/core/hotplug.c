// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>

#include "hotplug.h"
#include "target.h"
#include "work.h"

static DEFINE_PER_CPU(unsigned int, generation);
static enum cpuhp_state state;

unsigned int pctr_hotplug_generation(unsigned int cpu)
{
	return READ_ONCE(per_cpu(generation, cpu));
}

static void restart(struct counter_set *set)
{
	unsigned int i;

	for (i = 0; i < set->nr_targets; i++)
		pctr_target_catch_up(set->targets[i]);
}

/* Creating an event can take the hotplug lock, so it cannot be done inside. */
static void pctr_hotplug_worker(struct work_struct *work)
{
	/* Waits until the CPU is all the way up. */
	cpus_read_lock();
	cpus_read_unlock();
	pctr_pmu_discover();
	pctr_set_for_each(restart);
}

static DECLARE_WORK(online_work, pctr_hotplug_worker);

static int pctr_hotplug_on_online(unsigned int cpu)
{
	WRITE_ONCE(per_cpu(generation, cpu), pctr_hotplug_generation(cpu) + 1);
	queue_work(pctr_workqueue, &online_work);
	return 0;
}

int pctr_hotplug_start(void)
{
	int result = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN,
					       "perfctr:online",
					       pctr_hotplug_on_online, NULL);

	if (result < 0)
		return result;
	state = result;
	return 0;
}

void pctr_hotplug_stop(void)
{
	cpuhp_remove_state_nocalls(state);
	cancel_work_sync(&online_work);
}
