/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Inside the recorder. Each thread appends records to a window of its own: a
 * part of its file, or in summary mode a buffer that is folded when it is full.
 */
#ifndef PROFILE_REGIONS_RECORDER_H
#define PROFILE_REGIONS_RECORDER_H

#include <perfctr/events.h>
#include <pthread.h>
#include <string.h>

#include "emit.h"

/* Past its limit a window has room for this, so that an end never waits. */
#define WINDOW_RESERVE \
	(5 *           \
	 (sizeof(struct trace_reading) + TRACE_MAX_EVENTS * sizeof(uint64_t)))

struct recorder_thread {
	uint64_t *cursor;
	/* The same as @limit, or NULL if regions must begin by a call. */
	uint64_t *begin_limit;
	uint64_t *limit;
	/* The set's page if it has two counters, or else one of zeroes. */
	const struct perfctr_page *pair;
	/* Readings are short for so many ticks after a long one. */
	uint64_t long_ticks, short_period;
	struct perfctr_set *set;
	unsigned int nr_events;
	struct nesting nesting;

	/* The call in progress. Its first reading waits for a reason to be kept. */
	uint64_t call[2 + TRACE_MAX_EVENTS];
	bool call_written;
	/* The last two records, if they are a call that recorded nothing. */
	uint64_t *idle_call;
	int saved_errno;
	int saved_cancel_state;

	bool calibrating;
	bool ignored;
	bool named;
	bool failed;

	void *window;
	size_t window_size;
	uint64_t window_offset;
	unsigned int serial;
	unsigned int segment;
	uint64_t segment_ends;
	struct trace_thread_header header;

	/* Under the recorder's lock. */
	struct trace_thread *summary;
	const uint64_t *folded;
	struct recorder_thread *next;
};

/*
 * A thread takes its state out of @ready while it uses it, which keeps out
 * signal handlers and the recorder's own allocations.
 */
struct recorder_local {
	struct recorder_thread *ready;
	bool claimed;
};

extern __thread struct recorder_local recorder_local
	__attribute__((tls_model("initial-exec")));

struct recorder {
	bool paused; /* written under the lock */

	/* The settings, which do not change. */
	char *directory; /* NULL in summary mode */
	bool stacks;
	char *domains;
	uint64_t ring_ticks;
	struct trace_clock clock;
	struct perfctr_event_list *events;

	/* Guards the rest, the sites' definitions and the summary. */
	pthread_mutex_t lock;
	bool started;
	unsigned int nr_events;
	/* What we add between two calls: ticks, and then each event. */
	uint64_t call_gap[1 + TRACE_MAX_EVENTS];
	unsigned int nr_threads;
	struct recorder_thread *threads;
	struct recorder_thread *inherited;
};

extern struct recorder recorder __attribute__((visibility("hidden")));

static inline uint64_t recorder_ticks(void)
{
#ifdef __aarch64__
	uint64_t ticks;

	__asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(ticks));
	return ticks;
#else
	return __builtin_ia32_rdtsc();
#endif
}

static inline bool recorder_is_muted(const struct recorder_thread *thread)
{
	return thread->ignored ||
	       __atomic_load_n(&recorder.paused, __ATOMIC_RELAXED);
}

static inline size_t words_for(size_t bytes)
{
	return (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

/* Finishes a record. Whoever sees the head, after a kill too, sees the rest. */
static inline uint64_t *record_commit(uint64_t *record, uint64_t type,
				      uint64_t detail, uint64_t words,
				      uint64_t site)
{
	__atomic_store_n(record, type | detail << 8 | words << 16 | site << 32,
			 __ATOMIC_RELEASE);
	return record + words;
}

/* settings.c */
bool settings_read(void);
bool settings_want_domain(const char *domain);

/* process.c */
void recorder_warn(const char *format, ...)
	__attribute__((format(printf, 1, 2)));
#define recorder_warn_once(...)                                            \
	do {                                                               \
		static bool warned;                                        \
		if (!__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED)) \
			recorder_warn(__VA_ARGS__);                        \
	} while (0)
void recorder_stop(int error);
/* Adds a record to the process's file or the summary. Needs the lock. */
void recorder_define(const union trace_head *record);
struct recorder_thread *recorder_thread_start(void);

/* regions.c */
void recorder_read(struct recorder_thread *thread, uint64_t *record,
		   unsigned int type);
/* Returns the calling thread's state, with a first reading; or NULL. */
struct recorder_thread *call_begin(void);
/* Returns zeroed room at the cursor for a record of the call; or NULL. */
uint64_t *call_reserve(struct recorder_thread *thread, size_t words);
void call_end(struct recorder_thread *thread);

/* counters.c. Opening needs the lock. */
void counters_open(struct recorder_thread *thread);
void counters_close(struct recorder_thread *thread);

/* calibrate.c. Needs the lock. */
int recorder_calibrate(struct recorder_thread *thread);

/* sites.c */
size_t recorder_text_length(const char *text, size_t most);
struct perfctr_site *site_find(const struct perfctr_site *like,
			       const void *address);
bool site_is_wanted(const struct perfctr_site *known);
void sites_define_all(void);

/* files.c. Those that can fail return 0 or an errno. */
int files_start_process(const struct trace_process_header *header);
int files_define(const union trace_head *record);
void files_mark_stopped(int error);
int files_start_segment(struct recorder_thread *thread);
int files_advance(struct recorder_thread *thread);
void files_update_header(const struct recorder_thread *thread);
void files_finish(struct recorder_thread *thread);

/* summary.c. All need the lock. */
int summary_start_process(const struct trace_process_header *header);
void summary_define(const union trace_head *record);
int summary_start_thread(struct recorder_thread *thread);
void summary_advance(struct recorder_thread *thread);
void summary_finish_thread(struct recorder_thread *thread);
void summary_print(void);

#endif
