/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The tracer is the code that records regions inside a program. Each thread
 * appends records to its own chunk of the store.
 */
#ifndef PROFILE_REGIONS_TRACER_H
#define PROFILE_REGIONS_TRACER_H

#include <perfctr/events.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/queue.h>

#include "emit.h"
#include "lib/trace/clock.h"
#include "lib/util/warn.h"
#include "store.h"

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
/* On arm64 a relaxed atomic load takes more instructions. */
#define READ_ONCE(variable) (*(const volatile typeof(variable) *)&(variable))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOINLINE static __attribute__((noinline))

struct tracer_setup {
	uint32_t number; /* 0 until it has been defined */
	/* What we add between two calls: ticks, and then each event. */
	uint64_t call_gap[1 + TRACE_MAX_EVENTS];
};

/**
 * struct burst - a long reading, as far as the packed ones after it need it
 * @limit: begins are packed below this. There is room for all their ends too,
 *	and they cannot nest too deep.
 * @page: the set's page if it has two counters, or else one of zeroes
 * @sequence: the page's, for as long as the rest holds
 * @counters: which to read. On arm64 the first is code that reads both.
 * @ticks: of the reading
 * @starts: what the counters themselves held
 */
struct burst {
	uint64_t *limit;
	const struct perfctr_page *page;
	uint64_t sequence;
	uint64_t counters[2];
	uint64_t ticks;
	uint32_t starts[2];
};

#define NR_RECENT_SITES 256

/* What a begin and an end use comes first, within reach of short offsets. */
struct tracer_thread {
	struct burst burst;
	/* The same as @limit, or NULL if regions must begin by a call. */
	uint64_t *begin_limit;
	uint64_t *limit;
	uint64_t segment_ends;
	struct perfctr_set *set;
	unsigned int nr_events;
	/* The best that a begin or an end may have. */
	enum trace_form form;
	/* The name that a begin is looking up. */
	struct perfctr_site sought;
	uint64_t *cursor;
	struct nesting nesting;
	/* By the addresses that their names had. */
	const struct perfctr_site *recent_sites[NR_RECENT_SITES];

	/* The call in progress. Its first reading waits for a reason to be kept. */
	uint64_t call[2 + TRACE_MAX_EVENTS];
	bool call_written;
	/* The last two records, if they are a call that recorded nothing. */
	uint64_t *idle_call;

	bool calibrating;
	bool ignored;
	bool named;
	bool failed;

	struct tracer_setup *setup;
	struct trace_writer writer;
	clockid_t cpu_clock;
	uint64_t first_cpu_ns;
	struct stack_bounds {
		uintptr_t low, high;
	} stack;

	/* Changed under the tracer's lock. */
	struct window window;
	LIST_ENTRY(tracer_thread) link;
};

LIST_HEAD(tracer_threads, tracer_thread);

/**
 * struct tracer_local - a thread's way in
 * @ready: its state, unless it is using it; this keeps out signal handlers
 * @thread: its state in any case, once it has one
 * @held: how many times tracer_hold() is in force
 */
struct tracer_local {
	struct tracer_thread *ready;
	struct tracer_thread *thread;
	unsigned int held;
};

extern __thread struct tracer_local tracer_local
	__attribute__((tls_model("initial-exec")));

static inline void take_state(void)
{
	tracer_local.ready = NULL;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline void give_back(struct tracer_thread *thread)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	tracer_local.ready = thread;
}

struct tracer {
	bool paused; /* written under the lock */
	bool sees_heap;
	bool has_started; /* the first call has come */

	/* The settings, which do not change. */
	char *directory; /* NULL in summary mode */
	bool stacks;
	char *domains;
	uint64_t ring_ticks;
	struct trace_clock clock;

	/* Guards the rest, the sites, and this process's use of the store. */
	pthread_mutex_t lock;
	struct perfctr_event_list *events; /* NULL for times alone */
	uint64_t process; /* its number in the store, once it records */
	bool has_reported; /* the summary is out */
	/* Without counters and with them. A child goes on with its parent's. */
	struct tracer_setup setups[2];
	struct tracer_threads threads, inherited;
};

extern struct tracer tracer __attribute__((visibility("hidden")));

static inline bool tracer_is_muted(const struct tracer_thread *thread)
{
	return thread->ignored ||
	       __atomic_load_n(&tracer.paused, __ATOMIC_RELAXED);
}

/* Frames this close are on one stack: no coroutine makes do with less. */
#define NEAR_FRAMES 2048

static inline bool frames_are_near(uintptr_t a, uintptr_t b)
{
	return a - b + NEAR_FRAMES < 2 * NEAR_FRAMES;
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

static inline void tracer_lose(enum trace_loss loss)
{
	if (store)
		__atomic_fetch_add(&store->header.losses.counts[loss], 1,
				   __ATOMIC_RELAXED);
}

/* settings.c */
bool settings_ask_for_store(void);
/* Creates the store that the environment asks for, unless that is done. */
bool settings_choose_store(bool is_first_call);
void settings_load_plugins(void);
void settings_read(void);
bool settings_want_domain(const char *domain);

/* hold.c */
struct tracer_hold {
	sigset_t signals;
	int cancel_state;
	int saved_errno;
};

/*
 * In between, the thread may lock and allocate: no signal or cancellation can
 * take it away, and calls from the program's allocator are ignored.
 */
void tracer_hold(struct tracer_hold *hold);
void tracer_release(const struct tracer_hold *hold);
/* Needs a hold. */
#define tracer_warn(...) warn_as("perfctr", __VA_ARGS__)

/*
 * helper.c. Runs @function on our memory, in a process of its own, and needs a
 * hold. The function exits with 0 or an errno, which is returned negated.
 */
int run_in_helper(int (*function)(void *), void *data, int clone_flags);

/* process.c */
/* Ends the recording for @error, a negative errno. */
void tracer_stop(int error);
/* Needs the lock. */
void tracer_define(union trace_head *record);

/* threads.c */
int threads_init(void);
struct tracer_thread *tracer_thread_start(void);
void tracer_thread_finish(void *thread);
/* In a forked child, under the lock. */
void threads_forget_parents(void);

/* readings.c */
void readings_init(struct tracer_thread *thread);
/* Writes a long reading outside the thread's records. */
void tracer_read(struct tracer_thread *thread, uint64_t *record,
		 unsigned int type);
/* Appends one, and lets packed ones follow if they can. */
void tracer_put_reading(struct tracer_thread *thread, unsigned int type,
			enum trace_form form, uint32_t site);

/* calls.c */
/* For a thread whose state is not ready. Returns NULL if it may not record. */
struct tracer_thread *call_find_thread(bool is_end);
/* Returns the calling thread's state, with a first reading; or NULL. */
struct tracer_thread *call_begin(void);
/* Returns zeroed room at the cursor for a record of the call; or NULL. */
uint64_t *call_reserve(struct tracer_thread *thread, size_t words);
/* Goes on in a new chunk, with room for @words. */
bool call_move(struct tracer_thread *thread, size_t words);
void call_end(struct tracer_thread *thread);

/* emit.c */
void emit_ending(struct tracer_thread *thread, enum trace_ending ending,
		 unsigned int depth);

/* jumps.c */
bool jumps_may_be_in_handler(void);
/* Makes the state ready again, when the code that took it will not return. */
void jumps_recover(struct tracer_thread *thread);
/* Returns the depth of the open task that an end belongs to, or -1. */
int jumps_match_end(struct tracer_thread *thread, const struct emission *end);
/* Forgets the scopes that a jump has left, inside the one at @depth. */
void jumps_drop_inner(struct tracer_thread *thread, unsigned int depth);
/* The same for a pile of them that fills the thread's nesting. */
void jumps_drop_repeats(struct tracer_thread *thread);

/* counters.c. These need the lock, and a hold. */
void counters_open(struct tracer_thread *thread);
void counters_close(struct tracer_thread *thread);

/* calibrate.c. Needs the lock. */
int tracer_define_setup(struct tracer_thread *thread);

/* sites.c */
size_t tracer_text_length(const char *text, size_t most);
struct perfctr_site *site_find(const struct perfctr_site *like);
/* Returns the site of a record of code, with the strings of TRACE_CODE_SITE. */
struct perfctr_site *site_of_code(uint64_t offset,
				  const char *const strings[4]);
bool site_is_wanted(const struct perfctr_site *known);

/* code.c */
/* Changes whenever a library is unloaded. */
uint64_t code_generation(void);
struct perfctr_site *code_find(const char *domain, const void *address,
			       uint64_t generation);

/* segments.c. Starting and finishing need a hold, and take the lock. */
int segment_start(struct tracer_thread *thread, size_t words);
void segment_finish(struct tracer_thread *thread);
void segment_update_header(struct tracer_thread *thread);
uint64_t segment_cpu_ns(const struct tracer_thread *thread);

/* summary.c. These return 0 or a negative errno. */
int summary_start(void);
/* Hands over the chunk at @place, and waits if the summary is far behind. */
int summary_throttle(uint32_t place);
/* The same, but waits until it has been dealt with. */
int summary_wait(uint32_t place);
void summary_sleep(uint32_t *word, uint32_t value);
void summary_wake(uint32_t *word);

/* summary_process.c. The whole life of the process that makes a summary. */
void summary_process_main(int fd);

#endif
