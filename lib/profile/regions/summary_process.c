// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The process that makes a summary. It passes each chunk, as it is retired, to
 * the code that reads traces, and prints a process's tree when that has ended.
 */
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "lib/trace/decode.h"
#include "lib/util/quote.h"
#include "tracer.h"

struct process {
	uint64_t number;
	pid_t pid;
	enum {
		RUNNING,
		DEAD,
		EXITING /* and waiting for us */
	} state;
	struct trace *trace;
	struct trace_process *decoded;
	void *threads;
	TAILQ_ENTRY(process) link;
};

struct thread {
	uint64_t number;
	struct trace_thread *decoded;
};

static TAILQ_HEAD(, process) processes = TAILQ_HEAD_INITIALIZER(processes);
static void *processes_by_number;
static struct trace_dictionary dictionary;
static FILE *out;
static bool everyone_has_gone, someone_waits;
/* A mapping of the store, up to its end. */
static char *all;
static uint64_t all_size;

static void warn(const char *message)
{
	fputs("perfctr: ", out);
	quote_terminal(out, message);
	fputc('\n', out);
}

static void *checked(void *memory)
{
	if (memory)
		return memory;
	warn("cannot make a summary: out of memory");
	fflush(out);
	_exit(EXIT_FAILURE);
}

static void map_all(void)
{
	uint64_t end = __atomic_load_n(&store->header.end, __ATOMIC_ACQUIRE);

	if (end == all_size)
		return;
	if (all)
		store_unmap(all, all_size);
	all = checked(store_map(0, end));
	all_size = end;
}

/* Under the lock the last chunk is whole, and is within the mapping. */
static void read_definitions(void)
{
	static uint64_t offset, done;
	struct trace_chunk *chunk;

	store_lock();
	map_all();
	offset = offset ?: store->first_definitions;
	while (offset && (chunk = trace_chunk_at(all, all_size, offset))) {
		for (done = done ?: sizeof(*chunk); done < chunk->used;) {
			const union trace_head *record =
				(void *)((char *)chunk + done);

			if (trace_define(&dictionary, record) == -ENOMEM)
				checked(NULL);
			done += record->words * sizeof(*record);
		}
		if (!chunk->next)
			break;
		offset = chunk->next;
		done = 0;
	}
	store_unlock();
}

/* Processes and threads both start with their number. */
static int compare_numbers(const void *a, const void *b)
{
	uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

	return (left > right) - (left < right);
}

static struct process *process_of(const struct trace_writer *writer)
{
	static const struct trace_options options = { .warn = warn };
	struct process **found =
		tfind(&writer->process, &processes_by_number, compare_numbers);
	struct process *process;

	if (found)
		return *found;
	process = checked(calloc(1, sizeof(*process)));
	process->number = writer->process;
	process->pid = writer->pid;
	process->trace = checked(trace_new(&options));
	process->decoded = checked(trace_add_process(
		checked(trace_add_sites(process->trace, &dictionary)),
		writer->pid, store->header.name));
	checked(tsearch(process, &processes_by_number, compare_numbers));
	TAILQ_INSERT_TAIL(&processes, process, link);
	return process;
}

static struct thread *thread_of(struct process *process,
				const struct trace_writer *writer)
{
	struct thread **found =
		tfind(&writer->thread, &process->threads, compare_numbers);
	struct thread *thread;

	if (found)
		return *found;
	thread = checked(malloc(sizeof(*thread)));
	thread->number = writer->thread;
	thread->decoded = checked(trace_add_thread(process->decoded, writer));
	checked(tsearch(thread, &process->threads, compare_numbers));
	return thread;
}

static void free_thread(void *thread)
{
	trace_remove_thread(((struct thread *)thread)->decoded);
	free(thread);
}

/* At exit the thread may still be running, so only its heads are trusted. */
static void sum_thread(struct trace_chunk *chunk)
{
	struct process *process = process_of(&chunk->writer);
	struct thread *thread = thread_of(process, &chunk->writer);
	const uint64_t *end = (uint64_t *)((char *)chunk + chunk->size);
	const uint64_t *next = chunk->records;

	trace_update_thread(thread->decoded, &chunk->writer);
	while (next < end) {
		const union trace_head head = {
			.word = __atomic_load_n(next, __ATOMIC_ACQUIRE)
		};
		const uint64_t *rest = next;

		if (trace_is_packed(&head))
			rest = trace_sum_burst(thread->decoded, next, end);
		if (rest != next)
			next = rest;
		else if (head.word &&
			 trace_decode(thread->decoded, (const void *)next))
			next += trace_words(&head);
		else
			break;
	}
	if (thread->decoded->has_exited) {
		tdelete(thread, &process->threads, compare_numbers);
		free_thread(thread);
	}
}

static void sum_exit(struct trace_chunk *chunk)
{
	struct process *process = process_of(&chunk->writer);

	trace_note_exit(process->decoded, (const void *)chunk->records);
	process->state = EXITING;
	someone_waits = true;
}

/* Returns the place of the last chunk that it took. */
static uint32_t sum_retired(void)
{
	uint64_t offset, first = 0, next;
	struct trace_chunk *chunk;
	uint32_t place;

	store_lock();
	offset = store->summary.latest;
	store->summary.latest = 0;
	place = store->summary.nr_retired;
	store_unlock();
	read_definitions();
	for (; offset; first = offset, offset = next) {
		chunk = (struct trace_chunk *)(all + offset);
		next = chunk->next;
		chunk->next = first;
	}
	for (offset = first; offset; offset = next) {
		chunk = (struct trace_chunk *)(all + offset);
		next = chunk->next;
		if (chunk->kind == TRACE_CHUNK_THREAD)
			sum_thread(chunk);
		else if (chunk->kind == TRACE_CHUNK_EXIT)
			sum_exit(chunk);
		store_lock();
		store_free(chunk, offset);
		store_unlock();
	}
	return place;
}

static void take_losses(struct trace *trace)
{
	struct trace_losses *shared = &store->header.losses, losses = *shared;

	for (int i = 0; i < TRACE_NR_LOSSES; i++)
		losses.counts[i] = __atomic_exchange_n(&shared->counts[i], 0,
						       __ATOMIC_RELAXED);
	shared->stopped = 0;
	trace_losses_add(&trace->losses, &losses);
}

static void print_process(struct process *process)
{
	struct trace_report table = { 0 };
	char title[TRACE_NAME_SIZE + 64];

	tdestroy(process->threads, free_thread);
	take_losses(process->trace);
	snprintf(title, sizeof(title), "Regions of %s, process %d",
		 process->decoded->name, process->pid);
	table.title = title;
	if (trace_finish(process->trace))
		checked(NULL);
	fflush(out);
	trace_write_report(process->trace, &table, out);
	trace_free(process->trace);
	tdelete(process, &processes_by_number, compare_numbers);
	TAILQ_REMOVE(&processes, process, link);
	free(process);
}

/* Whoever dies, or execs, leaves chunks that were never retired. */
static void find_dead_processes(void)
{
	struct trace_chunk *chunk;
	struct process *process;

	store_lock();
	map_all();
	for_each_chunk(chunk, offset, all, all_size) {
		if (chunk->kind < TRACE_CHUNK_THREAD || chunk->retired_ticks ||
		    !store_is_abandoned(chunk))
			continue;
		if (chunk->kind != TRACE_CHUNK_THREAD)
			store_free(chunk, offset);
		else if (process_of(&chunk->writer)->state == RUNNING)
			process_of(&chunk->writer)->state = DEAD;
	}
	store_unlock();
	TAILQ_FOREACH(process, &processes, link)
		if (process->state == RUNNING && kill(process->pid, 0) &&
		    errno == ESRCH)
			process->state = DEAD;
}

static void print_all(unsigned int state)
{
	struct process *process, *next;

	for (process = TAILQ_FIRST(&processes); process; process = next) {
		next = TAILQ_NEXT(process, link);
		if (process->state == state)
			print_process(process);
	}
}

static uint32_t print_ended_processes(bool is_last)
{
	struct trace_chunk *chunk;
	struct process **found;
	uint32_t place;

	find_dead_processes();
	place = sum_retired();
	for_each_chunk(chunk, offset, all, all_size) {
		if (__atomic_load_n(&chunk->kind, __ATOMIC_ACQUIRE) !=
		    TRACE_CHUNK_THREAD)
			continue;
		found = tfind(&chunk->writer.process, &processes_by_number,
			      compare_numbers);
		if (!found || (*found)->state == RUNNING)
			continue;
		sum_thread(chunk);
		chunk->kind = TRACE_CHUNK_SUMMED;
	}
	print_all(DEAD);
	print_all(EXITING);
	if (is_last)
		print_all(RUNNING);
	fflush(out);
	someone_waits = false;
	return place;
}

/* The lock goes with the last mapping that any of the program's processes has. */
static void *wait_for_everyone(void *fd)
{
	flock((long)fd, LOCK_EX);
	__atomic_store_n(&everyone_has_gone, true, __ATOMIC_RELEASE);
	__atomic_fetch_add(&store->summary.nr_retired, 1, __ATOMIC_RELEASE);
	summary_wake(&store->summary.nr_retired);
	return NULL;
}

/* Holds on to nothing of the program's but its standard error. */
static int detach(int fd)
{
	pthread_attr_t attributes;
	pthread_t thread;
	int error = store_reopen(fd);

	if (error)
		return error;
	pthread_mutex_lock(&store->summary.alive);
	prctl(PR_SET_NAME, "perfctr-summary");
	setsid();
	if (chdir("/") || dup2(fd, STDIN_FILENO) < 0)
		return -errno;
	close(STDOUT_FILENO);
	closefrom(STDERR_FILENO + 1);
	out = fdopen(STDERR_FILENO, "w");
	if (!out)
		return -errno;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 2 * PTHREAD_STACK_MIN + 131072);
	return -pthread_create(&thread, &attributes, wait_for_everyone,
			       (void *)STDIN_FILENO);
}

void summary_process_main(int fd)
{
	time_t last_search = time(NULL);
	bool is_last = false;
	uint32_t place;

	if (detach(fd))
		return;
	while (!is_last) {
		is_last = __atomic_load_n(&everyone_has_gone, __ATOMIC_ACQUIRE);
		place = sum_retired();
		if (is_last || someone_waits || time(NULL) != last_search) {
			place = print_ended_processes(is_last);
			last_search = time(NULL);
		}
		__atomic_store_n(&store->summary.nr_summed, place,
				 __ATOMIC_RELEASE);
		summary_wake(&store->summary.nr_summed);
		if (!__atomic_load_n(&everyone_has_gone, __ATOMIC_ACQUIRE))
			summary_sleep(&store->summary.nr_retired, place);
	}
}
