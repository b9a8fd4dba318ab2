// SPDX-License-Identifier: LGPL-2.1-or-later
/* Decoding samples, whose fields depend on the sample type of their event. */
#include <errno.h>
#include <perfctr/set.h>
#include <sys/param.h>

#include "../symbols/caller.h"
#include "reader.h"

/* Fields that lie between the start of a sample and its id. */
#define BEFORE_SAMPLE_ID \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)

/* The id is in the same position for all the events of a file. */
static struct reader_event *event_of_sample(struct perfctr_recording *recording,
					    struct cursor body)
{
	uint64_t type = recording->events->attr.sample_type;

	if (recording->info.nr_events == 1)
		return recording->events;
	if (!(type & PERF_SAMPLE_IDENTIFIER))
		cursor_skip(&body, size_of_fields(type & BEFORE_SAMPLE_ID));
	return pair_table_get(&recording->event_ids,
			      cursor_get(&body, uint64_t), 0);
}

static uint64_t get_field(struct cursor *body, bool present, uint64_t otherwise)
{
	return present ? cursor_get(body, uint64_t) : otherwise;
}

/* Returns the instruction pointer, and sets @chain to the call chain. */
static uint64_t decode_sample(struct perfctr_sample *sample,
			      const struct perf_event_attr *attr,
			      struct cursor *body, struct cursor *chain)
{
	uint64_t type = attr->sample_type;
	uint64_t ip, depth;

	get_field(body, type & PERF_SAMPLE_IDENTIFIER, 0);
	ip = get_field(body, type & PERF_SAMPLE_IP, 0);
	sample->pid = sample->tid = sample->cpu = -1;
	if (type & PERF_SAMPLE_TID) {
		sample->pid = cursor_get(body, uint32_t);
		sample->tid = cursor_get(body, uint32_t);
	}
	sample->time = get_field(body, type & PERF_SAMPLE_TIME, UINT64_MAX);
	get_field(body, type & PERF_SAMPLE_ADDR, 0);
	get_field(body, type & PERF_SAMPLE_ID, 0);
	get_field(body, type & PERF_SAMPLE_STREAM_ID, 0);
	if (type & PERF_SAMPLE_CPU) {
		sample->cpu = cursor_get(body, uint32_t);
		cursor_skip(body, sizeof(uint32_t));
	}
	sample->period = get_field(body, type & PERF_SAMPLE_PERIOD,
				   attr->freq ? 1 : attr->sample_period);
	depth = get_field(body, type & PERF_SAMPLE_CALLCHAIN, 0);
	*chain = cursor_slice(body,
			      depth > UINT16_MAX ? UINT16_MAX : depth * WORD);
	return ip;
}

static int add_frame(struct perfctr_recording *recording,
		     const struct change *process, bool in_kernel,
		     uint64_t address)
{
	struct history *history = &recording->history;
	struct perfctr_place *place;

	if (in_kernel)
		place = history_place(history, history->kernel, address);
	else if (!address && !recording->sample.nr_frames)
		place = history_place(history, history->no_user_code, 0);
	else
		place = history_resolve(history, process, address);
	recording->frames[recording->sample.nr_frames++] = place;
	return place ? 0 : reader_no_memory(recording);
}

static int add_chain(struct perfctr_recording *recording,
		     const struct change *process, bool in_kernel, uint64_t ip,
		     struct cursor chain)
{
	bool is_return_address = false;

	while (chain.next != chain.end) {
		uint64_t address = cursor_get(&chain, uint64_t);

		if (address >= PERF_CONTEXT_MAX) {
			in_kernel = address == PERF_CONTEXT_KERNEL;
			is_return_address = false;
			continue;
		}
		/* A chain starts with the instruction itself. */
		if ((is_return_address || address != ip) &&
		    add_frame(recording, process, in_kernel,
			      address - is_return_address))
			return -ENOMEM;
		is_return_address = true;
	}
	return 0;
}

static const struct caller_rule *rule_at(struct perfctr_recording *recording,
					 const struct perfctr_place *place,
					 bool is_after_call)
{
	const struct perfctr_module *module = place->module;
	struct caller_rule *rule = pair_table_get(
		&recording->caller_rules, (uintptr_t)place, is_after_call);

	if (rule)
		return rule;
	rule = pair_table_add(&recording->caller_rules, (uintptr_t)place,
			      is_after_call, sizeof(*rule));
	if (!rule)
		return NULL;
	/* The call may be a function's last act. */
	if (!reader_check_module(recording, (const void *)module))
		*rule = perfctr_caller_rule(module->path, module->build_id,
					    place->offset - is_after_call);
	return rule;
}

/* A walk out of the functions that wrap a system call. */
struct unwinding {
	struct perfctr_ring_entry entry;
	bool has_chain;
	bool is_innermost;
	/* Whether the frame pointer is still that of the function reached. */
	bool knows_frame;
	/* The first word of entry.stack that the inner functions do not use. */
	uint64_t word;
};

static uint64_t take_word(struct unwinding *walk, uint64_t skipped)
{
	if (skipped >= PERFCTR_RING_ENTRY_WORDS - walk->word)
		return 0;
	walk->word += skipped;
	return walk->entry.stack[walk->word++];
}

/* Returns 0 if it is not known, or is in the chain already. */
static uint64_t next_caller(struct unwinding *walk,
			    const struct caller_rule *rule)
{
	/* Only arm64 has a link register, and its words are from frame records. */
	bool has_records = walk->entry.link;

	switch (rule->where) {
	case CALLER_IN_LINK:
		return walk->is_innermost ? walk->entry.link : 0;
	case CALLER_IN_FRAME:
		if (walk->has_chain)
			return 0;
		if (!walk->knows_frame)
			return has_records ? take_word(walk, 0) : 0;
		walk->knows_frame = false;
		if (!has_records)
			walk->word = PERFCTR_RING_ENTRY_WORDS;
		return walk->entry.framed;
	case CALLER_ON_STACK:
		walk->knows_frame &= !rule->saves_frame;
		return take_word(walk, rule->word);
	default:
		return 0;
	}
}

static int insert_frame(struct perfctr_recording *recording,
			const struct change *process, unsigned int at,
			uint64_t address)
{
	struct perfctr_place **frames = recording->frames, *place;
	unsigned int count = recording->sample.nr_frames;

	if (add_frame(recording, process, false, address))
		return -ENOMEM;
	place = frames[count];
	memmove(&frames[at + 1], &frames[at], (count - at) * sizeof(place));
	frames[at] = place;
	return 0;
}

/* Adds the code that entered the kernel, and who made it call the system. */
static int add_entry(struct perfctr_recording *recording,
		     const struct change *process, bool in_kernel,
		     bool has_chain, struct cursor raw)
{
	struct unwinding walk = { .has_chain = has_chain,
				  .is_innermost = true,
				  .knows_frame = true };
	struct perfctr_place **frames = recording->frames;
	size_t size = raw.end - raw.next;
	const struct caller_rule *rule;
	unsigned int at = in_kernel;
	uint64_t caller;

	memcpy(&walk.entry, raw.next, MIN(size, sizeof(walk.entry)));
	if (walk.entry.magic != PERFCTR_RING_ENTRY_MAGIC || !walk.entry.ip)
		return 0;
	if (recording->sample.nr_frames <= at &&
	    add_frame(recording, process, false, walk.entry.ip))
		return -ENOMEM;
	if (size < offsetof(struct perfctr_ring_entry, stack))
		return 0;
	/* From version 2.41, glibc wraps a call in up to four functions. */
	do {
		rule = rule_at(recording, frames[at], walk.is_innermost);
		if (!rule)
			return reader_no_memory(recording);
		caller = next_caller(&walk, rule);
		if (caller &&
		    insert_frame(recording, process, ++at, caller - 1))
			return -ENOMEM;
		walk.is_innermost = false;
	} while (caller && frames[at]->module == frames[at - 1]->module);
	return 0;
}

int reader_load_sample(struct perfctr_recording *recording,
		       const struct perf_event_header *header,
		       struct cursor body)
{
	struct reader_event *event = event_of_sample(recording, body);
	struct perfctr_sample *sample = &recording->sample;
	bool in_kernel = (header->misc & PERF_RECORD_MISC_CPUMODE_MASK) ==
			 PERF_RECORD_MISC_KERNEL;
	const struct change *process;
	struct cursor chain, rest;
	uint64_t ip;

	if (!event)
		return -EBADMSG;
	ip = decode_sample(sample, &event->attr, &body, &chain);
	sample->event = event - recording->events;
	sample->thread_name = history_thread_name(&recording->history,
						  sample->tid, sample->time);
	process = history_at(&recording->history.processes, sample->pid,
			     sample->time);
	sample->frames = recording->frames;
	sample->nr_frames = 0;
	if (add_frame(recording, process, in_kernel, ip) ||
	    add_chain(recording, process, in_kernel, ip, chain))
		return -ENOMEM;
	if (!(event->attr.sample_type & PERF_SAMPLE_RAW))
		return 0;
	rest = body;
	return add_entry(
		recording, process, in_kernel, chain.next != chain.end,
		cursor_slice(&body,
			     sizeof(uint32_t) + cursor_get(&rest, uint32_t)));
}

int reader_count_sample(struct perfctr_recording *recording, struct cursor body)
{
	struct reader_event *event = event_of_sample(recording, body);
	struct cursor chain;

	if (!event)
		return -EBADMSG;
	decode_sample(&recording->sample, &event->attr, &body, &chain);
	recording->info.samples += !body.overrun;
	return body.overrun ? -EBADMSG : 0;
}
