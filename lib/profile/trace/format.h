/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files of a trace. docs/trace-format.md says what the records mean. */
#ifndef PROFILE_TRACE_FORMAT_H
#define PROFILE_TRACE_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

#define TRACE_VERSION 1
#define TRACE_PROCESS_MAGIC "PCTRPROC"
#define TRACE_THREAD_MAGIC "PCTRTHRD"

#define TRACE_MAX_EVENTS 16
#define TRACE_MAX_DEPTH 1024
#define TRACE_MAX_STACK 100
#define TRACE_MAX_TEXT 4096 /* with its NUL */
#define TRACE_MAX_RECORD (4 * TRACE_MAX_TEXT)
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

struct trace_process_header {
	char magic[8];
	uint32_t version;
	uint32_t size;
	uint32_t pid;
	uint32_t stopped; /* the errno that ended the recording early, or 0 */
	struct trace_clock clock;
	char name[TRACE_NAME_SIZE];
};

struct trace_thread_header {
	char magic[8];
	uint32_t version;
	uint32_t size;
	uint32_t tid;
	uint32_t nr_events; /* the process's number, or 0 */
	char name[TRACE_NAME_SIZE];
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

	/* In the process's file. */
	TRACE_EVENT_NAME = 48, /* a string */
	TRACE_COSTS, /* struct trace_costs */
	TRACE_SITE, /* struct trace_site_record */
	TRACE_CODE_SITE /* likewise */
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

/* The head's detail is the PERFCTR_STATUS_* bits of the counts. */
struct trace_reading {
	union trace_head head;
	uint64_t ticks;
	uint64_t counts[];
};

/*
 * The low bits of an exact reading of two counters, so soon after the last
 * reading that the rest follow. The head has ticks for its detail and words.
 */
struct trace_short_reading {
	union trace_head head;
	uint32_t counts[2];
};

#define TRACE_MAX_SHORT_TICKS (1 << 22)

static inline bool trace_is_short(const union trace_head *record)
{
	return record->type == TRACE_SHORT_BEGIN ||
	       record->type == TRACE_SHORT_END;
}

static inline unsigned int trace_words(const union trace_head *record)
{
	return trace_is_short(record) ? 2 : record->words;
}

/* Makes it an ordinary reading. @last is the last one's ticks and counts. */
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

/* The detail of a TRACE_TASK_BEGIN: it began in an earlier part of the ring. */
#define TRACE_CARRIED 1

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
 * of the third kind. Item 0 is in ticks, and the rest are the events.
 */
enum trace_edge {
	TRACE_EDGE_BEGIN,
	TRACE_EDGE_END,
	TRACE_EDGE_CALL,
	TRACE_NR_EDGES
};

#define TRACE_COST_SCALE 32

struct trace_costs {
	union trace_head head;
	uint64_t gaps[TRACE_NR_EDGES][TRACE_NR_EDGES][1 + TRACE_MAX_EVENTS];
};

static inline enum trace_edge trace_edge_of(unsigned int type)
{
	return type == TRACE_BEGIN ? TRACE_EDGE_BEGIN :
	       type == TRACE_END   ? TRACE_EDGE_END :
				     TRACE_EDGE_CALL;
}

/*
 * TRACE_SITE: the place is a line; the strings are domain, name, source file.
 * TRACE_CODE_SITE: it is a file offset; they are domain, build id, ELF file.
 */
struct trace_site_record {
	union trace_head head;
	uint64_t place;
	char strings[];
};

#endif
