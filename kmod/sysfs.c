// SPDX-License-Identifier: GPL-2.0
/* /sys/class/misc/perfctr/, as docs/sysfs-class-misc-perfctr describes it. */
#include <linux/device.h>

#include "arch/arch.h"
#include "device.h"
#include "machine.h"
#include "pmu.h"

static struct perfctr_machine counters(void)
{
	struct perfctr_machine machine;

	machine_counters(&machine);
	return machine;
}

#define SHOW(name, format, ...)                                               \
	static ssize_t name##_show(struct device *device,                     \
				   struct device_attribute *attr, char *text) \
	{                                                                     \
		return sysfs_emit(text, format "\n", __VA_ARGS__);            \
	}                                                                     \
	static DEVICE_ATTR_RO(name)

SHOW(abi_version, "0x%08x", PERFCTR_ABI_VERSION);
SHOW(driver_version, "%s", PERFCTR_VERSION);
SHOW(cpu_name, "%s", machine_cpu_type()->name);
SHOW(cpu_type, "%u", machine_cpu_type()->value);
SHOW(cpu_features, "0x%x", machine_features());
SHOW(cpu_khz, "%u", arch_ticks_khz());
SHOW(cpus_online, "%*pbl", cpumask_pr_args(cpu_online_mask));
SHOW(nr_core_pmus, "%u", counters().nr_core_pmus);
SHOW(nr_counters, "%u", counters().nr_counters);
SHOW(nr_fixed_counters, "%u", counters().nr_fixed_counters);
SHOW(counter_width, "%u", counters().counter_width);
SHOW(fast_read, "%u", machine_has_fast_read());
SHOW(user_access, "%u", pmu_count() && pmu_allows_user_read());

static struct attribute *attributes[] = {
	&dev_attr_abi_version.attr,   &dev_attr_driver_version.attr,
	&dev_attr_cpu_name.attr,      &dev_attr_cpu_type.attr,
	&dev_attr_cpu_features.attr,  &dev_attr_cpu_khz.attr,
	&dev_attr_cpus_online.attr,   &dev_attr_nr_core_pmus.attr,
	&dev_attr_nr_counters.attr,   &dev_attr_nr_fixed_counters.attr,
	&dev_attr_counter_width.attr, &dev_attr_fast_read.attr,
	&dev_attr_user_access.attr,   NULL,
};

static const struct attribute_group group = { .attrs = attributes };

const struct attribute_group *device_groups[] = { &group, NULL };
