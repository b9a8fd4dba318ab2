// SPDX-License-Identifier: LGPL-2.1-or-later
/* The recorder's life: loading, the first call, new threads, fork, and exit. */
#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "recorder.h"

/* On until the first call has read the settings. */
int perfctr_regions_on = 1;
struct recorder recorder = { .lock = PTHREAD_MUTEX_INITIALIZER };
__thread struct recorder_local recorder_local;

static __thread struct {
	struct recorder_thread *ready;
	struct recorder_hold hold;
} before_fork __attribute__((tls_model("initial-exec")));
static pthread_key_t exit_key;

static bool switch_off(void)
{
	return __atomic_exchange_n(&perfctr_regions_on, 0, __ATOMIC_RELAXED);
}

void recorder_stop(int error)
{
	if (!switch_off())
		return;
	store->header.losses.stopped_pid = getpid();
	store->header.losses.stopped = error;
	recorder_warn("recording stops, and %s goes on: %s: %s",
		      program_invocation_short_name,
		      recorder.directory ?: "summary", strerror(error));
}

void recorder_define(union trace_head *record)
{
	int error = store_define(record);

	if (error)
		recorder_stop(error);
}

static void free_thread(struct recorder_thread *thread)
{
	LIST_REMOVE(thread, link);
	counters_close(thread);
	free(thread);
}

/* After a fork, the chunks and sets of the parent's threads are not ours. */
static void free_inherited_threads(void)
{
	struct recorder_thread *thread;

	while ((thread = LIST_FIRST(&recorder.inherited))) {
		if (thread->window.chunk)
			store_unmap(thread->window.chunk, thread->window.size);
		free_thread(thread);
	}
}

static int add_thread(struct recorder_thread *thread)
{
	int error;

	free_inherited_threads();
	counters_open(thread);
	LIST_INSERT_HEAD(&recorder.threads, thread, link);
	thread->setup = &recorder.setups[thread->nr_events > 0];
	error = thread->setup->number ? 0 : recorder_define_setup(thread);
	if (!recorder.process)
		recorder.process = __atomic_add_fetch(
			&store->header.nr_processes, 1, __ATOMIC_RELAXED);
	thread->writer = (struct trace_writer){
		.process = recorder.process,
		.pid = getpid(),
		.tid = gettid(),
		.setup = thread->setup->number,
		.nr_events = thread->nr_events,
	};
	prctl(PR_GET_NAME, thread->writer.name);
	pthread_getcpuclockid(pthread_self(), &thread->cpu_clock);
	thread->first_cpu_ns = segment_cpu_ns(thread);
	return error;
}

static void remove_thread(struct recorder_thread *thread)
{
	segment_finish(thread);
	pthread_mutex_lock(&recorder.lock);
	free_thread(thread);
	pthread_mutex_unlock(&recorder.lock);
}

static int start_thread(void)
{
	struct recorder_thread *thread = calloc(1, sizeof(*thread));
	int error;

	if (!thread)
		return ENOMEM;
	pthread_mutex_lock(&recorder.lock);
	error = add_thread(thread);
	pthread_mutex_unlock(&recorder.lock);
	if (!error)
		error = segment_start(thread, 0);
	if (error) {
		remove_thread(thread);
		return error;
	}
	pthread_setspecific(exit_key, thread);
	recorder_local.ready = recorder_local.thread = thread;
	return 0;
}

struct recorder_thread *recorder_thread_start(void)
{
	struct recorder_hold hold;
	int error;

	if (!perfctr_recorder_start())
		return NULL;
	recorder_hold(&hold);
	/* A signal handler may have got here first. */
	error = recorder_local.thread ? 0 : start_thread();
	if (error)
		recorder_stop(error);
	recorder_release(&hold);
	return recorder_local.ready;
}

static void finish_thread(void *data)
{
	struct recorder_thread *thread = data;
	struct recorder_hold hold;

	recorder_hold(&hold);
	/* A signal handler is leaving from inside the recorder. */
	if (!recorder_local.ready && !thread->failed)
		jumps_recover(thread);
	if (!thread->failed) {
		recorder_read(thread, thread->cursor, TRACE_EXIT);
		thread->cursor += 2 + thread->nr_events;
	}
	recorder_local.ready = recorder_local.thread = NULL;
	if (!thread->named)
		prctl(PR_GET_NAME, thread->writer.name);
	remove_thread(thread);
	pthread_setspecific(exit_key, NULL);
	recorder_release(&hold);
}

static uint64_t ns_of(struct timeval time)
{
	return time.tv_sec * 1000000000ULL + time.tv_usec * 1000;
}

/* Returns the chunk's place in the summary's queue, or 0. */
static uint32_t write_exit(void)
{
	struct trace_writer writer = { .process = recorder.process,
				       .pid = getpid() };
	struct recorder_thread *thread;
	struct trace_cpu_time cpu;
	struct window window;
	struct rusage usage;

	LIST_FOREACH(thread, &recorder.threads, link)
	if (thread->window.chunk)
		thread->window.chunk->writer.cpu_ns = segment_cpu_ns(thread);
	if (store_take(&window, TRACE_CHUNK_EXIT, 0, &writer))
		return 0;
	getrusage(RUSAGE_SELF, &usage);
	cpu = (struct trace_cpu_time){ ns_of(usage.ru_utime),
				       ns_of(usage.ru_stime) };
	memcpy(window.chunk->records, &cpu, sizeof(cpu));
	return store_retire(&window, sizeof(*window.chunk) + sizeof(cpu));
}

/* The low priority lets a static program's own destructors go first. */
__attribute__((destructor(101))) static void finish_process(void)
{
	struct recorder_hold hold;
	uint32_t place = 0;

	if (!store || recorder_local.held)
		return;
	recorder_hold(&hold);
	if (recorder_local.thread)
		finish_thread(recorder_local.thread);
	if (!recorder.directory)
		switch_off();
	pthread_mutex_lock(&recorder.lock);
	if (recorder.process)
		place = write_exit();
	recorder.has_reported = !recorder.directory;
	store_close(recorder.has_started);
	pthread_mutex_unlock(&recorder.lock);
	if (place && summary_wait(place))
		recorder_warn("there is no summary: its process was killed");
	recorder_release(&hold);
}

/* Other fork handlers may call us or allocate while the lock is held. */
static void prepare_fork(void)
{
	recorder_hold(&before_fork.hold);
	before_fork.ready = recorder_local.ready;
	recorder_local.ready = NULL;
	pthread_mutex_lock(&recorder.lock);
	if (store)
		__atomic_fetch_add(&store->nr_forks, 1, __ATOMIC_RELAXED);
}

static void resume_parent(void)
{
	pthread_mutex_unlock(&recorder.lock);
	recorder_local.ready = before_fork.ready;
	recorder_release(&before_fork.hold);
}

/* A child starts afresh at its first call, with no region open. */
static void reset_child(void)
{
	if (recorder_local.thread)
		pthread_setspecific(exit_key, NULL);
	recorder_local.thread = NULL;
	/* At most one of the two lists has anything. */
	if (!LIST_EMPTY(&recorder.threads)) {
		recorder.inherited = recorder.threads;
		LIST_FIRST(&recorder.inherited)->link.le_prev =
			&LIST_FIRST(&recorder.inherited);
		LIST_INIT(&recorder.threads);
	}
	recorder.process = 0;
	pthread_mutex_unlock(&recorder.lock);
	recorder_release(&before_fork.hold);
}

static bool open_store(bool is_first_call)
{
	static bool follows_forks;

	if (!settings_choose_store(is_first_call))
		return false;
	if (!follows_forks)
		follows_forks = !pthread_atfork(prepare_fork, resume_parent,
						reset_child);
	return follows_forks;
}

/* By its first call a program may have lost the means to create a file. */
static void load_once(void)
{
	struct recorder_hold hold;

	if (!settings_ask_for_store())
		return;
	recorder_hold(&hold);
	open_store(false);
	recorder_release(&hold);
}

__attribute__((constructor(101))) static void load(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load_once);
}

static void start_once(void)
{
	int error;

	load();
	__atomic_store_n(&recorder.has_started, true, __ATOMIC_RELAXED);
	if (!open_store(true)) {
		switch_off();
		return;
	}
	settings_read();
	error = pthread_key_create(&exit_key, finish_thread);
	if (error)
		recorder_stop(error);
}

bool perfctr_recorder_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	static bool is_done;
	struct recorder_hold hold;

	if (!__atomic_load_n(&is_done, __ATOMIC_ACQUIRE)) {
		recorder_hold(&hold);
		pthread_once(&once, start_once);
		__atomic_store_n(&is_done, true, __ATOMIC_RELEASE);
		recorder_release(&hold);
	}
	return perfctr_regions_enabled();
}

void perfctr_recorder_pause(bool paused)
{
	struct recorder_thread *thread;
	struct recorder_hold hold;

	recorder_hold(&hold);
	pthread_mutex_lock(&recorder.lock);
	__atomic_store_n(&recorder.paused, paused, __ATOMIC_SEQ_CST);
	LIST_FOREACH(thread, &recorder.threads, link)
	__atomic_store_n(&thread->begin_limit, NULL, __ATOMIC_SEQ_CST);
	pthread_mutex_unlock(&recorder.lock);
	recorder_release(&hold);
}

void perfctr_recorder_name_thread(const char *name, size_t size)
{
	struct recorder_thread *thread = call_begin();

	if (!thread)
		return;
	memset(thread->writer.name, 0, TRACE_NAME_SIZE);
	memcpy(thread->writer.name, name,
	       strnlen(name,
		       size < TRACE_NAME_SIZE ? size : TRACE_NAME_SIZE - 1));
	thread->named = true;
	segment_update_header(thread);
	call_end(thread);
}

void perfctr_recorder_ignore_thread(void)
{
	struct recorder_thread *thread = call_begin();

	if (!thread)
		return;
	thread->ignored = true;
	call_end(thread);
}
