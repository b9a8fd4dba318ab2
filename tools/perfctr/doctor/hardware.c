// SPDX-License-Identifier: LGPL-2.1-or-later
/* Are there counters, and do they count? */
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "doctor.h"
#include "listing.h"
#include "sysfile.h"

#define LOOP_INSTRUCTIONS 10000000
/* Reading adds a little, and so may interrupts. */
#define LOOP_TOLERANCE (LOOP_INSTRUCTIONS / 100)
#define LOOP_TRIES 3

static void prescribe_virtual_pmu(void)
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

static void run_loop(void)
{
	unsigned long turns = LOOP_INSTRUCTIONS / 2;

#ifdef __aarch64__
	asm volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns) : : "cc");
#else
	asm volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#endif
}

static bool is_right(uint64_t count)
{
	return count >= LOOP_INSTRUCTIONS - LOOP_TOLERANCE &&
	       count <= LOOP_INSTRUCTIONS + LOOP_TOLERANCE;
}

static enum health fail_to_count(void)
{
	if (errno == EBUSY)
		prescribe("sudo perfctr sets; pgrep -a perf");
	return diagnose(HEALTH_PROBLEM, "%s", perfctr_error_message());
}

enum health check_counting(struct patient *patient)
{
	const struct perfctr_set_options options = {
		.size = sizeof(options),
		.kernel_reads = 1,
	};
	uint64_t before, after, count = 0;
	int tries, status = 0;
	struct perfctr_set *set;

	if (!patient->machine.nr_core_pmus)
		return diagnose(HEALTH_SKIPPED, "needs a PMU");
	set = perfctr_set_open("instructions", &options);
	if (!set)
		return fail_to_count();
	for (tries = 0; tries < LOOP_TRIES && !is_right(count); tries++) {
		perfctr_set_read(set, &before);
		run_loop();
		status = perfctr_set_read(set, &after);
		count = after - before;
	}
	perfctr_set_close(set);
	if (status) {
		perfctr_error_set(EBUSY, "the count of a short loop was %s",
				  status < 0 ? "unreadable" :
					       perfctr_status_name(status));
		return fail_to_count();
	}
	if (!is_right(count))
		prescribe_virtual_pmu();
	return diagnose(
		is_right(count) ? HEALTH_OK : HEALTH_PROBLEM,
		"a loop of %s instructions counted as %s%s",
		listing_grouped(LOOP_INSTRUCTIONS, 0).text,
		listing_grouped(count, 0).text,
		is_right(count) ? "" :
		count ? ": this PMU miscounts, as an emulated one may" :
			": this PMU is dead, as when a hypervisor shows one but does not run it");
}

static bool explain_closed_registers(void)
{
	glob_t paths;
	bool closed = false;
	size_t i;

	if (!sysfile_number("/proc/sys/kernel/perf_user_access", 1)) {
		prescribe("sudo sysctl kernel.perf_user_access=1");
		return true;
	}
	if (glob("/sys/bus/event_source/devices/cpu*/rdpmc", 0, NULL, &paths))
		return false;
	for (i = 0; !closed && i < paths.gl_pathc; i++) {
		closed = !sysfile_number(paths.gl_pathv[i], 1);
		if (closed)
			prescribe("echo 1 | sudo tee %s", paths.gl_pathv[i]);
	}
	globfree(&paths);
	return closed;
}

enum health check_fast_read(struct patient *patient)
{
	if (!patient->machine.nr_core_pmus)
		return diagnose(HEALTH_SKIPPED, "needs a PMU");
	if (patient->machine.fast_read)
		return diagnose(HEALTH_OK, "reads need no system call");
	if (explain_closed_registers())
		return diagnose(
			HEALTH_NOTE,
			"user mode may not read the counters, so each read is a system call");
	prescribe(
		"sudo sysctl kernel.ftrace_enabled=1 && sudo modprobe -r perfctr && sudo modprobe perfctr");
	return diagnose(
		HEALTH_NOTE,
		"each read is a system call: the module needs ftrace when it loads, and a PMU that user mode may read");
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
