/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files of the ITT collector share. */
#ifndef ITT_COLLECTOR_H
#define ITT_COLLECTOR_H

#include "abi.h"
#include "lib/profile/regions/emit.h"

struct itt_call {
	const char *name;
	void *function;
};

/* Each file lists the calls that it answers, and ends the list with NULL. */
#define ITT_CALL(name)               \
	{                            \
		"__itt_" #name, name \
	}

extern const struct itt_call object_calls[], task_calls[], value_calls[];

extern __thread struct track *current_track
	__attribute__((tls_model("initial-exec")));

/* objects.c */

/*
 * Returns @size bytes, the same ones for the same three keys; or NULL. The
 * first time, @fill gets them zeroed, with lasting copies of the two names.
 */
void *object_for(const char *kind, const char *first, const char *second,
		 size_t size, void (*fill)(void *, const char *, const char *));
void objects_start(void);
/* A clock may be NULL. Returns 0 for "now". */
uint64_t clock_ns(const struct itt_clock *clock, uint64_t timestamp);

/* values.c */
void counters_adopt(struct itt_counter *early);

static inline const struct trace_id *id_or_null(const struct trace_id *id)
{
	return id && (id->parts[0] | id->parts[1] | id->parts[2]) ? id : NULL;
}

static inline const char *name_of(const struct itt_domain *domain)
{
	return domain ? domain->name : NULL;
}

static inline const char *text_of(const struct itt_string *string)
{
	return string ? string->text : NULL;
}

#define SITE(in_domain, with_name) \
	(&(struct perfctr_site){ .domain = in_domain, .name = with_name })

#define EMIT(...)            \
	perfctr_tracer_emit( \
		&(struct emission){ .track = current_track, __VA_ARGS__ })

#endif
