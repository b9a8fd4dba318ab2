// SPDX-License-Identifier: GPL-2.0
/* /sys/class/misc/perfctr/, as docs/sysfs-class-misc-perfctr describes it. */
#include <linux/device.h>

#include "kmod/core/exec.h"
#include "kmod/core/page.h"
#include "kmod/core/rows.h"
#include "kmod/core/stats.h"
#include "device.h"
#include "machine.h"

static struct perfctr_machine counters(void)
{
	struct perfctr_machine machine;

	pctr_machine_counters(&machine);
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
SHOW(cpu_name, "%s", pctr_machine_cpu_type()->name);
SHOW(cpu_type, "%u", pctr_machine_cpu_type()->value);
SHOW(cpu_features, "0x%x", pctr_machine_features());
SHOW(cpu_khz, "%u", pctr_arch_tsc_khz());
SHOW(cpus_online, "%*pbl", cpumask_pr_args(cpu_online_mask));
SHOW(nr_core_pmus, "%u", counters().nr_core_pmus);
SHOW(nr_counters, "%u", counters().nr_counters);
SHOW(nr_fixed_counters, "%u", counters().nr_fixed_counters);
SHOW(counter_width, "%u", counters().counter_width);
SHOW(fast_read, "%u", pctr_machine_has_fast_read());
SHOW(user_access, "%u", pctr_pmu_count() && pctr_pmu_allows_user_read());

#define SHOW_STAT(name) \
	SHOW(nr_##name, "%ld", atomic_long_read(&pctr_stats.name))

SHOW_STAT(sets);
SHOW_STAT(lost_counters);
SHOW_STAT(refusals);
SHOW_STAT(refused_permission);
SHOW_STAT(refused_limit);
SHOW_STAT(refused_busy);

static ssize_t kernel_lacks_show(struct device *device,
				 struct device_attribute *attr, char *text)
{
	/* Sampling needs a hook of the same kind as those on exit and exec. */
	const struct {
		const char *name;
		bool works;
	} features[] = {
		{ "fast_read", pctr_page_follows_hardware() },
		{ "sampling", pctr_exec_has_hooks() },
		{ "thread_rows", pctr_rows_follow_children() },
		{ "overflow_signals", pctr_overflow_is_possible() },
		{ "core_types", !pctr_core_pmus[0].mixes_core_types },
		{ "cgroup_switches", COMPAT_HAS_CGROUP_SWITCHES },
	};
	unsigned int i;
	int length = 0;

	for (i = 0; i < ARRAY_SIZE(features); i++)
		if (!features[i].works)
			length += sysfs_emit_at(text, length, "%s%s",
						length ? " " : "",
						features[i].name);
	return length + sysfs_emit_at(text, length, length ? "\n" : "none\n");
}
static DEVICE_ATTR_RO(kernel_lacks);

static struct attribute *attributes[] = {
	&dev_attr_abi_version.attr,
	&dev_attr_driver_version.attr,
	&dev_attr_cpu_name.attr,
	&dev_attr_cpu_type.attr,
	&dev_attr_cpu_features.attr,
	&dev_attr_cpu_khz.attr,
	&dev_attr_cpus_online.attr,
	&dev_attr_nr_core_pmus.attr,
	&dev_attr_nr_counters.attr,
	&dev_attr_nr_fixed_counters.attr,
	&dev_attr_counter_width.attr,
	&dev_attr_fast_read.attr,
	&dev_attr_user_access.attr,
	&dev_attr_kernel_lacks.attr,
	&dev_attr_nr_sets.attr,
	&dev_attr_nr_lost_counters.attr,
	&dev_attr_nr_refusals.attr,
	&dev_attr_nr_refused_permission.attr,
	&dev_attr_nr_refused_limit.attr,
	&dev_attr_nr_refused_busy.attr,
	NULL,
};

static const struct attribute_group group = { .attrs = attributes };

const struct attribute_group *pctr_device_groups[] = { &group, NULL };
