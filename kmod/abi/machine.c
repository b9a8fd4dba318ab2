// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/uaccess.h>

#include "kmod/arch/classic.h"
#include "kmod/core/overflow.h"
#include "kmod/core/page.h"
#include "kmod/core/pmu.h"
#include "machine.h"
#include "stream.h"

static int cpu_type = -1;
module_param(cpu_type, int, 0444);
MODULE_PARM_DESC(cpu_type, "The CPU type to show to classic programs");

int pctr_machine_start(void)
{
	const struct perfctr_cpu_type *type = perfctr_cpu_type_find(cpu_type);

	if (cpu_type > 0 && !(type && pctr_arch_has_dialect(type->dialect))) {
		pr_err("cpu_type=%d is not a type of this architecture; see <asm/perfctr.h>\n",
		       cpu_type);
		return -EINVAL;
	}
	return 0;
}

const struct perfctr_cpu_type *pctr_machine_cpu_type(void)
{
	if (cpu_type >= 0)
		return perfctr_cpu_type_find(cpu_type);
	return perfctr_cpu_type_find(pctr_pmu_count() ? pctr_arch_cpu_type() :
							PERFCTR_X86_GENERIC);
}

void pctr_machine_counters(struct perfctr_machine *machine)
{
	unsigned int i;

	*machine = (struct perfctr_machine){ .nr_core_pmus = pctr_pmu_count() };
	for (i = 0; i < machine->nr_core_pmus; i++) {
		const struct core_pmu *pmu = &pctr_core_pmus[i];

		if (i && pmu->nr_counters >= machine->nr_counters)
			continue;
		machine->nr_counters = pmu->nr_counters;
		machine->nr_fixed_counters = pmu->nr_fixed;
		machine->counter_width = pmu->width;
	}
}

bool pctr_machine_has_fast_read(void)
{
	return pctr_pmu_count() && pctr_page_follows_hardware() &&
	       pctr_pmu_allows_user_read();
}

bool pctr_machine_has_interrupts(void)
{
	return pctr_overflow_is_possible() && pctr_pmu_count() &&
	       pctr_core_pmus[0].has_interrupt;
}

unsigned int pctr_machine_features(void)
{
	unsigned int features = PERFCTR_FEATURE_RDTSC;

	if (pctr_machine_has_fast_read())
		features |= PERFCTR_FEATURE_RDPMC;
	if (pctr_machine_has_interrupts())
		features |= PERFCTR_FEATURE_PCINT;
	return features;
}

static int send_info(void __user *argument)
{
	struct perfctr_info info = {
		.abi_version = PERFCTR_ABI_VERSION,
		.driver_version = PERFCTR_VERSION,
		.cpu_type = pctr_machine_cpu_type()->value,
		.cpu_features = pctr_machine_features(),
		.cpu_khz = pctr_arch_tsc_khz(),
		.tsc_to_cpu_mult = 1,
	};

	return pctr_stream_send(&perfctr_info_layout, &info, argument);
}

static int send_machine(void __user *argument)
{
	struct perfctr_machine machine;

	pctr_machine_counters(&machine);
	machine.fast_read = pctr_machine_has_fast_read();
	return pctr_stream_send(&perfctr_machine_layout, &machine, argument);
}

static int send_cpus(const struct cpumask *cpus,
		     struct perfctr_cpu_mask __user *mask)
{
	unsigned int room, words = BITS_TO_U32(nr_cpu_ids);

	if (get_user(room, &mask->nrwords) || put_user(words, &mask->nrwords))
		return -EFAULT;
	if (room < words)
		return -EOVERFLOW;
	/* Little-endian, so a bitmap is also an array of 32-bit words. */
	if (copy_to_user(mask->mask, cpumask_bits(cpus), words * sizeof(u32)))
		return -EFAULT;
	return 0;
}

long pctr_machine_ioctl(unsigned int command, void __user *argument)
{
	switch (command) {
	case PERFCTR_ABI:
		return put_user(PERFCTR_ABI_VERSION, (u32 __user *)argument);
	case PERFCTR_INFO:
		return send_info(argument);
	case PERFCTR_CPUS:
		return send_cpus(cpu_online_mask, argument);
	case PERFCTR_CPUS_FORBIDDEN:
		return send_cpus(cpu_none_mask, argument);
	case PERFCTR_MACHINE:
		return send_machine(argument);
	}
	return -EINVAL;
}
