// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "deeds.h"
#include "selftests/common/guest.h"

static const struct {
	const char *name;
	/* A word of the module's kernel_lacks, or NULL. */
	const char *needs;
} deeds[NR_DEEDS] = {
	[DEED_READ] = { "reads of sets" },
	[DEED_MAP] = { "mappings" },
	[DEED_SNAPSHOT] = { "snapshots" },
	[DEED_GROUP] = { "reads of a set's group" },
	[DEED_THREAD_ROW] = { "rows for new threads", "thread_rows" },
	[DEED_HARDWARE_SAMPLE] = { "hardware samples", "sampling" },
	[DEED_SOFTWARE_SAMPLE] = { "software samples", "sampling" },
	[DEED_STACK_COPY] = { "stack copies", "sampling" },
	[DEED_SIDEBAND] = { "records of mappings, names and forks",
			    "sampling" },
	[DEED_SWITCH_RECORD] = { "records of switches", "sampling" },
	[DEED_PAUSE] = { "pauses that held samples back", "sampling" },
	[DEED_CGROUP_ADD] = { "cgroups added" },
	[DEED_CGROUP_DROP] = { "cgroups dropped" },
	[DEED_CGROUP_MOVE] = { "moves between cgroups" },
	[DEED_CGROUP_COUNT] = { "cgroup rows with counts" },
	[DEED_JOIN] = { "descriptors that joined a group" },
	[DEED_GROUP_READ] = { "reads of a group of descriptors" },
	[DEED_DESCRIPTOR_SAMPLE] = { "descriptors with samples" },
	[DEED_DESCRIPTOR_EXEC] = { "descriptors enabled by an exec" },
	[DEED_START_ON_EXEC] = { "sets started by an exec" },
	[DEED_END_ON_EXEC] = { "sets ended by an exec" },
	[DEED_CUT] = { "sets cut by a set-id exec" },
	[DEED_EXIT] = { "sets ended by an exit" },
	[DEED_LISTING] = { "netlink listings" },
	[DEED_NOTIFICATION] = { "netlink notifications" },
	[DEED_OPEN] = { "opens" },
	[DEED_CONTROL] = { "classic controls" },
	[DEED_FAST_READ] = { "fast reads" },
	[DEED_SIGNAL] = { "signals", "overflow_signals" },
	[DEED_FORK] = { "forks" },
	[DEED_EXEC] = { "execs" },
	[DEED_KILL] = { "kills" },
};

static atomic_ulong *sums;
static bool is_expected[NR_DEEDS];

void deeds_expect(unsigned int count)
{
	const char *lacks = file_text("/sys/class/misc/perfctr/kernel_lacks");

	sums = shared_memory(NR_DEEDS * sizeof(*sums));
	for (unsigned int i = 0; i < count; i++)
		is_expected[i] = !deeds[i].needs ||
				 !strstr(lacks, deeds[i].needs);
}

void deed_note(enum deed deed, bool happened)
{
	sums[deed] += happened;
}

const char *deeds_missing(void)
{
	for (unsigned int i = 0; i < NR_DEEDS; i++)
		if (is_expected[i] && !sums[i])
			return deeds[i].name;
	return NULL;
}

void deeds_print(void)
{
	for (unsigned int i = 0; i < NR_DEEDS; i++)
		if (is_expected[i])
			printf("# %9lu %s\n", sums[i], deeds[i].name);
}
