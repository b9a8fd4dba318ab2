// SPDX-License-Identifier: LGPL-2.1-or-later
/* The tracer's life: loading, the first call, fork, and exit. */
#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tracer.h"

/* On until the first call has read the settings. */
int perfctr_regions_on = 1;
struct tracer tracer = { .lock = PTHREAD_MUTEX_INITIALIZER };
__thread struct tracer_local tracer_local;

static __thread struct {
	struct tracer_thread *ready;
	struct tracer_hold hold;
} before_fork __attribute__((tls_model("initial-exec")));

static bool switch_off(void)
{
	return __atomic_exchange_n(&perfctr_regions_on, 0, __ATOMIC_RELAXED);
}

void tracer_stop(int error)
{
	if (!switch_off())
		return;
	store->header.losses.stopped_pid = getpid();
	store->header.losses.stopped = -error;
	tracer_warn("recording stops, and %s goes on: %s: %s",
		    program_invocation_short_name,
		    tracer.directory ?: "summary", strerror(-error));
}

void tracer_define(union trace_head *record)
{
	int error = store_define(record);

	if (error)
		tracer_stop(error);
}

static uint64_t ns_of(struct timeval time)
{
	return time.tv_sec * 1000000000ULL + time.tv_usec * 1000;
}

/* Returns the chunk's place in the summary's queue, or 0. */
static uint32_t write_exit(void)
{
	struct trace_writer writer = { .process = tracer.process,
				       .pid = getpid() };
	struct tracer_thread *thread;
	struct trace_cpu_time cpu;
	struct window window;
	struct rusage usage;

	LIST_FOREACH(thread, &tracer.threads, link)
		if (thread->window.chunk)
			thread->window.chunk->writer.cpu_ns =
				segment_cpu_ns(thread);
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
	struct tracer_hold hold;
	uint32_t place = 0;

	if (!store || tracer_local.held)
		return;
	tracer_hold(&hold);
	if (tracer_local.thread)
		tracer_thread_finish(tracer_local.thread);
	if (!tracer.directory)
		switch_off();
	pthread_mutex_lock(&tracer.lock);
	if (tracer.process)
		place = write_exit();
	tracer.has_reported = !tracer.directory;
	store_close(tracer.has_started);
	pthread_mutex_unlock(&tracer.lock);
	if (place && summary_wait(place))
		tracer_warn("there is no summary: its process was killed");
	tracer_release(&hold);
}

/* Other fork handlers may call us or allocate while the lock is held. */
static void prepare_fork(void)
{
	tracer_hold(&before_fork.hold);
	before_fork.ready = tracer_local.ready;
	tracer_local.ready = NULL;
	pthread_mutex_lock(&tracer.lock);
	if (store)
		__atomic_fetch_add(&store->nr_forks, 1, __ATOMIC_RELAXED);
}

static void resume_parent(void)
{
	pthread_mutex_unlock(&tracer.lock);
	tracer_local.ready = before_fork.ready;
	tracer_release(&before_fork.hold);
}

/* A child starts afresh at its first call, with no region open. */
static void reset_child(void)
{
	threads_forget_parents();
	tracer.process = 0;
	pthread_mutex_unlock(&tracer.lock);
	tracer_release(&before_fork.hold);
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
	struct tracer_hold hold;

	if (!settings_ask_for_store())
		return;
	tracer_hold(&hold);
	open_store(false);
	settings_load_plugins();
	tracer_release(&hold);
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
	__atomic_store_n(&tracer.has_started, true, __ATOMIC_RELAXED);
	if (!open_store(true)) {
		switch_off();
		return;
	}
	settings_read();
	error = threads_init();
	if (error)
		tracer_stop(error);
}

bool perfctr_tracer_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	static bool is_done;
	struct tracer_hold hold;

	if (!__atomic_load_n(&is_done, __ATOMIC_ACQUIRE)) {
		tracer_hold(&hold);
		pthread_once(&once, start_once);
		__atomic_store_n(&is_done, true, __ATOMIC_RELEASE);
		tracer_release(&hold);
	}
	return perfctr_regions_enabled();
}
