// SPDX-License-Identifier: LGPL-2.1-or-later
/* What the PMU offers, and the settings that take from it. */
#include <perfctr/events.h>

#include "doctor.h"
#include "sysfile.h"

void prescribe_virtual_pmu(void)
{
#ifdef __aarch64__
	prescribe("qemu-system-aarch64 -enable-kvm -cpu host,pmu=on ...");
#else
	prescribe("qemu-system-x86_64 -enable-kvm -cpu host,pmu=on ...");
#endif
}

enum health check_pmu(struct patient *patient)
{
	const struct perfctr_machine *machine = &patient->machine;

	if (!patient->has_device)
		return diagnose(HEALTH_SKIPPED, "needs the device");
	if (machine->nr_core_pmus)
		return diagnose(
			HEALTH_OK,
			"%u programmable and %u fixed counters of %u bits%s",
			machine->nr_counters, machine->nr_fixed_counters,
			machine->counter_width,
			machine->nr_core_pmus > 1 ?
				", on the poorest core type" :
				"");
	prescribe_virtual_pmu();
	return diagnose(
		HEALTH_PROBLEM,
		"none, so only software events and tsc count; a virtual machine must be given one by its host");
}

void prescribe_user_access(bool allowed)
{
#ifdef __aarch64__
	prescribe("sudo sysctl kernel.perf_user_access=%d", allowed);
#else
	prescribe("echo %d | sudo tee /sys/bus/event_source/devices/cpu*/rdpmc",
		  allowed);
#endif
}

enum health explain_slow_reads(void)
{
	if (!sysfile_number("/sys/class/misc/perfctr/user_access", 1)) {
		prescribe_user_access(true);
		return diagnose(
			HEALTH_NOTE,
			"user mode may not read the counters, so each read is a system call");
	}
	prescribe(
		"sudo sysctl kernel.ftrace_enabled=1 && sudo modprobe -r perfctr && sudo modprobe perfctr");
	return diagnose(
		HEALTH_NOTE,
		"each read is a system call: the module needs ftrace when it loads, and a PMU that user mode may read");
}

enum health check_native_names(struct patient *patient)
{
	const char *cpu;

	if (!patient->machine.nr_core_pmus)
		return diagnose(HEALTH_SKIPPED, "needs a PMU");
	cpu = perfctr_event_native_cpu();
	if (cpu)
		return diagnose(HEALTH_OK, "libpfm4 knows this CPU as %s", cpu);
	return diagnose(
		HEALTH_NOTE,
		"this libpfm4 does not know this CPU; install a newer one, or give codes, as in cpu/event=N,umask=N/");
}

enum health check_watchdog(struct patient *patient)
{
	(void)patient;
	if (!sysfile_number("/proc/sys/kernel/nmi_watchdog", 0))
		return diagnose(HEALTH_OK, "off; it holds no counter");
	/* The same switch serves a detector in which the CPUs watch each other. */
	if (sysfile_has("/proc/kallsyms", " watchdog_buddy_check_hardlockup"))
		return diagnose(HEALTH_OK,
				"on, but of the kind that holds no counter");
	prescribe("sudo sysctl kernel.nmi_watchdog=0");
	return diagnose(
		HEALTH_NOTE,
		"on; it holds one counter of each CPU, so one event fewer fits");
}
