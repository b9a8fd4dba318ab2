// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A plain begin or end, which is one reading. What each way through here costs
 * is measured once and then subtracted, so it must not vary.
 */
#include "packed.h"

/* The caller's stack pointer. */
#define FRAME ((uintptr_t)__builtin_dwarf_cfa())

ALWAYS_INLINE bool must_call(const struct tracer_thread *thread)
{
	return thread->cursor >= thread->begin_limit ||
	       thread->nesting.innermost ==
		       &thread->nesting.slots[TRACE_MAX_DEPTH];
}

NOINLINE void enter_by_call(struct perfctr_site *site, const void *caller,
			    struct opening opening)
{
	perfctr_tracer_emit(&(struct emission){ .type = TRACE_TASK_BEGIN,
						.site = site,
						.caller = caller,
						.opening = opening });
}

/*
 * The next slot has been filled in. Here and below, a task opens after its
 * record and closes before it: after a jump, a reader can only close tasks.
 */
NOINLINE void begin_long(enum trace_form form, struct tracer_thread *thread)
{
	tracer_put_reading(thread, TRACE_BEGIN, form,
			   site_number(thread->nesting.innermost[1].site));
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	thread->nesting.innermost++;
	give_back(thread);
}

ALWAYS_INLINE void begin(struct tracer_thread *thread, struct kept kept,
			 uint32_t code)
{
	uint64_t word;

	if (unlikely(!burst_lasts(&thread->burst, kept))) {
		begin_long(TRACE_FORM_LONG, thread);
	} else if (unlikely(!take_packed(&thread->burst, kept, code, &word))) {
		begin_long(TRACE_FORM_RETAKEN, thread);
	} else {
		put_packed(thread, kept, word);
		thread->nesting.innermost = innermost_of(thread, kept) + 1;
		give_back(thread);
	}
}

ALWAYS_INLINE void enter(struct perfctr_site *site, const void *caller,
			 bool is_scope)
{
	const struct opening opening = { FRAME,
					 is_scope ? (uintptr_t)site : 0 };
	struct tracer_thread *thread = READ_ONCE(tracer_local.ready);
	struct kept kept;
	uint32_t code;

	if (unlikely(!thread))
		goto by_call;
	take_state();
	kept = keep(thread);
	code = READ_ONCE(site->number);
	innermost_of(thread, kept)[1] = (struct open_task){ opening, code };
	if (likely((int32_t)code < 0) && likely(burst_has_room(thread, kept))) {
		begin(thread, kept, code);
		return;
	}
	if (code && !must_call(thread)) {
		begin_long(TRACE_FORM_LONG, thread);
		return;
	}
	give_back(thread);
by_call:
	enter_by_call(site, caller ?: __builtin_return_address(0), opening);
}

void perfctr_region_enter(struct perfctr_site *site)
{
	enter(site, NULL, false);
}

void perfctr_region_enter_scope(struct perfctr_site *site)
{
	enter(site, NULL, true);
}

void perfctr_tracer_enter(struct perfctr_site *site, const void *caller)
{
	enter(site, caller, false);
}

/* An address says little of what a buffer holds now. */
ALWAYS_INLINE bool is_sought(const struct perfctr_site *known,
			     const struct perfctr_site *sought)
{
	return known->line == sought->line &&
	       !strcmp(known->name, sought->name) &&
	       !strcmp(known->domain, sought->domain) &&
	       (sought->file ? !strcmp(known->file, sought->file) :
			       !*known->file);
}

/* Returns 0 if the recording has stopped. */
ALWAYS_INLINE uint32_t look_up(struct tracer_thread *thread)
{
	const struct perfctr_site *sought = &thread->sought, **recent;
	uintptr_t key = (uintptr_t)sought->name;

	recent = &thread->recent_sites[(key ^ key >> 8 ^ sought->line) %
				       NR_RECENT_SITES];
	if (unlikely(!*recent || !sought->name || !sought->domain ||
		     !is_sought(*recent, sought))) {
		*recent = site_find(sought);
		if (!*recent)
			return 0;
	}
	return (*recent)->number;
}

/* A reader takes out all from the last reading to this one, however long it took. */
NOINLINE void begin_sought(struct tracer_thread *thread, uint32_t code)
{
	struct kept kept = keep(thread);

	innermost_of(thread, kept)[1].site = code;
	if (likely((int32_t)code < 0))
		begin(thread, kept, code);
	else if (code)
		begin_long(TRACE_FORM_LONG, thread);
	else
		give_back(thread);
}

NOINLINE void find_and_begin(struct tracer_thread *thread)
{
	begin_sought(thread, look_up(thread));
}

NOINLINE void look_up_long(struct tracer_thread *thread, enum trace_form form)
{
	tracer_put_reading(thread, TRACE_LOOKUP, form, 0);
	find_and_begin(thread);
}

NOINLINE void enter_named_by_call(const char *domain, const char *name,
				  const struct perfctr_site *place,
				  const void *caller, struct opening opening)
{
	perfctr_tracer_emit(&(struct emission){
		.type = TRACE_TASK_BEGIN,
		.site = &(struct perfctr_site){ .domain = domain,
						.name = name,
						.file = place ? place->file :
								NULL,
						.line = place ? place->line :
								0 },
		.caller = caller,
		.opening = opening });
}

/* @place, unless it is NULL, has the source line. */
ALWAYS_INLINE void enter_named(const char *domain, const char *name,
			       const struct perfctr_site *place, bool is_scope)
{
	const struct opening opening = { FRAME,
					 is_scope ? (uintptr_t)place : 0 };
	struct tracer_thread *thread = READ_ONCE(tracer_local.ready);
	struct kept kept;
	uint64_t word;
	bool has_room;

	/* A name whose domain is left out must leave no record. */
	if (unlikely(!thread || tracer.domains))
		goto by_call;
	take_state();
	kept = keep(thread);
	innermost_of(thread, kept)[1].opening = opening;
	thread->sought.domain = domain;
	thread->sought.name = name;
	thread->sought.file = place ? place->file : NULL;
	thread->sought.line = place ? place->line : 0;
	has_room = burst_has_room(thread, kept);
	if (unlikely(!has_room) && must_call(thread)) {
		give_back(thread);
		goto by_call;
	}
	if (unlikely(!has_room) ||
	    unlikely(!burst_lasts(&thread->burst, kept))) {
		look_up_long(thread, TRACE_FORM_LONG);
	} else if (unlikely(!take_packed(&thread->burst, kept,
					 (uint16_t)TRACE_TAG_LOOKUP, &word))) {
		look_up_long(thread, TRACE_FORM_RETAKEN);
	} else {
		put_packed(thread, kept, word);
		find_and_begin(thread);
	}
	return;

by_call:
	enter_named_by_call(domain, name, place, __builtin_return_address(0),
			    opening);
}

void perfctr_region_enter_named(const char *domain, const char *name)
{
	enter_named(domain, name, NULL, false);
}

__attribute__((nonnull(1))) void
perfctr_region_enter_as(const struct perfctr_site *site, const char *name,
			int is_scope)
{
	enter_named(site->domain, name, site, is_scope);
}

NOINLINE void renew_window(void)
{
	struct tracer_thread *thread = call_begin();

	call_reserve(thread, 0);
	call_end(thread);
}

NOINLINE void leave_by_call(const void *scope, uintptr_t frame)
{
	const struct opening opening = { frame, (uintptr_t)scope };

	if (tracer_local.ready || call_find_thread(true))
		perfctr_tracer_emit(&(struct emission){ .type = TRACE_TASK_END,
							.opening = opening });
}

NOINLINE void end_long(enum trace_form form, struct tracer_thread *thread)
{
	bool is_full;

	thread->nesting.innermost--;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	tracer_put_reading(thread, TRACE_END, form, 0);
	is_full = thread->cursor >= thread->limit;
	give_back(thread);
	if (unlikely(is_full))
		renew_window();
}

ALWAYS_INLINE void leave(const struct perfctr_site *scope, bool is_scope)
{
	struct tracer_thread *thread = READ_ONCE(tracer_local.ready);
	uint64_t word;
	struct open_task *task;
	struct kept kept;

	if (unlikely(!thread))
		goto by_call;
	take_state();
	kept = keep(thread);
	task = innermost_of(thread, kept);
	/* Coroutines that run the same function differ only in their frames. */
	if (is_scope ? unlikely(task->opening.scope != (uintptr_t)scope) ||
			       unlikely(task->opening.frame != FRAME) :
		       unlikely(!frames_are_near(task->opening.frame, FRAME)))
		goto no_match;
	if (unlikely(!burst_lasts(&thread->burst, kept))) {
		end_long(TRACE_FORM_LONG, thread);
	} else if (unlikely(!take_packed(&thread->burst, kept,
					 (uint16_t)TRACE_TAG_END, &word))) {
		end_long(TRACE_FORM_RETAKEN, thread);
	} else {
		thread->nesting.innermost = innermost_of(thread, kept) - 1;
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		put_packed(thread, kept, word);
		give_back(thread);
	}
	return;

no_match:
	give_back(thread);
by_call:
	leave_by_call(scope, FRAME);
}

void perfctr_region_leave(void)
{
	leave(NULL, false);
}

void perfctr_region_leave_scope(const struct perfctr_site *site)
{
	leave(site, true);
}
