/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files of a trace. docs/trace-format.md says what the records mean. */
#ifndef TRACE_FORMAT_H
#define TRACE_FORMAT_H

#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "lib/util/origin.h"

#define TRACE_VERSION 2
#define TRACE_PROCESS_MAGIC "PCTRPROC"
#define TRACE_CHUNK_MAGIC "PCTRCHNK"
/* The metrics that "perfctr trace -M" was given, as definitions in this group. */
#define TRACE_METRICS_FILE "metrics.json"
#define TRACE_METRICS_GROUP "Traced"

#define TRACE_RUN_MAGIC "PCTR_RUN"

/* The regions of parallel constructs, and of the waits inside them. */
#define TRACE_OPENMP_DOMAIN "openmp"
#define TRACE_OPENMP_WAIT "barrier wait"

#define TRACE_MAX_EVENTS 16
#define TRACE_MAX_DEPTH 1024
#define TRACE_MAX_STACK 100
#define TRACE_MAX_TEXT 4096 /* with its NUL */
#define TRACE_MAX_RECORD (4 * TRACE_MAX_TEXT)
#define TRACE_MAX_DEFINITION (5 * TRACE_MAX_TEXT)
#define TRACE_NAME_SIZE 128

/* Ticks are the TSC or CNTVCT_EL0; @ticks was @ns on CLOCK_MONOTONIC. */
struct trace_clock {
	uint64_t hz;
	uint64_t ticks;
	uint64_t ns;
};

static inline uint64_t trace_clock_ns(const struct trace_clock *clock,
				      uint64_t ticks)
{
	return clock->ns + (__int128)(int64_t)(ticks - clock->ticks) *
				   1000000000 / clock->hz;
}

#if __has_attribute(nonstring)
#define TRACE_NO_NUL __attribute__((nonstring))
#else
#define TRACE_NO_NUL
#endif

/* Every file of every version starts with this. */
struct trace_preamble {
	char magic[8] TRACE_NO_NUL;
	uint32_t version;
	uint32_t size; /* of the whole header */
};

struct trace_cpu_time {
	uint64_t user_ns, system_ns;
};

/* What the tracer could not keep. */
enum trace_loss {
	TRACE_LOSS_TEXT,
	TRACE_LOSS_DEPTH,
	TRACE_LOSS_HANDLER,
	TRACE_LOSS_COUNTERS,
	TRACE_NR_LOSSES
};

struct trace_losses {
	uint64_t counts[TRACE_NR_LOSSES];
	uint32_t stopped; /* the errno that ended a recording early, or 0 */
	uint32_t stopped_pid;
	char counters_error[256]; /* why the first such thread had none */
};

void trace_losses_add(struct trace_losses *sum,
		      const struct trace_losses *more);

#define TRACE_HEADER_SIZE 1728

/* Tells one boot of one machine from any other; 0 if /proc does not say. */
uint64_t trace_boot_id(void);

/*
 * A process writes one file, with all the children that it forks. Chunks follow
 * the header up to @end. The tracer keeps its shared state in between.
 */
struct trace_file_header {
	struct trace_preamble preamble;
	uint64_t end;
	uint64_t ring_seconds;
	uint64_t nr_processes, nr_threads; /* that have recorded */
	char name[TRACE_NAME_SIZE];
	struct trace_losses losses;
	uint64_t boot_id;
	int64_t wall_offset; /* CLOCK_REALTIME less CLOCK_MONOTONIC */
	struct origin origin;
	uint64_t checksum; /* of the name and the three above, which never change */
};

uint64_t trace_header_checksum(const struct trace_file_header *header);

/* Creates DIRECTORY/PID.N/process. Returns its descriptor, or -errno. */
int trace_create_file(const char *directory, int pid, char path[PATH_MAX]);

enum trace_chunk_kind {
	TRACE_CHUNK_FREE,
	TRACE_CHUNK_DEFINITIONS,
	TRACE_CHUNK_THREAD,
	TRACE_CHUNK_EXIT, /* of a process; it holds a struct trace_cpu_time */
	TRACE_CHUNK_SUMMED /* in a summary: dealt with, but still its writer's */
};

#define TRACE_CHUNK_ALIGNMENT 64

/* The process's allocations were being watched. */
#define TRACE_CHUNK_HEAP 0x1

/* The thread whose records a chunk holds. */
struct trace_writer {
	uint64_t process, thread; /* numbered from 1 within the file */
	uint32_t pid, tid;
	uint32_t setup;
	uint16_t nr_events; /* the setup's number, or 0 */
	uint16_t flags;
	uint64_t sequence; /* of the chunk within the thread, from 0 */
	uint64_t cpu_ns; /* since its first call; 0 if not known yet */
	char name[TRACE_NAME_SIZE];
};

struct trace_chunk {
	char magic[8];
	uint32_t kind;
	uint32_t size; /* with this header, like @used */
	uint64_t used; /* 0 while it is being written, or if its writer died */
	/* Of the kind, the writer and the records up to @sealed; none if that is 0. */
	uint64_t sealed, checksum;
	struct trace_writer writer;

	/* The rest is the tracer's own. */
	uint64_t retired_ticks;
	uint64_t next;
	union {
		pthread_mutex_t owner;
		uint64_t owner_room[8];
	};
	uint64_t records[];
};

/* Goes on from @sum, which is 0 at first. @size is a multiple of 8. */
uint64_t trace_checksum(uint64_t sum, const void *data, size_t size);

/* The checksum of a chunk of @size bytes, before its records are added. */
uint64_t trace_start_checksum(const struct trace_chunk *chunk, size_t size);

/*
 * Gives a checksum to each chunk of a mapped file that will not change. With
 * @is_done, no process has the file any more.
 */
void trace_seal(void *file, uint64_t end, bool is_done);

/* Returns NULL at the end, or if what is there is no chunk. */
static inline struct trace_chunk *trace_chunk_at(void *all, uint64_t end,
						 uint64_t offset)
{
	struct trace_chunk *chunk = (void *)((char *)all + offset);

	return offset < end && end - offset >= sizeof(*chunk) &&
			       chunk->size >= sizeof(*chunk) &&
			       chunk->size <= end - offset ?
		       chunk :
		       NULL;
}

#define for_each_chunk(chunk, offset, all, end)          \
	for (uint64_t offset = TRACE_HEADER_SIZE;        \
	     (chunk = trace_chunk_at(all, end, offset)); \
	     offset += chunk->size)

/* The file "run": what perfctr trace saw of the whole command. */
struct trace_run {
	struct trace_preamble preamble;
	struct trace_cpu_time cpu;
	char left_running[256];
	uint64_t nr_expired; /* files that a ring has let go */
	uint64_t nr_events;
	struct trace_run_count {
		uint64_t value, status;
		char name[TRACE_NAME_SIZE];
	} counts[TRACE_MAX_EVENTS];
	struct origin origin;
	uint64_t checksum; /* of all before it */
};

enum trace_type {
	TRACE_NOTHING, /* no record has been finished here */

	/* struct trace_reading */
	TRACE_BEGIN,
	TRACE_END,
	TRACE_CALL,
	TRACE_RETURN,
	TRACE_EXIT,

	/* struct trace_short_reading */
	TRACE_SHORT_BEGIN,
	TRACE_SHORT_END,

	/* struct trace_reading, before the search for a TRACE_BEGIN's name */
	TRACE_LOOKUP,

	/* struct trace_event, between a TRACE_CALL and a TRACE_RETURN */
	TRACE_TASK_BEGIN = 16,
	TRACE_TASK_END,
	TRACE_SPAN_BEGIN,
	TRACE_SPAN_END,
	TRACE_MARKER,
	TRACE_COUNTER,
	TRACE_ARGUMENT,
	TRACE_RELATION,

	/* struct trace_block, likewise */
	TRACE_ALLOCATE = 32,
	TRACE_FREE,

	/* Definitions. The head of the first two and the last has a setup. */
	TRACE_EVENT_NAME = 48, /* a string */
	TRACE_COSTS, /* struct trace_costs_record */
	TRACE_SITE, /* struct trace_site_record */
	TRACE_CODE_SITE, /* likewise */
	TRACE_SETUP /* struct trace_setup_record */
};

/* Every record starts with this, which is stored last and in one piece. */
union trace_head {
	struct {
		uint8_t type;
		uint8_t detail;
		uint16_t words; /* the record's size, in units of 8 bytes */
		uint32_t site;
	};
	uint64_t word;
};

/* How the library came by a reading. Each way has costs of its own. */
enum trace_form {
	TRACE_FORM_LONG,
	TRACE_FORM_RETAKEN, /* long, after a packed one that did not fit */
	TRACE_FORM_PACKED,
	TRACE_NR_FORMS
};

#define TRACE_FORM_SHIFT 6
#define TRACE_STATUS_MASK ((1 << TRACE_FORM_SHIFT) - 1)

/* The head's detail is the PERFCTR_STATUS_* bits of the counts, and the form. */
struct trace_reading {
	union trace_head head;
	uint64_t ticks;
	uint64_t counts[];
};

/*
 * The low bits of an exact reading of two counters, so soon after the last
 * reading that the rest follow. The head has ticks for its detail and words.
 * Version 1 has these where version 2 has packed ones.
 */
struct trace_short_reading {
	union trace_head head;
	uint32_t counts[2];
};

/*
 * An exact reading of two counters in one word, which no head can equal since it
 * is negative. The amounts are those since the thread's last long reading.
 */
union trace_packed_reading {
	struct {
		uint16_t ticks;
		uint16_t counts[2];
		int16_t tag; /* one of the two below, or a begin's site negated */
	};
	uint64_t word;
};

#define TRACE_PACKED_RANGE 0x10000
#define TRACE_TAG_END INT16_MIN
#define TRACE_TAG_LOOKUP (INT16_MIN + 1)
#define TRACE_MAX_PACKED_SITE (-TRACE_TAG_LOOKUP - 1)

/* Ask this first: such a record has no type. */
static inline bool trace_is_packed(const union trace_head *record)
{
	return (int64_t)record->word < 0;
}

static inline bool trace_is_short(const union trace_head *record)
{
	return record->type == TRACE_SHORT_BEGIN ||
	       record->type == TRACE_SHORT_END;
}

static inline unsigned int trace_words(const union trace_head *record)
{
	return trace_is_packed(record) ? 1 :
	       trace_is_short(record)  ? 2 :
					 record->words;
}

/* Makes it an ordinary reading. @last is the last long one's ticks and counts. */
static inline void trace_unpack(uint64_t word, const uint64_t last[3],
				uint64_t reading[4])
{
	const union trace_packed_reading packed = { .word = word };
	union trace_head head = { .type = TRACE_BEGIN,
				  .detail = TRACE_FORM_PACKED
					    << TRACE_FORM_SHIFT,
				  .words = 4 };

	if (packed.tag == TRACE_TAG_END)
		head.type = TRACE_END;
	else if (packed.tag == TRACE_TAG_LOOKUP)
		head.type = TRACE_LOOKUP;
	else
		head.site = -packed.tag;
	reading[0] = head.word;
	reading[1] = last[0] + packed.ticks;
	reading[2] = last[1] + packed.counts[0];
	reading[3] = last[2] + packed.counts[1];
}

/* The same for a short one, where @last is of the last reading. */
static inline void trace_lengthen(const union trace_head *record,
				  const uint64_t last[3], uint64_t reading[4])
{
	const struct trace_short_reading *low = (const void *)record;
	union trace_head head = { .type = record->type == TRACE_SHORT_END ?
						  TRACE_END :
						  TRACE_BEGIN,
				  .words = 4,
				  .site = record->site };

	reading[0] = head.word;
	/* Signed, since another CPU's clock may be a little behind. */
	reading[1] =
		last[0] +
		((int32_t)((record->word & ~0xffULL) - (last[0] << 8)) >> 8);
	for (int i = 0; i < 2; i++)
		reading[2 + i] =
			last[1 + i] + (uint32_t)(low->counts[i] - last[1 + i]);
}

struct trace_id {
	uint64_t parts[3];
};

/* The detail of a TRACE_TASK_BEGIN: it began in an earlier chunk of the ring. */
#define TRACE_CARRIED 1

/* The detail of a TRACE_TASK_END. The last two have a depth for their payload. */
enum trace_ending {
	TRACE_INNERMOST,
	TRACE_CROSSED, /* the task at that depth ends before those inside it */
	TRACE_ABANDONED /* the tasks from that depth on will never end */
};

/* The detail of a TRACE_EVENT_NAME: it opens, but this machine never counts it. */
#define TRACE_EVENT_DEAD 1

/* The detail of a span. */
enum trace_span {
	TRACE_OVERLAPPED,
	TRACE_FRAME,
	TRACE_REGION,
	TRACE_NR_SPANS
};

/* The detail of a marker or an argument. These are ITT's numbers. */
enum trace_scope {
	TRACE_SCOPE_GLOBAL = 1,
	TRACE_SCOPE_PROCESS,
	TRACE_SCOPE_THREAD,
	TRACE_SCOPE_TASK
};

/* The detail of a relation. These too. */
enum trace_relation {
	TRACE_RELATED_TO,
	TRACE_DEPENDENT_ON,
	TRACE_SIBLING_OF,
	TRACE_PARENT_OF,
	TRACE_CONTINUATION_OF,
	TRACE_CHILD_OF,
	TRACE_CONTINUED_BY,
	TRACE_PREDECESSOR_TO,
	TRACE_NR_RELATIONS
};

enum trace_payload {
	TRACE_EMPTY,
	TRACE_SIGNED,
	TRACE_UNSIGNED,
	TRACE_REAL,
	TRACE_TEXT,
	TRACE_OTHER_ID,
	TRACE_STACK /* 32-bit sites, innermost first, padded with 0 */
};

struct trace_event {
	union trace_head head;
	uint64_t ns; /* as the program gave it; 0 for the time of the call */
	uint32_t track; /* a site, or 0 for the thread itself */
	uint32_t payload_type;
	struct trace_id id;
	uint64_t payload[];
};

struct trace_block {
	union trace_head head;
	uint64_t size;
};

/*
 * What the library adds between two readings that follow each other, in units
 * of 1 / TRACE_COST_SCALE. A TRACE_RETURN starts, and a TRACE_CALL ends, a gap
 * of the third kind, and a TRACE_LOOKUP is reached as a begin is. Item 0 is in
 * ticks, and the rest are the events.
 */
enum trace_edge {
	TRACE_EDGE_BEGIN,
	TRACE_EDGE_END,
	TRACE_EDGE_CALL,
	TRACE_NR_EDGES
};

#define TRACE_COST_SCALE 32

struct trace_costs {
	uint64_t gaps[TRACE_NR_EDGES][TRACE_NR_EDGES][1 + TRACE_MAX_EVENTS];
};

#define TRACE_NR_GAPS (TRACE_NR_EDGES * TRACE_NR_EDGES)

/*
 * The same, with only as many items in each gap as its size allows. The head's
 * detail is the form of its begins and ends.
 */
struct trace_costs_record {
	union trace_head head;
	uint64_t items[TRACE_NR_GAPS * (1 + TRACE_MAX_EVENTS)];
};

static inline enum trace_edge trace_edge_of(unsigned int type)
{
	if (type == TRACE_BEGIN || type == TRACE_LOOKUP)
		return TRACE_EDGE_BEGIN;
	return type == TRACE_END ? TRACE_EDGE_END : TRACE_EDGE_CALL;
}

/*
 * TRACE_SITE: the place is a line; the strings are domain, name, source file.
 * TRACE_CODE_SITE: it is a file offset; they are domain, build id, ELF file,
 * and the function's name if the loader knew it.
 */
struct trace_site_record {
	union trace_head head;
	uint64_t place;
	char strings[];
};

/* In place of the build id of a file that has none: its size and its time. */
#define TRACE_STAMP_SIZE 64

void trace_stamp(const char *path, char stamp[TRACE_STAMP_SIZE]);

/* Its head's detail is the COVERAGE_* modes that every event counts. */
struct trace_setup_record {
	union trace_head head;
	struct trace_clock clock;
};

#endif
