// SPDX-License-Identifier: LGPL-2.1-or-later
/* Everything but a plain begin or end: first uses, markers, values, spans. */
#include <execinfo.h>

#include "tracer.h"

/* More than the tracer and an adapter put on the stack. */
#define OWN_FRAMES 12

static size_t capture_stack(const void *caller, uint32_t *sites)
{
	void *frames[OWN_FRAMES + TRACE_MAX_STACK];
	struct tracer_hold hold;
	uint64_t generation;
	size_t count = 0;
	int depth, i = 0;

	tracer_hold(&hold);
	depth = backtrace(frames, OWN_FRAMES + TRACE_MAX_STACK);
	generation = code_generation();
	while (i < depth && frames[i] != caller)
		i++;
	for (; i < depth && count < TRACE_MAX_STACK; i++) {
		/* The call is just before where it returns to. */
		struct perfctr_site *site =
			code_find("", (char *)frames[i] - 1, generation);

		if (site)
			sites[count++] = site_number(site->number);
	}
	tracer_release(&hold);
	return count * sizeof(*sites);
}

static struct perfctr_site *find_function(const char *domain,
					  const void *function)
{
	struct tracer_hold hold;
	struct perfctr_site *site;

	tracer_hold(&hold);
	site = code_find(domain ?: "", function, code_generation());
	tracer_release(&hold);
	return site;
}

static void write_event(struct tracer_thread *thread,
			const struct emission *emission, uint32_t site)
{
	unsigned int payload_type = emission->payload_type;
	size_t size = sizeof(emission->bits), words;
	const void *payload = &emission->bits;
	uint32_t stack[TRACE_MAX_STACK];
	struct trace_event *event;

	if (payload_type == TRACE_TEXT) {
		payload = emission->text ?: "";
		size = tracer_text_length(payload, emission->text_size);
	} else if (payload_type == TRACE_OTHER_ID) {
		payload = emission->other;
		size = sizeof(*emission->other);
	} else if (payload_type == TRACE_EMPTY) {
		size = 0;
		if (tracer.stacks && emission->caller) {
			payload_type = TRACE_STACK;
			payload = stack;
			size = capture_stack(emission->caller, stack);
		}
	}
	words = words_for(sizeof(*event) + size + (payload_type == TRACE_TEXT));
	event = (struct trace_event *)call_reserve(thread, words);
	if (!event)
		return;
	event->ns = emission->ns;
	event->track = emission->track ?
			       site_number(emission->track->site->number) :
			       0;
	event->payload_type = payload_type;
	if (emission->id)
		event->id = *emission->id;
	memcpy(event->payload, payload, size);
	thread->cursor = record_commit(thread->cursor, emission->type,
				       emission->detail, words, site);
}

/* Returns the site's number, or 0 if its domain is left out. */
static uint32_t resolve(struct perfctr_site *site, const void *function)
{
	struct perfctr_site *known =
		__atomic_load_n(&site->known, __ATOMIC_ACQUIRE);

	if (!known) {
		known = function ? find_function(site->domain, function) :
				   site_find(site);
		if (!known)
			return 0;
		__atomic_store_n(&site->known, known, __ATOMIC_RELEASE);
	}
	if (!site_is_wanted(known))
		return 0;
	if (site != known)
		__atomic_store_n(&site->number, known->number,
				 __ATOMIC_RELAXED);
	return site_number(known->number);
}

static uint32_t innermost(const struct nesting *nesting)
{
	return nesting->excess ? 0 : nesting->innermost->site;
}

static uintptr_t frame_of(const struct emission *emission)
{
	return emission->opening.frame ?: (uintptr_t)emission;
}

static void make_slow(struct open_task *task)
{
	task->opening.frame |= NOT_QUICK;
	task->opening.scope |= NOT_QUICK;
}

static void begin_task(struct tracer_thread *thread, struct nesting *nesting,
		       const struct emission *emission, uint32_t site)
{
	struct open_task *task;

	if (nesting_depth(nesting) == TRACE_MAX_DEPTH && !nesting->excess &&
	    !emission->track)
		jumps_drop_repeats(thread);
	if (nesting_depth(nesting) == TRACE_MAX_DEPTH) {
		make_slow(task_at(nesting, TRACE_MAX_DEPTH - 1));
		nesting->excess++;
		if (site)
			tracer_lose(TRACE_LOSS_DEPTH);
		return;
	}
	if (site)
		write_event(thread, emission, site);
	task = task_at(nesting, nesting_depth(nesting));
	task->opening =
		(struct opening){ frame_of(emission), emission->opening.scope };
	task->site = site;
	if (!site)
		make_slow(task);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	nesting->innermost++;
}

/* A reader counts only the tasks that are recorded. */
static uint64_t recorded_below(const struct nesting *nesting,
			       unsigned int depth)
{
	uint64_t count = 0;

	for (unsigned int i = 0; i < depth; i++)
		count += !!task_at(nesting, i)->site;
	return count;
}

void emit_ending(struct tracer_thread *thread, enum trace_ending ending,
		 unsigned int depth)
{
	write_event(thread,
		    &(struct emission){
			    .type = TRACE_TASK_END,
			    .detail = ending,
			    .payload_type = TRACE_UNSIGNED,
			    .bits = recorded_below(&thread->nesting, depth) },
		    0);
}

/* Another coroutine's tasks began inside it, and go on. */
static void end_crossed(struct tracer_thread *thread, unsigned int depth)
{
	struct nesting *nesting = &thread->nesting;
	size_t inner = nesting_depth(nesting) - depth - 1;

	if (task_at(nesting, depth)->site)
		emit_ending(thread, TRACE_CROSSED, depth);
	memmove(task_at(nesting, depth), task_at(nesting, depth + 1),
		inner * sizeof(struct open_task));
	nesting->innermost--;
}

static void end_task(struct tracer_thread *thread, struct nesting *nesting,
		     const struct emission *emission)
{
	bool is_recorded;
	int depth;

	if (nesting->excess) {
		nesting->excess--;
		return;
	}
	if (!nesting_depth(nesting))
		return;
	if (emission->opening.frame) {
		depth = jumps_match_end(thread, emission);
		if (depth < 0)
			return;
		if (emission->opening.scope)
			jumps_drop_inner(thread, depth);
		if (depth + 1U < nesting_depth(nesting)) {
			end_crossed(thread, depth);
			return;
		}
	}
	/* Room first, since a ring's new chunk must still carry the task. */
	is_recorded =
		innermost(nesting) &&
		call_reserve(thread, words_for(sizeof(struct trace_event)));
	nesting->innermost--;
	if (is_recorded)
		write_event(thread, emission, 0);
}

static bool is_about_current_task(const struct emission *emission)
{
	return !emission->id && (emission->type == TRACE_RELATION ||
				 (emission->type == TRACE_ARGUMENT &&
				  emission->detail == TRACE_SCOPE_TASK));
}

static void emit(struct tracer_thread *thread, const struct emission *emission)
{
	struct nesting *nesting = emission->track ? &emission->track->nesting :
						    &thread->nesting;
	unsigned int type = emission->type;
	uint32_t site = 0;

	if (type == TRACE_TASK_END) {
		end_task(thread, nesting, emission);
		return;
	}
	if (!tracer_is_muted(thread) || type == TRACE_SPAN_END)
		site = resolve(emission->site, emission->function);
	if (type == TRACE_TASK_BEGIN)
		begin_task(thread, nesting, emission, site);
	else if (site && (!is_about_current_task(emission) ||
			  innermost(nesting) || !nesting_depth(nesting)))
		write_event(thread, emission, site);

	/* A span may end on another thread, so the summary needs it in order. */
	if (!tracer.directory && thread->call_written &&
	    (type == TRACE_SPAN_BEGIN || type == TRACE_SPAN_END ||
	     emission->track) &&
	    !thread->failed)
		call_move(thread, 2 + thread->nr_events);
}

void perfctr_tracer_emit(const struct emission *emission)
{
	struct tracer_thread *thread = call_begin();

	if (!thread)
		return;
	if (thread->calibrating)
		call_reserve(thread, 0);
	else if (perfctr_regions_enabled())
		emit(thread, emission);
	call_end(thread);
}

#define EMIT_NAMED(in_domain, with_name, ...)                        \
	perfctr_tracer_emit(&(struct emission){                      \
		.site = &(struct perfctr_site){ .domain = in_domain, \
						.name = with_name }, \
		__VA_ARGS__ })

void perfctr_region_put_marker(const char *domain, const char *name)
{
	EMIT_NAMED(domain, name, .type = TRACE_MARKER,
		   .detail = TRACE_SCOPE_THREAD,
		   .caller = __builtin_return_address(0));
}

void perfctr_region_put_counter(const char *domain, const char *name,
				double value)
{
	EMIT_NAMED(domain, name, .type = TRACE_COUNTER,
		   .payload_type = TRACE_REAL, .real = value);
}

void perfctr_region_put_int(const char *domain, const char *key, int64_t value)
{
	EMIT_NAMED(domain, key, .type = TRACE_ARGUMENT,
		   .detail = TRACE_SCOPE_TASK, .payload_type = TRACE_SIGNED,
		   .bits = value);
}

void perfctr_region_put_real(const char *domain, const char *key, double value)
{
	EMIT_NAMED(domain, key, .type = TRACE_ARGUMENT,
		   .detail = TRACE_SCOPE_TASK, .payload_type = TRACE_REAL,
		   .real = value);
}

void perfctr_region_put_text(const char *domain, const char *key,
			     const char *value)
{
	EMIT_NAMED(domain, key, .type = TRACE_ARGUMENT,
		   .detail = TRACE_SCOPE_TASK, .payload_type = TRACE_TEXT,
		   .text = value, .text_size = SIZE_MAX);
}
