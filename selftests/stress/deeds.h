/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What must have happened, or a run proved nothing. All its processes share the sums. */
#ifndef SELFTESTS_STRESS_DEEDS_H
#define SELFTESTS_STRESS_DEEDS_H

#include <stdbool.h>

enum deed {
	DEED_READ,
	DEED_MAP,
	DEED_SNAPSHOT,
	DEED_GROUP,
	DEED_THREAD_ROW,
	DEED_HARDWARE_SAMPLE,
	DEED_SOFTWARE_SAMPLE,
	DEED_STACK_COPY,
	DEED_SIDEBAND,
	DEED_SWITCH_RECORD,
	DEED_PAUSE,
	DEED_CGROUP_ADD,
	DEED_CGROUP_DROP,
	DEED_CGROUP_MOVE,
	DEED_CGROUP_COUNT,
	DEED_JOIN,
	DEED_GROUP_READ,
	DEED_DESCRIPTOR_SAMPLE,
	DEED_DESCRIPTOR_EXEC,
	DEED_START_ON_EXEC,
	DEED_END_ON_EXEC,
	DEED_CUT,
	DEED_EXIT,
	DEED_LISTING,
	DEED_NOTIFICATION,
	NR_COMMON_DEEDS,
	/* The torture's alone. */
	DEED_OPEN = NR_COMMON_DEEDS,
	DEED_CONTROL,
	DEED_FAST_READ,
	DEED_SIGNAL,
	DEED_FORK,
	DEED_EXEC,
	DEED_KILL,
	NR_DEEDS
};

/* Expects the first @count, as far as the kernel can do them. Call it before a fork. */
void deeds_expect(unsigned int count);
void deed_note(enum deed deed, bool happened);
/* Returns the name of one that is expected and has not happened, or NULL. */
const char *deeds_missing(void);
void deeds_print(void);

#endif
