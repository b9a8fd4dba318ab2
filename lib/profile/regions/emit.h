/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The tracer as its adapters see it: the ITT collector, the Java binding and
 * the allocator shim. They are built with it; this is not a public interface.
 */
#ifndef PROFILE_REGIONS_EMIT_H
#define PROFILE_REGIONS_EMIT_H

#include <perfctr/regions.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "lib/trace/format.h"

/* In both words of a struct opening, it sends the task's end the long way. */
#define NOT_QUICK (1ULL << 63)

/* What tells the end that belongs to a begin. */
struct opening {
	uintptr_t frame; /* the program's stack pointer */
	uintptr_t scope; /* the site of a PERFCTR_REGION(), or 0 */
};

struct open_task {
	struct opening opening;
	uint32_t site; /* for site_number(); 0 if the task is not recorded */
};

struct nesting {
	struct open_task *innermost; /* the first slot, if no task is open */
	size_t excess; /* tasks beyond the limit; while there are any, no end is quick */
	/*
	 * The first is all zeroes, and matches no end. The last is only ever
	 * filled in by a begin that then finds itself too deep.
	 */
	struct open_task slots[1 + TRACE_MAX_DEPTH + 1];
};

/* The outermost is at @depth 0. */
#define task_at(nesting, depth) (&(nesting)->slots[1 + (depth)])

static inline size_t nesting_depth(const struct nesting *nesting)
{
	return nesting->innermost - nesting->slots;
}

static inline void nesting_set_depth(struct nesting *nesting, size_t depth)
{
	nesting->innermost = nesting->slots + depth;
}

/*
 * The "number" of a struct perfctr_site is negated if it fits a packed reading,
 * so that one test tells a begin that it has its tag.
 */
static inline uint32_t site_code(uint32_t number)
{
	return number <= TRACE_MAX_PACKED_SITE ? -number : number;
}

static inline uint32_t site_number(uint32_t code)
{
	return (int32_t)code < 0 ? -code : code;
}

/* A row of the timeline that is not a thread. Its site's domain is its group. */
struct track {
	struct perfctr_site *site;
	struct nesting nesting;
};

/**
 * struct emission - one thing to record
 * @type: that of a struct trace_event
 * @detail: for the record's head
 * @payload_type: which of the union is set; any stack is added later
 * @site: its name; on return its "known" member is the lasting copy, if any
 * @function: an address that stands in for the site's name
 * @caller: the return address into the program, where a stack starts
 * @opening: of a task's begin or end. Without a frame, a begin is where this
 *	structure is, and an end is that of the innermost task.
 * @ns: a time on the clock of perfctr_tracer_now(), or 0 for now
 * @track: or NULL for the calling thread
 * @id: or NULL
 * @bits: a signed or unsigned number
 * @real: a fraction
 * @text: a string
 * @other: the tail of a relation
 * @text_size: the most bytes to take from @text
 */
struct emission {
	uint8_t type;
	uint8_t detail;
	uint8_t payload_type;
	struct perfctr_site *site;
	const void *function;
	const void *caller;
	struct opening opening;
	uint64_t ns;
	struct track *track;
	const struct trace_id *id;
	union {
		uint64_t bits;
		double real;
		const char *text;
		const struct trace_id *other;
	};
	size_t text_size;
};

/* Blocks of the two heaps are kept apart, since one may be built on the other. */
enum heap_source {
	HEAP_MALLOC,
	HEAP_ITT
};

enum heap_change {
	HEAP_ALLOCATED,
	HEAP_FREEING,
	HEAP_RESIZING, /* the old block, before the allocator is called */
	HEAP_RESIZED /* the new block, or NULL if the allocator gave none */
};

#pragma GCC visibility push(default)

/* Reads the settings if need be. Returns whether anything is recorded. */
bool perfctr_tracer_start(void);

/* perfctr_region_enter(), with the address from which a stack starts. */
PERFCTR_REGION_CALL void perfctr_tracer_enter(struct perfctr_site *site,
					      const void *caller);

PERFCTR_REGION_CALL void perfctr_tracer_emit(const struct emission *emission);

/* Must come before the program can fork with a heap call in progress. */
void perfctr_tracer_heap_start(void);

PERFCTR_REGION_CALL void perfctr_tracer_heap(enum heap_source source,
					     enum heap_change change,
					     const void *block, size_t size);

/* Returns the track with these names, which lasts for ever; or NULL. */
struct track *perfctr_tracer_track(const char *group, const char *name);

/* Nanoseconds, close to CLOCK_MONOTONIC. */
uint64_t perfctr_tracer_now(void);

void perfctr_tracer_name_thread(const char *name, size_t size);

/* Leaves out whatever the calling thread begins from now on. */
void perfctr_tracer_ignore_thread(void);

/* Nothing begins while paused, but what is open still ends. */
void perfctr_tracer_pause(bool paused);

/* Only while descriptor 2 is still the standard error that it was. */
void perfctr_tracer_warn(const char *message);

#pragma GCC visibility pop

#endif
