// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opens a set on each thing to be counted, and reads them into rows. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/message.h"
#include "run/attach.h"
#include "stat.h"
#include "sysfile.h"

static int open_next(void *data)
{
	struct stat_counters *counters = data;
	const struct stat_request *request = counters->request;
	struct perfctr_set_options how = {
		.size = sizeof(how),
		.pid = request->target.nr_ids ?
			       request->target.ids[counters->nr_targets] :
			       0,
		.flags = request->options->exact ? 0 : PERFCTR_SET_MULTIPLEX,
		.kernel_reads = 1,
		.cpus = request->target.cpus,
	};
	int error;

	if (request->target.cgroups.count)
		how.flags |= PERFCTR_SET_BY_CGROUP;
	if (request->target.kind == TARGET_CPUS)
		how.target = PERFCTR_TARGET_CPUS;
	else if (request->options->no_inherit)
		how.flags |= PERFCTR_SET_NO_INHERIT;
	else
		how.flags |= PERFCTR_SET_INHERIT;
	/* Only a process has a row for each new thread. */
	if (request->target.kind == TARGET_PROCESSES ||
	    (request->target.kind == TARGET_COMMAND &&
	     request->options->per_thread))
		how.target = PERFCTR_TARGET_PROCESS;
	if (request->target.kind == TARGET_COMMAND)
		how.flags |= PERFCTR_SET_START_ON_EXEC;
	error = counting_open(&counters->targets[counters->nr_targets],
			      &request->selection, counters->pass, &how);
	if (!error)
		counters->pidfds[counters->nr_targets++] = -1;
	return error;
}

static int fail_open(const struct stat_counters *counters)
{
	return counting_fail_open(&counters->targets[counters->nr_targets],
				  counters->request->options->exact);
}

/* A set outlives a process that leaves children, so ask the process itself. */
static int watch_end(struct stat_counters *counters, unsigned int index)
{
	struct epoll_event once = { .events = EPOLLIN | EPOLLONESHOT };
	const struct stat_request *request = counters->request;
	int fd = -1;

	if (request->target.kind == TARGET_PROCESSES)
		fd = syscall(SYS_pidfd_open, request->target.ids[index], 0);
	counters->pidfds[index] = fd;
	if (fd < 0)
		fd = perfctr_set_fd(counters->targets[index].sets[0]);
	if (counters->ends < 0)
		counters->ends = epoll_create1(EPOLL_CLOEXEC);
	if (counters->ends < 0 ||
	    epoll_ctl(counters->ends, EPOLL_CTL_ADD, fd, &once))
		return fail("cannot wait for %d: %m",
			    request->target.ids[index]);
	counters->nr_alive++;
	return 0;
}

static int add_cgroups(struct counting *counting,
		       const struct cgroup_list *list)
{
	for (unsigned int i = 0; i < list->count; i++) {
		int row = counting_add_cgroup(counting, list->items[i].name);

		if (row < 0)
			return fail("cannot count the cgroup %s: %s",
				    list->items[i].name,
				    counting_explain_cgroup(row));
	}
	counting->cgroups = list;
	return 0;
}

int stat_counters_open(struct stat_counters *counters)
{
	const struct stat_request *request = counters->request;
	unsigned int i;

	if (!request->target.nr_ids && open_next(counters))
		return fail_open(counters);
	if (request->target.cgroups.count)
		return add_cgroups(counters->targets, &request->target.cgroups);
	for (i = 0; i < request->target.nr_ids; i++) {
		if (attach_call(request->target.ids[i], open_next, counters))
			return fail_open(counters);
		if (!request->target.command && watch_end(counters, i))
			return -ECANCELED;
	}
	return 0;
}

bool stat_counters_all_ended(struct stat_counters *counters)
{
	struct epoll_event event;

	while (epoll_wait(counters->ends, &event, 1, 0) > 0)
		counters->nr_alive--;
	return !counters->nr_alive;
}

void stat_counters_close(struct stat_counters *counters)
{
	while (counters->nr_targets) {
		counting_close(&counters->targets[--counters->nr_targets]);
		if (counters->pidfds[counters->nr_targets] >= 0)
			close(counters->pidfds[counters->nr_targets]);
	}
	if (counters->ends >= 0)
		close(counters->ends);
	counters->ends = -1;
}

/* A thread that has ended keeps the name that it was last seen with. */
static void read_thread_name(struct stat_row *row)
{
	char path[32], name[THREAD_NAME_SIZE];

	snprintf(path, sizeof(path), "/proc/%u/comm", row->id);
	if (sysfile_line(path, name, sizeof(name)))
		strcpy(row->name, name);
}

static void insert_rows(struct stat_results *results,
			const struct selection *selection,
			unsigned int position, unsigned int count)
{
	struct stat_row *rows;

	if (!count)
		return;
	rows = allocated(reallocarray(results->rows, results->nr_rows + count,
				      sizeof(*rows)));
	memmove(rows + position + count, rows + position,
		(results->nr_rows - position) * sizeof(*rows));
	results->rows = rows;
	results->nr_rows += count;
	while (count--)
		rows[position++] = (struct stat_row){
			.counts = selection_new_counts(selection),
			.before = selection_new_counts(selection),
			.gathered = selection->info->nr_passes > 1 ?
					    selection_new_counts(selection) :
					    NULL,
			.stats = item_stats_new(selection),
			.totals = allocated(calloc(selection_size(selection),
						   sizeof(long double))),
		};
}

void stat_results_free(struct stat_results *results)
{
	for (unsigned int i = 0; i < results->nr_rows; i++) {
		free(results->rows[i].counts);
		free(results->rows[i].before);
		free(results->rows[i].gathered);
		free(results->rows[i].stats);
		free(results->rows[i].totals);
	}
	free(results->rows);
}

static int read_row(struct counting *counting, unsigned int row,
		    struct perfctr_count *counts, struct counting_row *about)
{
	int error = counting_read(counting, row, counts, about);

	return error ? fail("cannot read the counts: %s", strerror(-error)) : 0;
}

/* An offline CPU has no socket in sysfs, so each keeps the one that it last had. */
static struct stat_row *row_of_socket(struct stat_results *results,
				      const struct selection *selection,
				      unsigned int cpu)
{
	static unsigned short sockets[PERFCTR_CPU_WORDS * 32];
	unsigned int row = 1;
	char path[96];

	snprintf(path, sizeof(path),
		 "/sys/devices/system/cpu/cpu%u/topology/physical_package_id",
		 cpu);
	sockets[cpu] = MAX(sysfile_number(path, sockets[cpu]), 0);
	while (row < results->nr_rows && results->rows[row].id < sockets[cpu])
		row++;
	if (row == results->nr_rows || results->rows[row].id != sockets[cpu])
		insert_rows(results, selection, row, 1);
	results->rows[row].id = sockets[cpu];
	return &results->rows[row];
}

/* The total is made of the rows, so that they add up to it. Cgroups may overlap. */
static int read_target(const struct stat_counters *counters, unsigned int index,
		       struct stat_results *results, unsigned int *next_row)
{
	const struct selection *selection = &counters->request->selection;
	const struct options *options = counters->request->options;
	struct counting *counting = &counters->targets[index];
	unsigned int *known = &results->nr_rows_of_target[index];
	unsigned int nr_counts = selection->info->nr_counts;
	struct perfctr_count counts[nr_counts];
	struct counting_row about;
	struct stat_row *row;

	if (read_row(counting, 0, counts, &about))
		return -ECANCELED;
	if (!stat_place_kind(counters->request) || counting->cgroups)
		counts_add(results->rows->counts, counts, nr_counts);
	if (!stat_place_kind(counters->request))
		return 0;
	/* A process gains a row with each thread, even as we read. */
	if (about.nr_rows > *known) {
		if (!options->per_socket)
			insert_rows(results, selection, *next_row + *known,
				    about.nr_rows - *known);
		*known = about.nr_rows;
	}
	for (unsigned int i = 1; i <= *known; i++) {
		if (read_row(counting, i, counts, &about))
			return -ECANCELED;
		if (options->per_socket) {
			row = row_of_socket(results, selection, about.id);
		} else {
			row = &results->rows[(*next_row)++];
			row->id = about.id ?: row->id;
		}
		if (options->per_thread)
			read_thread_name(row);
		counts_add(row->counts, counts, nr_counts);
		if (!counting->cgroups)
			counts_add(results->rows->counts, counts, nr_counts);
	}
	return 0;
}

int stat_counters_read(const struct stat_counters *counters,
		       struct stat_results *results)
{
	const struct selection *selection = &counters->request->selection;
	unsigned int i, next_row = 1;

	insert_rows(results, selection, 0, !results->nr_rows);
	for (i = 0; i < results->nr_rows; i++)
		perfctr_plan_clear(selection->plan, results->rows[i].counts);
	for (i = 0; i < counters->nr_targets; i++)
		if (read_target(counters, i, results, &next_row))
			return -ECANCELED;
	return 0;
}
