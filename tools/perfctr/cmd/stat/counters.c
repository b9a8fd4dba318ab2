// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opens a set on each thing to be counted, and reads them into rows. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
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
			       request->target.ids[counters->nr_sets] :
			       0,
		.flags = request->options->exact ? 0 : PERFCTR_SET_MULTIPLEX,
		.kernel_reads = 1,
		.cpus = request->target.cpus,
	};
	struct perfctr_set *set;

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
	set = perfctr_event_list_open(request->selection.events, &how);
	if (!set)
		return -errno;
	counters->pidfds[counters->nr_sets] = -1;
	counters->sets[counters->nr_sets++] = set;
	return 0;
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
		fd = perfctr_set_fd(counters->sets[index]);
	if (counters->ends < 0)
		counters->ends = epoll_create1(EPOLL_CLOEXEC);
	if (counters->ends < 0 ||
	    epoll_ctl(counters->ends, EPOLL_CTL_ADD, fd, &once))
		return fail("cannot wait for %d: %m",
			    request->target.ids[index]);
	counters->nr_alive++;
	return 0;
}

int stat_counters_open(struct stat_counters *counters)
{
	const struct stat_request *request = counters->request;
	unsigned int i;

	if (!request->target.nr_ids && open_next(counters))
		return events_fail_open(request->selection.events, true);
	for (i = 0; i < request->target.nr_ids; i++) {
		if (attach_call(request->target.ids[i], open_next, counters))
			return events_fail_open(request->selection.events,
						true);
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
	while (counters->nr_sets) {
		perfctr_set_close(counters->sets[--counters->nr_sets]);
		if (counters->pidfds[counters->nr_sets] >= 0)
			close(counters->pidfds[counters->nr_sets]);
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

static void insert_rows(struct stat_results *results, unsigned int position,
			unsigned int count)
{
	struct stat_row *rows;

	if (!count)
		return;
	rows = allocated(reallocarray(results->rows, results->nr_rows + count,
				      sizeof(*rows)));
	memmove(rows + position + count, rows + position,
		(results->nr_rows - position) * sizeof(*rows));
	memset(rows + position, 0, count * sizeof(*rows));
	results->rows = rows;
	results->nr_rows += count;
}

static int read_state(const struct perfctr_set *set, unsigned int target,
		      struct perfctr_set_state *state)
{
	int error = perfctr_set_state(set, target, state);

	return error ? fail("cannot read the counts: %s", strerror(-error)) : 0;
}

int stat_counters_read(const struct stat_counters *counters,
		       struct stat_results *results)
{
	const struct stat_request *request = counters->request;
	unsigned int i, target, next_row = 1, *known;
	struct perfctr_set_state state;

	insert_rows(results, 0, !results->nr_rows);
	memset(results->rows->counts, 0, sizeof(results->rows->counts));
	for (i = 0; i < counters->nr_sets; i++) {
		if (read_state(counters->sets[i], 0, &state))
			return -ECANCELED;
		if (!request->options->per_cpu &&
		    !request->options->per_thread) {
			counts_add(results->rows->counts, &state);
			continue;
		}
		/* A process gains a row with each thread, even as we read. */
		known = &results->nr_rows_of_set[i];
		if (state.nr_targets > *known) {
			insert_rows(results, next_row + *known,
				    state.nr_targets - *known);
			*known = state.nr_targets;
		}
		/* The total is made of the rows, so that they add up to it. */
		for (target = 1; target <= *known; target++) {
			struct stat_row *row = &results->rows[next_row++];

			if (read_state(counters->sets[i], target, &state))
				return -ECANCELED;
			row->id = state.target_id ?: row->id;
			memcpy(row->counts, state.counts, sizeof(row->counts));
			if (request->options->per_thread)
				read_thread_name(row);
			counts_add(results->rows->counts, &state);
		}
	}
	return 0;
}
