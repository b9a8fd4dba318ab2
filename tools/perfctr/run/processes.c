// SPDX-License-Identifier: LGPL-2.1-or-later
#include "processes.h"

#include <dirent.h>
#include <linux/perfctr_set.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "cli/message.h"
#include "lib/util/process_status.h"

#define MAX_NAMED 6

void usage_add(struct rusage *usage, const struct rusage *more)
{
	timeradd(&usage->ru_utime, &more->ru_utime, &usage->ru_utime);
	timeradd(&usage->ru_stime, &more->ru_stime, &usage->ru_stime);
	usage->ru_minflt += more->ru_minflt;
	usage->ru_majflt += more->ru_majflt;
}

static void subtract_time(struct timeval *time, const struct timeval *less)
{
	timersub(time, less, time);
	if (time->tv_sec < 0)
		timerclear(time);
}

void usage_subtract(struct rusage *usage, const struct rusage *less)
{
	subtract_time(&usage->ru_utime, &less->ru_utime);
	subtract_time(&usage->ru_stime, &less->ru_stime);
	usage->ru_minflt -= less->ru_minflt;
	usage->ru_majflt -= less->ru_majflt;
}

static struct timeval time_of(long ticks)
{
	long hz = sysconf(_SC_CLK_TCK);

	return (struct timeval){ ticks / hz, ticks % hz * 1000000 / hz };
}

static bool read_stat(const char *path, bool with_children,
		      struct process *process)
{
	long minor[2], major[2], user[2], system[2], threads;
	char text[512] = "", *name, *end, state;
	FILE *file = fopen(path, "re");

	if (!file)
		return false;
	/* The name may hold anything, even a newline or a parenthesis. */
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	name = strchr(text, '(');
	end = strrchr(text, ')');
	if (!name || !end ||
	    sscanf(end,
		   ") %c %*s %*s %*s %*s %*s %*s %ld %ld %ld %ld %ld %ld %ld %ld %*s %*s %ld",
		   &state, minor, minor + 1, major, major + 1, user, system,
		   user + 1, system + 1, &threads) != 10)
		return false;
	snprintf(process->name, sizeof(process->name), "%.*s",
		 (int)(end - name - 1), name + 1);
	/* A process whose main thread has ended is in state Z too. */
	process->is_zombie = state == 'Z' && threads <= 1;
	process->usage = (struct rusage){
		.ru_utime = time_of(user[0] + with_children * user[1]),
		.ru_stime = time_of(system[0] + with_children * system[1]),
		.ru_minflt = minor[0] + with_children * minor[1],
		.ru_majflt = major[0] + with_children * major[1],
	};
	return true;
}

bool usage_add_thread(struct rusage *usage, pid_t tid)
{
	struct process thread;
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/stat", tid, tid);
	if (!read_stat(path, false, &thread))
		return false;
	usage_add(usage, &thread.usage);
	return true;
}

bool usage_add_cpus(struct rusage *usage, const uint32_t *cpus)
{
	long user, nice, system, irq, softirq;
	FILE *file = fopen("/proc/stat", "re");
	unsigned int cpu;

	if (!file)
		return false;
	/* The first line is their sum. */
	while (fscanf(file, "%*[^\n] cpu%u %ld %ld %ld %*s %*s %ld %ld", &cpu,
		      &user, &nice, &system, &irq, &softirq) == 6)
		if (!cpus || (cpu / 32 < PERFCTR_CPU_WORDS &&
			      cpus[cpu / 32] >> cpu % 32 & 1))
			usage_add(usage,
				  &(struct rusage){
					  .ru_utime = time_of(user + nice),
					  .ru_stime = time_of(system + irq +
							      softirq),
				  });
	fclose(file);
	return true;
}

void processes_append(struct processes *list, const struct process *process)
{
	/* It doubles whenever its length is a power of two. */
	if (!(list->count & (list->count - 1)))
		list->items = allocated(reallocarray(
			list->items, 2 * list->count + 1, sizeof(*process)));
	list->items[list->count++] = *process;
}

bool processes_add(struct processes *list, pid_t pid)
{
	struct process process = { .pid = pid };
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	if (!read_stat(path, true, &process))
		return false;
	processes_append(list, &process);
	return true;
}

bool processes_have(const struct processes *list, pid_t pid)
{
	for (size_t i = 0; list && i < list->count; i++)
		if (list->items[i].pid == pid)
			return true;
	return false;
}

/* Each thread has children of its own. */
void processes_add_children(struct processes *list, pid_t parent,
			    const struct processes *except)
{
	pid_t child, self = getpid();
	struct dirent *thread;
	char path[64];
	DIR *threads;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/task", parent);
	threads = opendir(path);
	if (!threads)
		return;
	while ((thread = readdir(threads))) {
		snprintf(path, sizeof(path), "/proc/%d/task/%.16s/children",
			 parent, thread->d_name);
		file = *thread->d_name == '.' ? NULL : fopen(path, "re");
		if (!file)
			continue;
		while (fscanf(file, "%d", &child) == 1)
			if (child != self && !processes_have(except, child))
				processes_add(list, child);
		fclose(file);
	}
	closedir(threads);
}

void processes_add_descendants(struct processes *list,
			       const struct processes *except)
{
	for (size_t i = 0; i < list->count; i++)
		processes_add_children(list, list->items[i].pid, except);
}

void processes_add_usage(const struct processes *list, struct rusage *usage)
{
	for (size_t i = 0; i < list->count; i++)
		usage_add(usage, &list->items[i].usage);
}

void processes_name(const struct processes *list, char text[PROCESS_NAMES_SIZE])
{
	size_t count = 0;

	*text = '\0';
	for (size_t i = 0; i < list->count; i++)
		if (!list->items[i].is_zombie && count++ < MAX_NAMED)
			text += sprintf(text, "%s%s (%d)",
					count > 1 ? ", " : "",
					list->items[i].name,
					list->items[i].pid);
	if (count > MAX_NAMED)
		sprintf(text, " and %zu more", count - MAX_NAMED);
}

void processes_free(struct processes *list)
{
	free(list->items);
	*list = (struct processes){};
}

uint64_t process_cpu_ns(pid_t pid)
{
	struct timespec time;
	clockid_t clock;

	if (clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &time))
		return 0;
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

bool process_descends_from(pid_t pid, pid_t ancestor)
{
	while (pid && pid != ancestor)
		pid = process_status_number(pid, "PPid", 10);
	return pid;
}
