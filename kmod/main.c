// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/perfctr.h>

#include "device.h"
#include "exec.h"
#include "hotplug.h"
#include "machine.h"
#include "main.h"
#include "netlink.h"
#include "pages.h"
#include "sideband.h"
#include "ticks.h"

struct workqueue_struct *perfctr_workqueue;

static int workqueue_start(void)
{
	perfctr_workqueue = alloc_workqueue("perfctr", WQ_HIGHPRI, 0);
	return perfctr_workqueue ? 0 : -ENOMEM;
}

static void workqueue_stop(void)
{
	/* Sets are freed by work that waits for a grace period. */
	rcu_barrier();
	destroy_workqueue(perfctr_workqueue);
}

/* Started in this order, and stopped in reverse. */
static const struct {
	const char *name;
	int (*start)(void);
	void (*stop)(void);
} parts[] = {
	{ "the work queue", workqueue_start, workqueue_stop },
	{ "the PMU description", machine_start, NULL },
	{ "the fast read", pages_start, pages_stop },
	{ "sampling", NULL, sideband_stop },
	{ "the TSC PMU", ticks_start, ticks_stop },
	{ "the probes on threads", exec_start, exec_stop },
	{ "CPU hotplug", hotplug_start, hotplug_stop },
	{ "netlink", netlink_start, netlink_stop },
	{ "/dev/perfctr", device_start, device_stop },
};

static void stop_parts(unsigned int count)
{
	while (count--)
		if (parts[count].stop)
			parts[count].stop();
}

static int __init perfctr_init(void)
{
	unsigned int i;
	int error;

	for (i = 0; i < ARRAY_SIZE(parts); i++) {
		error = parts[i].start ? parts[i].start() : 0;
		if (error) {
			pr_err("cannot set up %s: %pe\n", parts[i].name,
			       ERR_PTR(error));
			stop_parts(i);
			return error;
		}
	}
	pr_info("version %s, %s\n", PERFCTR_VERSION, machine_cpu_type()->name);
	return 0;
}

static void __exit perfctr_exit(void)
{
	/* The work that dropped the last reference may still be running. */
	flush_workqueue(perfctr_workqueue);
	stop_parts(ARRAY_SIZE(parts));
}

module_init(perfctr_init);
module_exit(perfctr_exit);

MODULE_DESCRIPTION("Per-thread and per-CPU performance counters");
MODULE_LICENSE("GPL");
MODULE_VERSION(PERFCTR_VERSION);
