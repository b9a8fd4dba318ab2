// SPDX-License-Identifier: LGPL-2.1-or-later
#include <inttypes.h>
#include <linux/perfctr_set.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "usage.h"

static uint64_t time_ns(struct timeval time)
{
	return time.tv_sec * 1000000000ULL + time.tv_usec * 1000ULL;
}

static uint64_t ticks_ns(uint64_t ticks)
{
	return ticks * (1000000000 / sysconf(_SC_CLK_TCK));
}

struct usage usage_from(const struct rusage *own)
{
	return (struct usage){ .user_ns = time_ns(own->ru_utime),
			       .kernel_ns = time_ns(own->ru_stime) };
}

static void usage_of_caller(struct usage *usage)
{
	struct rusage self, children;

	getrusage(RUSAGE_SELF, &self);
	getrusage(RUSAGE_CHILDREN, &children);
	*usage = usage_from(&self);
	usage->children_user_ns = time_ns(children.ru_utime);
	usage->children_kernel_ns = time_ns(children.ru_stime);
}

void usage_of_process(struct usage *usage, int pid)
{
	char text[1024], *name_end;
	uint64_t ticks[4];
	FILE *file;

	if (!pid) {
		usage_of_caller(usage);
		return;
	}
	snprintf(text, sizeof(text), "/proc/%d/stat", pid);
	file = fopen(text, "re");
	if (!file)
		return;
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	name_end = strrchr(text, ')');
	if (name_end &&
	    sscanf(name_end,
		   ") %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %" SCNu64
		   " %" SCNu64 " %" SCNu64 " %" SCNu64,
		   &ticks[0], &ticks[1], &ticks[2], &ticks[3]) == 4)
		*usage = (struct usage){ ticks_ns(ticks[0]), ticks_ns(ticks[1]),
					 ticks_ns(ticks[2]),
					 ticks_ns(ticks[3]) };
}

void usage_of_cpus(struct usage *usage, const uint32_t *cpus)
{
	uint64_t user, nice, system, idle, waiting, irq, softirq;
	FILE *file = fopen("/proc/stat", "re");
	unsigned int cpu;

	if (!file)
		return;
	*usage = (struct usage){};
	/* The first line is their sum. An idle CPU is in the kernel. */
	while (fscanf(file,
		      "%*[^\n] cpu%u %" SCNu64 " %" SCNu64 " %" SCNu64
		      " %" SCNu64 " %" SCNu64 " %" SCNu64 " %" SCNu64,
		      &cpu, &user, &nice, &system, &idle, &waiting, &irq,
		      &softirq) == 8) {
		if (!(cpus[cpu / 32 % PERFCTR_CPU_WORDS] >> cpu % 32 & 1))
			continue;
		usage->user_ns += ticks_ns(user + nice);
		usage->kernel_ns +=
			ticks_ns(system + idle + waiting + irq + softirq);
	}
	fclose(file);
}
