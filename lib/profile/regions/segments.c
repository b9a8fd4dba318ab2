// SPDX-License-Identifier: LGPL-2.1-or-later
/* A thread's way from one chunk of the store to the next. */
#include <errno.h>
#include <sys/param.h>
#include <time.h>

#include "tracer.h"

/* A summary's chunks are memory, which each thread holds until it fills them. */
#define LARGEST_SUMMARY_CHUNK (128 * 1024)

/* Past its limit a window has room for this, so that an end never waits. */
static size_t reserve_of(const struct tracer_thread *thread)
{
	return 5 * (2 + thread->nr_events) * sizeof(uint64_t);
}

static size_t bytes_used(const struct tracer_thread *thread)
{
	return (char *)thread->cursor - (char *)thread->window.chunk;
}

uint64_t segment_cpu_ns(const struct tracer_thread *thread)
{
	struct timespec used;

	if (clock_gettime(thread->cpu_clock, &used))
		return 0;
	return used.tv_sec * 1000000000ULL + used.tv_nsec -
	       thread->first_cpu_ns;
}

void segment_update_header(struct tracer_thread *thread)
{
	if (thread->window.chunk)
		thread->window.chunk->writer = thread->writer;
}

/* Chunks grow with the thread's work, so that a short-lived one stays cheap. */
static size_t next_size(const struct tracer_thread *thread, size_t words)
{
	size_t size = thread->window.chunk ? 2 * bytes_used(thread) : 0;

	if (!tracer.directory)
		size = MIN(size, LARGEST_SUMMARY_CHUNK);
	return MAX(size, sizeof(struct trace_chunk) + reserve_of(thread) +
				 (words + 1) * sizeof(uint64_t));
}

int segment_start(struct tracer_thread *thread, size_t words)
{
	struct window next;
	uint32_t place = 0;
	int error;

	if (thread->window.chunk) {
		thread->writer.sequence++;
		thread->writer.cpu_ns = segment_cpu_ns(thread);
	}
	if (__atomic_load_n(&tracer.sees_heap, __ATOMIC_RELAXED))
		thread->writer.flags |= TRACE_CHUNK_HEAP;
	pthread_mutex_lock(&tracer.lock);
	error = tracer.has_reported ?
			-ECANCELED :
			store_take(&next, TRACE_CHUNK_THREAD,
				   next_size(thread, words), &thread->writer);
	if (!error) {
		if (thread->window.chunk)
			place = store_retire(&thread->window,
					     bytes_used(thread));
		thread->window = next;
	}
	pthread_mutex_unlock(&tracer.lock);
	if (error)
		return error;
	thread->cursor = next.chunk->records;
	thread->limit = (uint64_t *)((char *)next.chunk + next.size -
				     reserve_of(thread));
	thread->idle_call = NULL;
	thread->segment_ends = tracer.ring_ticks ?
				       trace_ticks() + tracer.ring_ticks / 2 :
				       UINT64_MAX;
	error = store_populate(&next);
	return error || !place ? error : summary_throttle(place);
}

void segment_finish(struct tracer_thread *thread)
{
	uint32_t place = 0;

	if (!thread->window.chunk)
		return;
	thread->writer.cpu_ns = segment_cpu_ns(thread);
	thread->window.chunk->writer.cpu_ns = thread->writer.cpu_ns;
	memcpy(thread->window.chunk->writer.name, thread->writer.name,
	       TRACE_NAME_SIZE);
	pthread_mutex_lock(&tracer.lock);
	place = store_retire(&thread->window, bytes_used(thread));
	pthread_mutex_unlock(&tracer.lock);
	if (place)
		summary_throttle(place);
}
