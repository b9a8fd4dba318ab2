// SPDX-License-Identifier: LGPL-2.1-or-later
/* Any user may read CPU times. Those that grow say which processes are worth a set. */
#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "run/attach.h"
#include "sysfile.h"
#include "top.h"

#define MAX_COUNTED 64
/* After so many idle updates, a process loses its set and its row. */
#define MAX_IDLE 5

struct top_process {
	pid_t pid;
	uint64_t cpu_ns, added_ns;
	unsigned int nr_idle;
	bool has_row, was_refused;
	struct series series;
	struct counting counting;
};

static void drop_row(struct top_process *process)
{
	counting_close(&process->counting);
	if (process->has_row)
		series_free(&process->series);
	process->has_row = process->was_refused = false;
}

static int is_pid(const struct dirent *entry)
{
	return atoi(entry->d_name) > 0 && atoi(entry->d_name) != getpid();
}

static bool is_visible(const char *name)
{
	char path[NAME_MAX + 8];
	struct stat status;
	static int is_privileged = -1;

	if (is_privileged < 0)
		is_privileged = selection_may_count_kernel();
	snprintf(path, sizeof(path), "/proc/%s", name);
	return is_privileged ||
	       (!stat(path, &status) && status.st_uid == geteuid());
}

static void list_processes(struct top_processes *processes)
{
	struct top_process **old = processes->all,
			   **end = old + processes->count, **all;
	struct dirent **entries = NULL;
	int i, count = scandir("/proc", &entries, is_pid, versionsort);

	all = allocated(calloc(count + 2, sizeof(*all)));
	processes->count = 0;
	for (i = 0; i <= count; i++) {
		pid_t pid = i < count ? atoi(entries[i]->d_name) : INT32_MAX;

		for (; old < end && (*old)->pid < pid; free(*old++))
			drop_row(*old);
		if (old < end && (*old)->pid == pid) {
			all[processes->count++] = *old++;
		} else if (i < count && is_visible(entries[i]->d_name)) {
			all[processes->count] =
				allocated(calloc(1, sizeof(**all)));
			all[processes->count]->pid = pid;
			/* One that was born since the last look has all its time in that. */
			all[processes->count++]->cpu_ns =
				processes->read_ns ? 0 : process_cpu_ns(pid);
		}
		if (i < count)
			free(entries[i]);
	}
	free(entries);
	free(processes->all);
	processes->all = all;
}

static int open_set(void *data)
{
	struct top_process *process = data;
	const struct perfctr_set_options options = {
		.size = sizeof(options),
		.target = PERFCTR_TARGET_PROCESS,
		.pid = process->pid,
		.flags = PERFCTR_SET_INHERIT_THREADS | PERFCTR_SET_MULTIPLEX,
	};

	return counting_open(&process->counting, process->counting.selection, 0,
			     &options);
}

static void start_counting(struct top_process *process, struct top_view *view)
{
	int error;

	process->counting.selection = &view->selection;
	error = attach_call(process->pid, open_set, process);
	process->was_refused = error;
	series_restart(&process->series, &view->selection);
	if (error && error != -ESRCH)
		snprintf(view->note, sizeof(view->note), "%s",
			 perfctr_error_message());
}

static void update_row(struct top_process *process,
		       const struct selection *selection, double seconds)
{
	struct perfctr_count counts[selection->info->nr_counts];
	char path[32], name[16], label[48];
	struct counting_row about;

	snprintf(path, sizeof(path), "/proc/%d/comm", process->pid);
	sysfile_line(path, name, sizeof(name));
	snprintf(label, sizeof(label), "%7d %4.0f%% %s", process->pid,
		 process->added_ns / seconds / 1e7, name);
	if (!process->has_row)
		series_init(&process->series, selection, label);
	process->has_row = true;
	free(process->series.name);
	process->series.name = allocated(strdup(label));
	if (process->counting.nr_sets &&
	    !counting_read(&process->counting, 0, counts, &about))
		series_update(&process->series, selection, counts);
	else
		for (unsigned int i = 0; i < selection_size(selection); i++)
			process->series.stats[i].mean = NAN;
}

static int busiest_first(const void *a, const void *b)
{
	uint64_t left = (*(struct top_process *const *)a)->added_ns;
	uint64_t right = (*(struct top_process *const *)b)->added_ns;

	return (left < right) - (left > right);
}

void top_processes_update(struct top_processes *processes,
			  struct top_view *view)
{
	double seconds = (now_ns() - processes->read_ns) / 1e9;
	struct top_process **busy;
	unsigned int i, count = 0;

	list_processes(processes);
	processes->read_ns = now_ns();
	busy = allocated(calloc(processes->count + 1, sizeof(*busy)));
	for (i = 0; i < processes->count; i++) {
		struct top_process *process = processes->all[i];
		uint64_t ns = process_cpu_ns(process->pid);

		process->added_ns =
			ns > process->cpu_ns ? ns - process->cpu_ns : 0;
		process->cpu_ns = ns;
		process->nr_idle = process->added_ns ? 0 : process->nr_idle + 1;
		if (process->added_ns ||
		    (process->has_row && process->nr_idle < MAX_IDLE))
			busy[count++] = process;
		else
			drop_row(process);
	}
	qsort(busy, count, sizeof(*busy), busiest_first);
	processes->rows = allocated(reallocarray(processes->rows, count + 1,
						 sizeof(*processes->rows)));
	/* Those that have fallen behind make room first. */
	for (i = count; i-- > MAX_COUNTED;)
		drop_row(busy[i]);
	for (i = 0; i < count; i++) {
		update_row(busy[i], &view->selection, seconds);
		processes->rows[i] = &busy[i]->series;
		if (i < MAX_COUNTED && !busy[i]->counting.nr_sets &&
		    !busy[i]->was_refused)
			start_counting(busy[i], view);
	}
	view->rows = processes->rows;
	view->nr_rows = count;
	free(busy);
}

void top_processes_free(struct top_processes *processes)
{
	for (unsigned int i = 0; i < processes->count; i++) {
		drop_row(processes->all[i]);
		free(processes->all[i]);
	}
	free(processes->all);
	free(processes->rows);
	*processes = (struct top_processes){};
}
