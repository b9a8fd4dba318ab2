// SPDX-License-Identifier: LGPL-2.1-or-later
/* Tasks, frames, regions, events, markers and relations. */
#include <stdlib.h>
#include <string.h>

#include "collector.h"

#define CALLER __builtin_return_address(0)
#define MAX_EVENTS 65536

/* What has no name, like a region of oneTBB's flow graph, goes by its domain's. */
static const char *or_domain(const char *name, const struct itt_domain *domain)
{
	return name && *name ? name : name_of(domain);
}

static void relation_add_ex(const struct itt_domain *domain,
			    const struct itt_clock *clock, uint64_t timestamp,
			    struct trace_id head, int relation,
			    struct trace_id tail)
{
	if (id_or_null(&tail))
		EMIT(.type = TRACE_RELATION, .detail = relation,
		     .site = SITE(name_of(domain), NULL),
		     .ns = clock_ns(clock, timestamp), .id = id_or_null(&head),
		     .payload_type = TRACE_OTHER_ID, .other = &tail);
}

static void relation_add(const struct itt_domain *domain, struct trace_id head,
			 int relation, struct trace_id tail)
{
	relation_add_ex(domain, NULL, 0, head, relation, tail);
}

static void relation_add_to_current_ex(const struct itt_domain *domain,
				       const struct itt_clock *clock,
				       uint64_t timestamp, int relation,
				       struct trace_id tail)
{
	relation_add_ex(domain, clock, timestamp, (struct trace_id){ 0 },
			relation, tail);
}

static void relation_add_to_current(const struct itt_domain *domain,
				    int relation, struct trace_id tail)
{
	relation_add_to_current_ex(domain, NULL, 0, relation, tail);
}

static void begin(const struct itt_domain *domain, struct emission *emission,
		  const struct trace_id *id, const struct trace_id *parent)
{
	emission->track = current_track;
	emission->id = id_or_null(id);
	perfctr_tracer_emit(emission);
	if (id_or_null(parent) &&
	    (emission->id || emission->type == TRACE_TASK_BEGIN))
		relation_add(domain, *id, TRACE_CHILD_OF, *parent);
}

/*
 * The string remembers the site that it last had, and the domain its own name
 * as sites have it. When the two agree, the next task needs no look-up.
 */
static __attribute__((noinline)) void
begin_named(struct itt_domain *domain, struct trace_id id,
	    struct trace_id parent, struct itt_string *name, const void *caller)
{
	struct perfctr_site *site =
		SITE(name_of(domain), or_domain(text_of(name), domain));

	begin(domain,
	      &(struct emission){ .type = TRACE_TASK_BEGIN,
				  .site = site,
				  .caller = caller },
	      &id, &parent);
	if (domain && name && site->number) {
		__atomic_store_n(&domain->collector, site->known->domain,
				 __ATOMIC_RELAXED);
		__atomic_store_n(&name->collector, site->known,
				 __ATOMIC_RELEASE);
	}
}

static void task_begin(struct itt_domain *domain, struct trace_id id,
		       struct trace_id parent, struct itt_string *name)
{
	struct perfctr_site *known = NULL;

	if (domain && name && !current_track && !id_or_null(&id) &&
	    !id_or_null(&parent))
		known = __atomic_load_n(&name->collector, __ATOMIC_ACQUIRE);
	if (known && known->domain == __atomic_load_n(&domain->collector,
						      __ATOMIC_RELAXED))
		perfctr_tracer_enter(known, CALLER);
	else
		begin_named(domain, id, parent, name, CALLER);
}

static void task_begin_ex(const struct itt_domain *domain,
			  const struct itt_clock *clock, uint64_t timestamp,
			  struct trace_id id, struct trace_id parent,
			  const struct itt_string *name)
{
	begin(domain,
	      &(struct emission){
		      .type = TRACE_TASK_BEGIN,
		      .site = SITE(name_of(domain),
				   or_domain(text_of(name), domain)),
		      .ns = clock_ns(clock, timestamp),
		      .caller = CALLER },
	      &id, &parent);
}

static void begin_function(const struct itt_domain *domain, uint64_t ns,
			   const struct trace_id *id,
			   const struct trace_id *parent, const void *function,
			   const void *caller)
{
	begin(domain,
	      &(struct emission){ .type = TRACE_TASK_BEGIN,
				  .site = SITE(name_of(domain), NULL),
				  .function = function,
				  .ns = ns,
				  .caller = caller },
	      id, parent);
}

static void task_begin_fn(const struct itt_domain *domain, struct trace_id id,
			  struct trace_id parent, const void *function)
{
	begin_function(domain, 0, &id, &parent, function, CALLER);
}

static void task_begin_fn_ex(const struct itt_domain *domain,
			     const struct itt_clock *clock, uint64_t timestamp,
			     struct trace_id id, struct trace_id parent,
			     const void *function)
{
	begin_function(domain, clock_ns(clock, timestamp), &id, &parent,
		       function, CALLER);
}

static __attribute__((noinline)) void end_at(uint64_t ns)
{
	EMIT(.type = TRACE_TASK_END, .ns = ns);
}

static void task_end(const struct itt_domain *domain)
{
	(void)domain;
	if (current_track)
		end_at(0);
	else
		perfctr_region_leave();
}

static void task_end_ex(const struct itt_domain *domain,
			const struct itt_clock *clock, uint64_t timestamp)
{
	(void)domain;
	end_at(clock_ns(clock, timestamp));
}

static void begin_span(const struct itt_domain *domain, enum trace_span kind,
		       uint64_t ns, const struct trace_id *id,
		       const struct trace_id *parent, const char *name,
		       const void *caller)
{
	begin(domain,
	      &(struct emission){
		      .type = TRACE_SPAN_BEGIN,
		      .detail = kind,
		      .site = SITE(name_of(domain), or_domain(name, domain)),
		      .ns = ns,
		      .caller = caller },
	      id, parent);
}

static void end_span(const struct itt_domain *domain, enum trace_span kind,
		     uint64_t ns, const struct trace_id *id)
{
	EMIT(.type = TRACE_SPAN_END, .detail = kind,
	     .site = SITE(name_of(domain), NULL), .ns = ns, .id = id);
}

static void task_begin_overlapped(const struct itt_domain *domain,
				  struct trace_id id, struct trace_id parent,
				  const struct itt_string *name)
{
	begin_span(domain, TRACE_OVERLAPPED, 0, &id, &parent, text_of(name),
		   CALLER);
}

static void task_begin_overlapped_ex(const struct itt_domain *domain,
				     const struct itt_clock *clock,
				     uint64_t timestamp, struct trace_id id,
				     struct trace_id parent,
				     const struct itt_string *name)
{
	begin_span(domain, TRACE_OVERLAPPED, clock_ns(clock, timestamp), &id,
		   &parent, text_of(name), CALLER);
}

static void task_end_overlapped(const struct itt_domain *domain,
				struct trace_id id)
{
	end_span(domain, TRACE_OVERLAPPED, 0, &id);
}

static void task_end_overlapped_ex(const struct itt_domain *domain,
				   const struct itt_clock *clock,
				   uint64_t timestamp, struct trace_id id)
{
	end_span(domain, TRACE_OVERLAPPED, clock_ns(clock, timestamp), &id);
}

static void region_begin(const struct itt_domain *domain, struct trace_id id,
			 struct trace_id parent, const struct itt_string *name)
{
	begin_span(domain, TRACE_REGION, 0, &id, &parent, text_of(name),
		   CALLER);
}

static void region_end(const struct itt_domain *domain, struct trace_id id)
{
	end_span(domain, TRACE_REGION, 0, &id);
}

static void frame_begin_v3(const struct itt_domain *domain,
			   const struct trace_id *id)
{
	begin_span(domain, TRACE_FRAME, 0, id, NULL, name_of(domain), CALLER);
}

static void frame_end_v3(const struct itt_domain *domain,
			 const struct trace_id *id)
{
	end_span(domain, TRACE_FRAME, 0, id);
}

static void frame_submit_v3(const struct itt_domain *domain,
			    const struct trace_id *id, uint64_t from,
			    uint64_t to)
{
	/* Without an id of its own, it would end a frame that is open. */
	const struct trace_id own = { { pthread_self(), 0, 1 } };

	id = id_or_null(id) ?: &own;
	begin_span(domain, TRACE_FRAME, clock_ns(NULL, from), id, NULL,
		   name_of(domain), CALLER);
	end_span(domain, TRACE_FRAME, clock_ns(NULL, to), id);
}

static void put_marker(const struct itt_domain *domain, uint64_t ns,
		       const struct trace_id *id, const struct itt_string *name,
		       int scope, const void *caller)
{
	EMIT(.type = TRACE_MARKER, .detail = scope,
	     .site = SITE(name_of(domain), or_domain(text_of(name), domain)),
	     .ns = ns, .id = id, .caller = caller);
}

static void marker(const struct itt_domain *domain, struct trace_id id,
		   const struct itt_string *name, int scope)
{
	put_marker(domain, 0, &id, name, scope, CALLER);
}

static void marker_ex(const struct itt_domain *domain,
		      const struct itt_clock *clock, uint64_t timestamp,
		      struct trace_id id, const struct itt_string *name,
		      int scope)
{
	put_marker(domain, clock_ns(clock, timestamp), &id, name, scope,
		   CALLER);
}

/* A group has no length, but tasks name it as their parent. */
static void task_group(const struct itt_domain *domain, struct trace_id id,
		       struct trace_id parent, const struct itt_string *name)
{
	begin(domain,
	      &(struct emission){
		      .type = TRACE_MARKER,
		      .detail = TRACE_SCOPE_TASK,
		      .site = SITE(name_of(domain),
				   or_domain(text_of(name), domain)),
		      .caller = CALLER },
	      &id, &parent);
}

/* ITT's old events are spans on one thread, named by a number from 1. */
static const char *events[MAX_EVENTS];
static unsigned int nr_events;
static const struct itt_domain event_domain = { .name = "events" };

static void fill_event(void *number, const char *name, const char *unused)
{
	(void)unused;
	if (nr_events < MAX_EVENTS - 1) {
		*(int *)number = ++nr_events;
		__atomic_store_n(&events[nr_events], name, __ATOMIC_RELEASE);
	}
}

static int event_create(const char *name, int length)
{
	char *copy = strndup(name ?: "", length);
	int *number = copy ? object_for("event", copy, NULL, sizeof(int),
					fill_event) :
			     NULL;

	free(copy);
	return number ? *number : 0;
}

static struct trace_id event_id(int event)
{
	return (struct trace_id){ { pthread_self(), event, 0 } };
}

static int event_start(int event)
{
	struct trace_id id = event_id(event);

	if (event > 0 && event < MAX_EVENTS)
		begin_span(&event_domain, TRACE_OVERLAPPED, 0, &id, NULL,
			   __atomic_load_n(&events[event], __ATOMIC_ACQUIRE),
			   CALLER);
	return 0;
}

static int event_end(int event)
{
	struct trace_id id = event_id(event);

	end_span(&event_domain, TRACE_OVERLAPPED, 0, &id);
	return 0;
}

const struct itt_call task_calls[] = {
	ITT_CALL(task_begin),
	ITT_CALL(task_begin_ex),
	ITT_CALL(task_begin_fn),
	ITT_CALL(task_begin_fn_ex),
	ITT_CALL(task_end),
	ITT_CALL(task_end_ex),
	ITT_CALL(task_begin_overlapped),
	ITT_CALL(task_begin_overlapped_ex),
	ITT_CALL(task_end_overlapped),
	ITT_CALL(task_end_overlapped_ex),
	ITT_CALL(task_group),
	ITT_CALL(region_begin),
	ITT_CALL(region_end),
	ITT_CALL(frame_begin_v3),
	ITT_CALL(frame_end_v3),
	ITT_CALL(frame_submit_v3),
	ITT_CALL(marker),
	ITT_CALL(marker_ex),
	ITT_CALL(relation_add),
	ITT_CALL(relation_add_ex),
	ITT_CALL(relation_add_to_current),
	ITT_CALL(relation_add_to_current_ex),
	ITT_CALL(event_create),
	ITT_CALL(event_start),
	ITT_CALL(event_end),
	{ NULL, NULL },
};
