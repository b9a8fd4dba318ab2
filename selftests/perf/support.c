// SPDX-License-Identifier: LGPL-2.1-or-later
#include "support.h"

#include <sys/mman.h>

int descriptor_try(struct perf_event_attr attr, pid_t pid, int cpu, int group)
{
	return perfctr_perf_open(&(struct perfctr_perf_call){
		.attr = &attr, .pid = pid, .cpu = cpu, .group_fd = group });
}

int descriptor_open(struct perf_event_attr attr, int group)
{
	int fd = descriptor_try(attr, 0, -1, group);

	MUST(fd >= 0);
	return fd;
}

uint64_t descriptor_value(int fd)
{
	uint64_t words[16];

	MUST(read(fd, words, sizeof(words)) > 0);
	return words[0];
}

void descriptor_control(int fd, unsigned long command, unsigned long argument)
{
	MUST(!ioctl(fd, command, argument));
}

struct perf_event_mmap_page *descriptor_map(int fd, unsigned int ring_pages)
{
	void *page = mmap(NULL, (1 + ring_pages) * getpagesize(),
			  PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	MUST(page != MAP_FAILED);
	return page;
}

struct perf_event_attr work_attr(void)
{
	return work_is_instructions() ? INSTRUCTIONS() : FAULTS();
}
