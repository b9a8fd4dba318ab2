// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>

#include "hotplug.h"
#include "main.h"
#include "target.h"

static DEFINE_PER_CPU(unsigned int, generation);
static enum cpuhp_state state;

unsigned int hotplug_generation(unsigned int cpu)
{
	return READ_ONCE(per_cpu(generation, cpu));
}

static void revive(struct cset *set)
{
	unsigned int i;

	for (i = 0; i < set->nr_targets; i++)
		target_catch_up(set->targets[i]);
}

/* Creating an event can take the hotplug lock, so it cannot be done inside. */
static void after_online(struct work_struct *work)
{
	/* Waits until the CPU is all the way up. */
	cpus_read_lock();
	cpus_read_unlock();
	pmu_discover();
	cset_for_each(revive);
}

static DECLARE_WORK(online_work, after_online);

static int on_online(unsigned int cpu)
{
	WRITE_ONCE(per_cpu(generation, cpu), hotplug_generation(cpu) + 1);
	queue_work(perfctr_workqueue, &online_work);
	return 0;
}

int hotplug_start(void)
{
	int result = cpuhp_setup_state_nocalls(
		CPUHP_AP_ONLINE_DYN, "perfctr:online", on_online, NULL);

	if (result < 0)
		return result;
	state = result;
	return 0;
}

void hotplug_stop(void)
{
	cpuhp_remove_state_nocalls(state);
	cancel_work_sync(&online_work);
}
