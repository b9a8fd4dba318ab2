/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef SELFTESTS_PERF_SUPPORT_H
#define SELFTESTS_PERF_SUPPORT_H

#include <perfctr/perf.h>

#include "call.h"
#include "selftests/driver/support.h"

/* perf_event_open(), by the library. */
int descriptor_try(struct perf_event_attr attr, pid_t pid, int cpu, int group);
/* The rest abort the test if they fail. This one is on the calling thread. */
int descriptor_open(struct perf_event_attr attr, int group);
/* The first word of a read. */
uint64_t descriptor_value(int fd);
void descriptor_control(int fd, unsigned long command, unsigned long argument);
struct perf_event_mmap_page *descriptor_map(int fd, unsigned int ring_pages);
/* The event that work() causes. */
struct perf_event_attr work_attr(void);

#endif
