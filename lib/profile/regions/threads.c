// SPDX-License-Identifier: LGPL-2.1-or-later
/* The state of each thread that records, from its first call to its exit. */
#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "tracer.h"

static pthread_key_t exit_key;

static void free_thread(struct tracer_thread *thread)
{
	LIST_REMOVE(thread, link);
	counters_close(thread);
	free(thread);
}

/* After a fork, the chunks and sets of the parent's threads are not ours. */
static void free_inherited_threads(void)
{
	struct tracer_thread *thread;

	while ((thread = LIST_FIRST(&tracer.inherited))) {
		if (thread->window.chunk)
			store_unmap(thread->window.chunk, thread->window.size);
		free_thread(thread);
	}
}

static int add_thread(struct tracer_thread *thread)
{
	int error;

	free_inherited_threads();
	nesting_set_depth(&thread->nesting, 0);
	counters_open(thread);
	readings_init(thread);
	LIST_INSERT_HEAD(&tracer.threads, thread, link);
	thread->setup = &tracer.setups[thread->nr_events > 0];
	error = thread->setup->number ? 0 : tracer_define_setup(thread);
	if (!tracer.process)
		tracer.process = __atomic_add_fetch(&store->header.nr_processes,
						    1, __ATOMIC_RELAXED);
	thread->writer = (struct trace_writer){
		.process = tracer.process,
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

static void remove_thread(struct tracer_thread *thread)
{
	segment_finish(thread);
	pthread_mutex_lock(&tracer.lock);
	free_thread(thread);
	pthread_mutex_unlock(&tracer.lock);
}

static int start_thread(void)
{
	struct tracer_thread *thread = calloc(1, sizeof(*thread));
	int error;

	if (!thread)
		return -ENOMEM;
	pthread_mutex_lock(&tracer.lock);
	error = add_thread(thread);
	pthread_mutex_unlock(&tracer.lock);
	if (!error)
		error = segment_start(thread, 0);
	if (error) {
		remove_thread(thread);
		return error;
	}
	pthread_setspecific(exit_key, thread);
	tracer_local.ready = tracer_local.thread = thread;
	return 0;
}

struct tracer_thread *tracer_thread_start(void)
{
	struct tracer_hold hold;
	int error;

	if (!perfctr_tracer_start())
		return NULL;
	tracer_hold(&hold);
	/* A signal handler may have got here first. */
	error = tracer_local.thread ? 0 : start_thread();
	if (error)
		tracer_stop(error);
	tracer_release(&hold);
	return tracer_local.ready;
}

void tracer_thread_finish(void *data)
{
	struct tracer_thread *thread = data;
	struct tracer_hold hold;

	tracer_hold(&hold);
	/* A signal handler is leaving from inside the tracer. */
	if (!tracer_local.ready && !thread->failed)
		jumps_recover(thread);
	if (!thread->failed) {
		tracer_read(thread, thread->cursor, TRACE_EXIT);
		thread->cursor += 2 + thread->nr_events;
	}
	tracer_local.ready = tracer_local.thread = NULL;
	if (!thread->named)
		prctl(PR_GET_NAME, thread->writer.name);
	remove_thread(thread);
	pthread_setspecific(exit_key, NULL);
	tracer_release(&hold);
}

int threads_init(void)
{
	return -pthread_key_create(&exit_key, tracer_thread_finish);
}

void threads_forget_parents(void)
{
	if (tracer_local.thread)
		pthread_setspecific(exit_key, NULL);
	tracer_local.thread = NULL;
	/* At most one of the two lists has anything. */
	if (!LIST_EMPTY(&tracer.threads)) {
		tracer.inherited = tracer.threads;
		LIST_FIRST(&tracer.inherited)->link.le_prev =
			&LIST_FIRST(&tracer.inherited);
		LIST_INIT(&tracer.threads);
	}
}

void perfctr_tracer_pause(bool paused)
{
	struct tracer_thread *thread;
	struct tracer_hold hold;

	tracer_hold(&hold);
	pthread_mutex_lock(&tracer.lock);
	__atomic_store_n(&tracer.paused, paused, __ATOMIC_SEQ_CST);
	LIST_FOREACH(thread, &tracer.threads, link) {
		__atomic_store_n(&thread->begin_limit, NULL, __ATOMIC_SEQ_CST);
		__atomic_store_n(&thread->burst.limit, NULL, __ATOMIC_SEQ_CST);
	}
	pthread_mutex_unlock(&tracer.lock);
	tracer_release(&hold);
}

void perfctr_tracer_name_thread(const char *name, size_t size)
{
	struct tracer_thread *thread = call_begin();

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

void perfctr_tracer_ignore_thread(void)
{
	struct tracer_thread *thread = call_begin();

	if (!thread)
		return;
	thread->ignored = true;
	call_end(thread);
}
