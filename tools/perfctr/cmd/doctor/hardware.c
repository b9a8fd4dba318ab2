// SPDX-License-Identifier: LGPL-2.1-or-later
/* What the PMU offers, and the settings that take from it. */
#include <perfctr/events.h>

#include "doctor.h"
#include "sysfile.h"

void advise_virtual_pmu(void)
{
#ifdef __aarch64__
	advise("qemu-system-aarch64 -enable-kvm -cpu host,pmu=on ...");
#else
	advise("qemu-system-x86_64 -enable-kvm -cpu host,pmu=on ...");
#endif
}

enum outcome check_pmu(struct findings *findings)
{
	const struct perfctr_machine *machine = &findings->machine;

	if (!findings->has_device)
		return conclude(OUTCOME_SKIPPED, "needs the device");
	if (machine->nr_core_pmus)
		return conclude(
			OUTCOME_OK,
			"%u programmable and %u fixed counters of %u bits%s",
			machine->nr_counters, machine->nr_fixed_counters,
			machine->counter_width,
			machine->nr_core_pmus > 1 ?
				", on the poorest core type" :
				"");
	advise_virtual_pmu();
	return conclude(
		OUTCOME_NOTE,
		"none, so only software events and tsc count; a virtual machine must be given one by its host");
}

void advise_user_access(bool allowed)
{
#ifdef __aarch64__
	advise("sudo sysctl kernel.perf_user_access=%d", allowed);
#else
	advise("echo %d | sudo tee /sys/bus/event_source/devices/cpu*/rdpmc",
	       allowed);
#endif
}

enum outcome explain_slow_reads(void)
{
	if (kernel_lacks("fast_read"))
		return conclude(OUTCOME_SKIPPED, "the kernel lacks it");
	if (!sysfile_number("/sys/class/misc/perfctr/user_access", 1)) {
		advise_user_access(true);
		return conclude(
			OUTCOME_NOTE,
			"user mode may not read the counters, so each read is a system call");
	}
	return conclude(
		OUTCOME_NOTE,
		"each read is a system call: it takes ftrace, and a PMU that user mode may read");
}

enum outcome check_native_names(struct findings *findings)
{
	const char *cpu;

	if (!findings->machine.nr_core_pmus)
		return conclude(OUTCOME_SKIPPED, "needs a PMU");
	cpu = perfctr_event_native_cpu();
	if (cpu)
		return conclude(OUTCOME_OK, "libpfm4 knows this CPU as %s",
				cpu);
	return conclude(OUTCOME_NOTE, "%s", perfctr_error_message());
}

enum outcome check_watchdog(struct findings *findings)
{
	(void)findings;
	if (!sysfile_number("/proc/sys/kernel/nmi_watchdog", 0))
		return conclude(OUTCOME_OK, "off; it holds no counter");
	/* The same switch serves a detector in which the CPUs watch each other. */
	if (sysfile_has("/proc/kallsyms", " watchdog_buddy_check_hardlockup"))
		return conclude(OUTCOME_OK,
				"on, but of the kind that holds no counter");
	advise("sudo sysctl kernel.nmi_watchdog=0");
	return conclude(
		OUTCOME_NOTE,
		"on; it holds one counter of each CPU, so one event fewer fits");
}
