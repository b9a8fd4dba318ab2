// SPDX-License-Identifier: LGPL-2.1-or-later
/* What the kernel and its settings keep from this user. */
#include <errno.h>
#include <linux/capability.h>
#include <linux/perfctr_ring.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "doctor.h"
#include "lib/util/process_status.h"
#include "sysfile.h"

#define KERNEL_LACKS "/sys/class/misc/perfctr/kernel_lacks"

bool kernel_lacks(const char *feature)
{
	return sysfile_has(KERNEL_LACKS, feature);
}

enum outcome check_kernel(struct findings *findings)
{
	static const char *const features[][2] = {
		{ "fast_read", "reads are system calls" },
		{ "sampling", "perfctr record is refused" },
		{ "thread_rows", "new threads share one row" },
		{ "overflow_signals", "an overflow cannot call the program" },
		{ "core_types", "model-specific events are marked partial" },
		{ "cgroup_switches", "that event is not supported" },
	};
	char text[512];
	int length = 0;

	if (!findings->has_module || access(KERNEL_LACKS, R_OK))
		return conclude(OUTCOME_SKIPPED, "needs the module, and /sys");
	for (size_t i = 0; i < sizeof(features) / sizeof(*features); i++)
		if (kernel_lacks(features[i][0]))
			length += sprintf(text + length, "%s%s (%s)",
					  length ? ", " : "", features[i][0],
					  features[i][1]);
	if (!length)
		return conclude(OUTCOME_OK,
				"it gives the module every feature");
	if (!sysfile_number("/proc/sys/kernel/ftrace_enabled", 1))
		advise("sudo sysctl kernel.ftrace_enabled=1 && sudo modprobe -r perfctr && sudo modprobe perfctr");
	return conclude(OUTCOME_NOTE, "it lacks %s", text);
}

enum outcome check_allowance(struct findings *findings)
{
	const struct perfctr_set_options options = {
		.size = sizeof(options),
		.periods = &(uint64_t){ INT32_MAX },
		.ring_kb = PERFCTR_RING_MIN_KB,
	};
	struct perfctr_set *set;

	if (!findings->has_device)
		return conclude(OUTCOME_SKIPPED, "needs the device");
	set = perfctr_set_open("page-faults", &options);
	if (!set && errno == EDQUOT) {
		advise("perfctr sets");
		return conclude(OUTCOME_PROBLEM, "%s", perfctr_error_message());
	}
	perfctr_set_close(set);
	return conclude(OUTCOME_OK, "you have room for more sets");
}

enum outcome check_yama(struct findings *findings)
{
	long scope = sysfile_number("/proc/sys/kernel/yama/ptrace_scope", 0);
	unsigned long long capabilities =
		process_status_number(getpid(), "CapEff", 16);

	(void)findings;
	if (!scope ||
	    capabilities & (1ULL << CAP_PERFMON | 1ULL << CAP_SYS_ADMIN))
		return conclude(OUTCOME_OK,
				"you may count your running processes with -p");
	/* 3 lasts until the machine is restarted. */
	if (scope < 3)
		advise("sudo sysctl kernel.yama.ptrace_scope=0");
	return conclude(
		OUTCOME_NOTE,
		"ptrace_scope is %ld, so counting a running process with -p needs CAP_PERFMON",
		scope);
}
