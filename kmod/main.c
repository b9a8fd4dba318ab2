// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/perfctr.h>

#include "kmod/abi/device.h"
#include "kmod/abi/machine.h"
#include "kmod/abi/netlink.h"
#include "kmod/abi/signal.h"
#include "kmod/core/exec.h"
#include "kmod/core/fork.h"
#include "kmod/core/hotplug.h"
#include "kmod/core/page.h"
#include "kmod/core/sideband.h"
#include "kmod/core/tsc.h"
#include "kmod/core/work.h"

/* Started in this order, and stopped in reverse. */
static const struct {
	const char *name;
	int (*start)(void);
	void (*stop)(void);
} stages[] = {
	{ "the work queue", pctr_work_start, pctr_work_stop },
	{ "the PMU description", pctr_pmu_discover, NULL },
	{ "the CPU type", pctr_machine_start, NULL },
	{ "the fast read", pctr_page_start, pctr_page_stop },
	{ "sampling", NULL, pctr_sideband_stop },
	{ "the TSC PMU", pctr_tsc_start, pctr_tsc_stop },
	{ "the probes on exec and exit", pctr_exec_start, pctr_exec_stop },
	{ "the probe on fork", pctr_fork_start, pctr_fork_stop },
	{ "CPU hotplug", pctr_hotplug_start, pctr_hotplug_stop },
	{ "overflow signals", pctr_signal_start, pctr_signal_stop },
	{ "netlink", pctr_netlink_start, pctr_netlink_stop },
	{ "/dev/perfctr", pctr_device_start, pctr_device_stop },
};

static void stop_stages(unsigned int count)
{
	while (count--)
		if (stages[count].stop)
			stages[count].stop();
}

static int __init pctr_init(void)
{
	unsigned int i;
	int error;

	for (i = 0; i < ARRAY_SIZE(stages); i++) {
		error = stages[i].start ? stages[i].start() : 0;
		if (error) {
			pr_err("cannot set up %s: %pe\n", stages[i].name,
			       ERR_PTR(error));
			stop_stages(i);
			return error;
		}
	}
	pr_info("version %s, %s\n", PERFCTR_VERSION,
		pctr_machine_cpu_type()->name);
	return 0;
}

static void __exit pctr_exit(void)
{
	/* The work that dropped the last reference may still be running. */
	flush_workqueue(pctr_workqueue);
	stop_stages(ARRAY_SIZE(stages));
}

module_init(pctr_init);
module_exit(pctr_exit);

MODULE_DESCRIPTION("Per-thread and per-CPU performance counters");
MODULE_LICENSE("GPL");
MODULE_VERSION(PERFCTR_VERSION);
