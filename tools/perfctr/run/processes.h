/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What /proc tells any user of processes: their children, CPU time and faults. */
#ifndef TOOL_PROCESSES_H
#define TOOL_PROCESSES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

/* Room for the text of processes_name(). */
#define PROCESS_NAMES_SIZE 256

/*
 * @usage has the times and faults alone, with those of reaped children. @cpu_ns
 * is for the list's owner.
 */
struct process {
	pid_t pid;
	char name[16];
	bool is_zombie;
	struct rusage usage;
	uint64_t cpu_ns;
};

/* Start from zero. */
struct processes {
	struct process *items;
	size_t count;
};

/* Returns false if it is gone. */
bool processes_add(struct processes *list, pid_t pid);

void processes_append(struct processes *list, const struct process *process);

/* @except may be NULL. The tool itself is never added. */
void processes_add_children(struct processes *list, pid_t parent,
			    const struct processes *except);

/* Adds all that descend from those in the list, in the same way. */
void processes_add_descendants(struct processes *list,
			       const struct processes *except);

/* Any user may read it, to the nanosecond. Returns 0 for one that is gone. */
uint64_t process_cpu_ns(pid_t pid);
/* A process descends from itself. */
bool process_descends_from(pid_t pid, pid_t ancestor);

bool processes_have(const struct processes *list, pid_t pid);
void processes_add_usage(const struct processes *list, struct rusage *usage);

/* Like "work (12), sh (14) and 3 more". Zombies are left out. */
void processes_name(const struct processes *list,
		    char text[PROCESS_NAMES_SIZE]);

void processes_free(struct processes *list);

/* Each returns false if there is nothing to read. @cpus is NULL for all. */
bool usage_add_thread(struct rusage *usage, pid_t tid);
bool usage_add_cpus(struct rusage *usage, const uint32_t *cpus);

static inline uint64_t timeval_ns(struct timeval time)
{
	return time.tv_sec * 1000000000ULL + time.tv_usec * 1000;
}

void usage_add(struct rusage *usage, const struct rusage *more);
void usage_subtract(struct rusage *usage, const struct rusage *less);

#endif
