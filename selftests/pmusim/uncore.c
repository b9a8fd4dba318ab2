// SPDX-License-Identifier: GPL-2.0
/* One free-running counter for the whole machine, which CPU 0 answers for. */
#include <linux/module.h>
#include <linux/sched/clock.h>

#include "internal.h"

static atomic64_t total;

void uncore_count(u64 count)
{
	atomic64_add(count, &total);
}

static int uncore_event_init(struct perf_event *event)
{
	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (event->cpu < 0 || is_sampling_event(event))
		return -EINVAL;
	if (event->attr.config == PMUSIM_UNCORE_ENODEV && event->cpu != 1)
		return -ENODEV;
	if (event->attr.config == PMUSIM_UNCORE_EINVAL && event->cpu != 1)
		return -EINVAL;
	if (compat_pmu_scope(event->pmu))
		return 0;
	event->cpu = 0;
	event->event_caps |= PERF_EV_CAP_READ_ACTIVE_PKG;
	return 0;
}

/* The memory controllers' events tick by themselves, each at its own rate. */
static u64 uncore_now(const struct perf_event *event)
{
	u64 config = event->attr.config;

	return config >= 0x40 ? div64_u64(local_clock(), config) :
				atomic64_read(&total);
}

static void uncore_read(struct perf_event *event)
{
	u64 now = uncore_now(event);

	local64_add(now - local64_xchg(&event->hw.prev_count, now),
		    &event->count);
}

static void uncore_start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, uncore_now(event));
}

static void uncore_stop(struct perf_event *event, int flags)
{
	uncore_read(event);
}

static int uncore_add(struct perf_event *event, int flags)
{
	uncore_start(event, flags);
	return 0;
}

PMU_FORMAT_ATTR(event, "config:0-7");
PMU_EVENT_ATTR_STRING(reads, reads_attr, "event=0x01");
/* As Intel's memory controllers have them, in MiB. */
PMU_EVENT_ATTR_STRING(cas_count_read, cas_read, "event=0x40");
PMU_EVENT_ATTR_STRING(cas_count_read.scale, cas_read_scale, "6.103515625e-5");
PMU_EVENT_ATTR_STRING(cas_count_write, cas_write, "event=0x50");
PMU_EVENT_ATTR_STRING(cas_count_write.scale, cas_write_scale, "6.103515625e-5");

static ssize_t cpumask_show(struct device *device,
			    struct device_attribute *attr, char *text)
{
	return sysfs_emit(text, "0\n");
}
static DEVICE_ATTR_RO(cpumask);

static struct attribute *format_attrs[] = { &format_attr_event.attr, NULL };
static struct attribute *event_attrs[] = {
	&reads_attr.attr.attr,	    &cas_read.attr.attr,
	&cas_read_scale.attr.attr,  &cas_write.attr.attr,
	&cas_write_scale.attr.attr, NULL
};
static struct attribute *cpumask_attrs[] = { &dev_attr_cpumask.attr, NULL };

static const struct attribute_group format_group = {
	.name = "format",
	.attrs = format_attrs,
};

static const struct attribute_group events_group = {
	.name = "events",
	.attrs = event_attrs,
};

static const struct attribute_group cpumask_group = { .attrs = cpumask_attrs };

static const struct attribute_group *groups[] = { &format_group, &events_group,
						  &cpumask_group, NULL };

/* perf makes the cpumask of a PMU with a scope. */
static const struct attribute_group *scoped_groups[] = { &format_group,
							 &events_group, NULL };

static struct {
	const char *name;
	unsigned int scope;
	struct pmu pmu;
} units[] = {
	{ PMUSIM_UNCORE_NAME },
	{ PMUSIM_FOREIGN_NAME },
	{ "uncore_imc_0" },
	{ "uncore_imc_1" },
#ifdef HAVE_PMU_SCOPE
	{ PMUSIM_PACKAGE_NAME, PERF_PMU_SCOPE_PKG },
	{ PMUSIM_CORE_NAME, PERF_PMU_SCOPE_CORE },
#endif
};

static int register_unit(unsigned int i)
{
	units[i].pmu = (struct pmu){
		.module = THIS_MODULE,
		.task_ctx_nr = perf_invalid_context,
		.capabilities = PERF_PMU_CAP_NO_EXCLUDE,
		.attr_groups = units[i].scope ? scoped_groups : groups,
		.event_init = uncore_event_init,
		.add = uncore_add,
		.del = uncore_stop,
		.start = uncore_start,
		.stop = uncore_stop,
		.read = uncore_read,
#ifdef HAVE_PMU_SCOPE
		.scope = units[i].scope,
#endif
	};
	return perf_pmu_register(&units[i].pmu, units[i].name, -1);
}

static void unregister_units(unsigned int count)
{
	while (count--)
		perf_pmu_unregister(&units[count].pmu);
}

int uncore_register(void)
{
	unsigned int i;
	int error;

	for (i = 0; i < ARRAY_SIZE(units); i++) {
		error = register_unit(i);
		if (error) {
			unregister_units(i);
			return error;
		}
	}
	return 0;
}

void uncore_unregister(void)
{
	unregister_units(ARRAY_SIZE(units));
}

int uncore_unbind(bool unbound)
{
	/* Earlier kernels would leave its events pointing at nothing. */
	if (PERF_EVENT_STATE_REVOKED == PERF_EVENT_STATE_DEAD)
		return -EOPNOTSUPP;
	if (!unbound)
		return register_unit(0);
	unregister_units(1);
	return 0;
}
