// SPDX-License-Identifier: LGPL-2.1-or-later
/* The recorder's life: the first call, new threads, fork, and exit. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "recorder.h"

/* On until the first call has read the settings. */
int perfctr_regions_on = 1;
struct recorder recorder = { .lock = PTHREAD_MUTEX_INITIALIZER };
__thread struct recorder_local recorder_local;

static __thread struct recorder_local before_fork;
static pthread_key_t exit_key;

void recorder_warn(const char *format, ...)
{
	char message[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	dprintf(STDERR_FILENO, "perfctr: %s\n", message);
}

static bool switch_off(void)
{
	return __atomic_exchange_n(&perfctr_regions_on, 0, __ATOMIC_RELAXED);
}

void recorder_stop(int error)
{
	if (!switch_off())
		return;
	if (recorder.directory)
		files_mark_stopped(error);
	recorder_warn("recording stops, and %s goes on: %s: %s",
		      program_invocation_short_name,
		      recorder.directory ?: "summary", strerror(error));
}

void recorder_define(const union trace_head *record)
{
	int error = 0;

	if (recorder.directory)
		error = files_define(record);
	else
		summary_define(record);
	if (error)
		recorder_stop(error);
}

static void define_event(const char *name)
{
	struct {
		union trace_head head;
		char name[TRACE_MAX_TEXT];
	} record = { .head.type = TRACE_EVENT_NAME };

	snprintf(record.name, sizeof(record.name), "%s", name);
	record.head.words = 1 + words_for(strlen(record.name) + 1);
	recorder_define(&record.head);
}

/* The first thread decides whether the process has counters. */
static int start_process(struct recorder_thread *first)
{
	struct trace_process_header header = {
		.version = TRACE_VERSION,
		.size = sizeof(header),
		.pid = getpid(),
		.clock = recorder.clock,
	};
	int error;

	memcpy(header.magic, TRACE_PROCESS_MAGIC, sizeof(header.magic));
	snprintf(header.name, sizeof(header.name), "%s",
		 program_invocation_short_name);
	error = recorder.directory ? files_start_process(&header) :
				     summary_start_process(&header);
	if (error)
		return error;
	recorder.started = true;
	recorder.nr_events = first->nr_events;
	for (unsigned int i = 0; i < recorder.nr_events; i++)
		define_event(perfctr_event_list_names(recorder.events)[i]);
	sites_define_all();
	return recorder_calibrate(first);
}

static void free_thread(struct recorder_thread *thread)
{
	counters_close(thread);
	free(thread);
}

/* After a fork, the sets of the parent's threads count nothing of ours. */
static void free_inherited_threads(void)
{
	struct recorder_thread *thread, *next;

	thread = __atomic_exchange_n(&recorder.inherited, NULL,
				     __ATOMIC_ACQUIRE);
	for (; thread; thread = next) {
		next = thread->next;
		free_thread(thread);
	}
}

static int add_thread(struct recorder_thread *thread)
{
	struct trace_thread_header *header = &thread->header;
	int error = recorder.started ? 0 : start_process(thread);

	if (error)
		return error;
	memcpy(header->magic, TRACE_THREAD_MAGIC, sizeof(header->magic));
	header->version = TRACE_VERSION;
	header->size = sizeof(*header);
	header->tid = gettid();
	header->nr_events = thread->nr_events;
	prctl(PR_GET_NAME, header->name);
	thread->serial = recorder.nr_threads++;
	error = recorder.directory ? files_start_segment(thread) :
				     summary_start_thread(thread);
	if (error)
		return error;
	thread->next = recorder.threads;
	recorder.threads = thread;
	return 0;
}

static struct recorder_thread *new_thread(void)
{
	struct recorder_thread *thread = calloc(1, sizeof(*thread));
	int error;

	if (!thread) {
		recorder_stop(ENOMEM);
		return NULL;
	}
	free_inherited_threads();
	pthread_mutex_lock(&recorder.lock);
	counters_open(thread);
	error = add_thread(thread);
	pthread_mutex_unlock(&recorder.lock);
	if (error) {
		recorder_stop(error);
		free_thread(thread);
		return NULL;
	}
	pthread_setspecific(exit_key, thread);
	return thread;
}

struct recorder_thread *recorder_thread_start(void)
{
	struct recorder_thread *thread;
	int saved_errno = errno, cancel_state;

	if (recorder_local.claimed || !perfctr_recorder_start())
		return NULL;
	recorder_local.claimed = true;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	thread = new_thread();
	pthread_setcancelstate(cancel_state, NULL);
	errno = saved_errno;
	return thread;
}

static void finish_thread(void *data)
{
	struct recorder_thread *thread = data, **link;
	int cancel_state;

	if (recorder_local.ready) {
		recorder_local.ready = NULL;
		recorder_read(thread, thread->cursor, TRACE_EXIT);
		thread->cursor += 2 + thread->nr_events;
	} else if (!thread->failed) {
		/* A signal handler is leaving from inside the recorder. */
		return;
	}
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	if (recorder.directory) {
		if (!thread->named && !prctl(PR_GET_NAME, thread->header.name))
			files_update_header(thread);
		files_finish(thread);
	}
	pthread_mutex_lock(&recorder.lock);
	if (!recorder.directory)
		summary_finish_thread(thread);
	for (link = &recorder.threads; *link != thread; link = &(*link)->next)
		;
	*link = thread->next;
	pthread_mutex_unlock(&recorder.lock);
	free_thread(thread);
	pthread_setspecific(exit_key, NULL);
	pthread_setcancelstate(cancel_state, NULL);
	recorder_local.claimed = false;
}

/* The low priority lets a static program's own destructors go first. */
__attribute__((destructor(101))) static void finish_process(void)
{
	if (!recorder.started)
		return;
	if (pthread_getspecific(exit_key))
		finish_thread(pthread_getspecific(exit_key));
	if (recorder.directory || recorder_local.claimed)
		return;
	switch_off();
	recorder_local.claimed = true;
	pthread_mutex_lock(&recorder.lock);
	summary_print();
	pthread_mutex_unlock(&recorder.lock);
}

/* Other fork handlers may call us or allocate while the lock is held. */
static void prepare_fork(void)
{
	before_fork = recorder_local;
	recorder_local = (struct recorder_local){ .claimed = true };
	pthread_mutex_lock(&recorder.lock);
}

static void resume_parent(void)
{
	pthread_mutex_unlock(&recorder.lock);
	recorder_local = before_fork;
}

/* A child starts afresh at its first call, with no region open. */
static void reset_child(void)
{
	if (recorder.threads)
		recorder.inherited = recorder.threads;
	recorder.threads = NULL;
	recorder.nr_threads = 0;
	recorder.started = false;
	pthread_setspecific(exit_key, NULL);
	pthread_mutex_unlock(&recorder.lock);
	recorder_local.claimed = false;
}

static void start_once(void)
{
	struct recorder_local saved = recorder_local;
	int saved_errno = errno, cancel_state, error;

	recorder_local.claimed = true;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	if (settings_read()) {
		error = pthread_key_create(&exit_key, finish_thread) ?:
				pthread_atfork(prepare_fork, resume_parent,
					       reset_child);
		if (error)
			recorder_stop(error);
	} else {
		switch_off();
	}
	pthread_setcancelstate(cancel_state, NULL);
	recorder_local = saved;
	errno = saved_errno;
}

bool perfctr_recorder_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, start_once);
	return perfctr_regions_enabled();
}

void perfctr_recorder_pause(bool paused)
{
	pthread_mutex_lock(&recorder.lock);
	__atomic_store_n(&recorder.paused, paused, __ATOMIC_RELAXED);
	pthread_mutex_unlock(&recorder.lock);
}

void perfctr_recorder_name_thread(const char *name, size_t size)
{
	struct recorder_thread *thread = call_begin();

	if (!thread)
		return;
	memset(thread->header.name, 0, TRACE_NAME_SIZE);
	memcpy(thread->header.name, name,
	       strnlen(name,
		       size < TRACE_NAME_SIZE ? size : TRACE_NAME_SIZE - 1));
	thread->named = true;
	if (call_reserve(thread, 0) && recorder.directory)
		files_update_header(thread);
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
