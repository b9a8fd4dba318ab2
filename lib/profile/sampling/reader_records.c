// SPDX-License-Identifier: LGPL-2.1-or-later
/* Decoding records, whose fields depend on the sample type of their event. */
#include <errno.h>
#include <linux/perfctr_ring.h>
#include <perfctr/set.h>
#include <sys/param.h>

#include "../symbols/caller.h"
#include "../symbols/object.h"
#include "reader.h"

#define WORD sizeof(uint64_t)

/* Fields that lie between the start of a sample and its id. */
#define BEFORE_SAMPLE_ID \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
/* Fields that follow the id, and the time, at the end of other records. */
#define AFTER_ID (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)
#define AFTER_TIME (PERF_SAMPLE_ID | AFTER_ID | PERF_SAMPLE_IDENTIFIER)

static size_t size_of_fields(uint64_t fields)
{
	size_t size = 0;

	for (; fields; fields &= fields - 1)
		size += WORD;
	return size;
}

static uint64_t word_before_end(struct cursor body, size_t distance)
{
	cursor_skip(&body, body.end - body.next - distance - WORD);
	return body.overrun ? 0 : cursor_get(&body, uint64_t);
}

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

static struct reader_event *event_of_record(struct perfctr_recording *recording,
					    struct cursor body)
{
	uint64_t type = recording->events->attr.sample_type;
	uint64_t id =
		word_before_end(body, type & PERF_SAMPLE_IDENTIFIER ?
					      0 :
					      size_of_fields(type & AFTER_ID));

	return pair_table_get(&recording->event_ids, id, 0) ?:
							      recording->events;
}

static uint64_t time_of_record(const struct reader_event *event,
			       struct cursor body)
{
	uint64_t type = event->attr.sample_type;

	if (!event->attr.sample_id_all || !(type & PERF_SAMPLE_TIME))
		return 0;
	return word_before_end(body, size_of_fields(type & AFTER_TIME));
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
	*chain = cursor_part(body,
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
		place = perfctr_history_place(history, history->kernel,
					      address);
	else if (!address && !recording->sample.nr_frames)
		place = perfctr_history_place(history, history->unasked, 0);
	else
		place = perfctr_history_resolve(history, process, address);
	recording->frames[recording->sample.nr_frames++] = place;
	return place ? 0 : perfctr_reader_no_memory(recording);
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
			return -1;
		is_return_address = true;
	}
	return 0;
}

static const struct caller_rule *rule_at(struct perfctr_recording *recording,
					 const struct perfctr_place *place)
{
	const struct perfctr_module *module = place->module;
	struct caller_rule *rule =
		pair_table_get(&recording->caller_rules, (uintptr_t)place, 0);

	if (rule)
		return rule;
	rule = calloc(1, sizeof(*rule));
	if (!pair_table_put(&recording->caller_rules, (uintptr_t)place, 0,
			    rule)) {
		free(rule);
		return NULL;
	}
	/* The place is just after the call, which may be a function's last act. */
	if (!perfctr_reader_check_module(recording, (const void *)module))
		*rule = perfctr_caller_rule(module->path, module->build_id,
					    place->offset - 1);
	return rule;
}

/* Returns 0 if it is not known, or is in the chain already. */
static uint64_t caller_of(const struct perfctr_ring_entry *entry,
			  const struct caller_rule *rule, bool has_chain)
{
	switch (rule->where) {
	case CALLER_IN_LINK:
		return entry->link;
	case CALLER_IN_FRAME:
		return has_chain ? 0 : entry->framed;
	case CALLER_ON_STACK:
		return rule->word < PERFCTR_RING_ENTRY_WORDS ?
			       entry->stack[rule->word] :
			       0;
	default:
		return 0;
	}
}

/* Adds the code that entered the kernel, and who made it call the system. */
static int add_entry(struct perfctr_recording *recording,
		     const struct change *process, bool in_kernel,
		     bool has_chain, struct cursor raw)
{
	struct perfctr_place **frames = recording->frames, *place;
	unsigned int *count = &recording->sample.nr_frames, at = 1 + in_kernel;
	size_t size = raw.end - raw.next;
	struct perfctr_ring_entry entry = {};
	const struct caller_rule *rule;
	uint64_t caller;

	memcpy(&entry, raw.next, MIN(size, sizeof(entry)));
	if (entry.magic != PERFCTR_RING_ENTRY_MAGIC || !entry.ip)
		return 0;
	if (*count < at && add_frame(recording, process, false, entry.ip))
		return -1;
	if (size < offsetof(struct perfctr_ring_entry, stack))
		return 0;
	rule = rule_at(recording, frames[at - 1]);
	if (!rule)
		return perfctr_reader_no_memory(recording);
	caller = caller_of(&entry, rule, has_chain);
	if (!caller)
		return 0;
	if (add_frame(recording, process, false, caller - 1))
		return -1;
	place = frames[*count - 1];
	memmove(&frames[at + 1], &frames[at],
		(*count - 1 - at) * sizeof(place));
	frames[at] = place;
	return 0;
}

int perfctr_reader_load_sample(struct perfctr_recording *recording,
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
		return 1;
	ip = decode_sample(sample, &event->attr, &body, &chain);
	sample->event = event - recording->events;
	sample->thread_name = perfctr_history_thread_name(
		&recording->history, sample->tid, sample->time);
	process = perfctr_history_at(&recording->history.processes, sample->pid,
				     sample->time);
	sample->frames = recording->frames;
	sample->nr_frames = 0;
	if (add_frame(recording, process, in_kernel, ip) ||
	    add_chain(recording, process, in_kernel, ip, chain))
		return -1;
	if (!(event->attr.sample_type & PERF_SAMPLE_RAW))
		return 0;
	rest = body;
	return add_entry(
		recording, process, in_kernel, chain.next != chain.end,
		cursor_part(&body,
			    sizeof(uint32_t) + cursor_get(&rest, uint32_t)));
}

static int check_sample(struct perfctr_recording *recording, struct cursor body)
{
	struct reader_event *event = event_of_sample(recording, body);
	struct cursor chain;

	if (!event)
		return 1;
	decode_sample(&recording->sample, &event->attr, &body, &chain);
	recording->info.samples += !body.overrun;
	return body.overrun;
}

static int note_mapping(struct perfctr_recording *recording,
			const struct perf_event_header *header,
			struct cursor *body, struct change change)
{
	char build_id[PERFCTR_BUILD_ID_SIZE] = "";
	struct record_mmap2 record = {};
	const char *path;

	cursor_take(body, &record,
		    header->type == PERF_RECORD_MMAP2 ? sizeof(record) :
							sizeof(record.map));
	path = cursor_string(body);
	if (!strncmp(path, KERNEL_NAME, strlen(KERNEL_NAME))) {
		recording->kernel_address = record.map.offset;
		recording->kernel_symbol = perfctr_history_string(
			&recording->history, path + strlen(KERNEL_NAME));
		return !recording->kernel_symbol;
	}
	if (header->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		perfctr_build_id_to_hex(build_id, record.build_id,
					record.build_id_size);
		record.inode = 0;
	}
	change.id = record.map.pid;
	change.kind = CHANGE_MAP;
	change.start = record.map.start;
	change.length = record.map.length;
	change.offset = record.map.offset;
	change.module = perfctr_history_module(&recording->history, path,
					       build_id, record.inode);
	return !change.module ||
	       perfctr_history_add(&recording->history.processes, change);
}

static int note_name(struct history *history, bool exec, struct cursor *body,
		     struct change change)
{
	struct record_comm record = cursor_get(body, struct record_comm);

	change.id = record.pid;
	change.kind = CHANGE_EXEC;
	if (exec && perfctr_history_add(&history->processes, change))
		return -1;
	change.id = record.tid;
	change.kind = CHANGE_NAME;
	change.name = perfctr_history_string(history, cursor_string(body));
	return !change.name || perfctr_history_add(&history->threads, change);
}

static int note_fork(struct history *history, struct cursor *body,
		     struct change change)
{
	struct record_fork record = cursor_get(body, struct record_fork);

	change.kind = CHANGE_FORK;
	change.id = record.pid;
	change.parent = record.parent_pid;
	if (record.pid != record.parent_pid &&
	    perfctr_history_add(&history->processes, change))
		return -1;
	change.id = record.tid;
	change.parent = record.parent_tid;
	return perfctr_history_add(&history->threads, change);
}

static int note_event_name(struct perfctr_recording *recording,
			   struct cursor *body)
{
	struct record_event_update record =
		cursor_get(body, struct record_event_update);
	struct reader_event *event =
		pair_table_get(&recording->event_ids, record.id, 0);

	if (!event || record.kind != EVENT_UPDATE_NAME)
		return 0;
	event->public.name = perfctr_history_string(&recording->history,
						    cursor_string(body));
	return !event->public.name;
}

int perfctr_reader_note_record(struct perfctr_recording *recording,
			       const struct perf_event_header *header,
			       struct cursor body)
{
	struct reader_event *event;
	struct change change = {};
	int failed = 0;

	if (header->type == PERF_RECORD_SAMPLE)
		return check_sample(recording, body);
	event = event_of_record(recording, body);
	change.time = time_of_record(event, body);

	switch (header->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		failed = note_mapping(recording, header, &body, change);
		break;
	case PERF_RECORD_COMM:
		failed = note_name(&recording->history,
				   header->misc & PERF_RECORD_MISC_COMM_EXEC,
				   &body, change);
		break;
	case PERF_RECORD_FORK:
		failed = note_fork(&recording->history, &body, change);
		break;
	case PERF_RECORD_LOST:
		cursor_skip(&body, WORD);
		recording->info.records_lost += cursor_get(&body, uint64_t);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		event->public.lost += cursor_get(&body, uint64_t);
		break;
	case PERF_RECORD_THROTTLE:
		event->public.throttled++;
		break;
	case RECORD_EVENT_UPDATE:
		failed = note_event_name(recording, &body);
		break;
	case RECORD_AUXTRACE:
	case RECORD_COMPRESSED:
	case RECORD_COMPRESSED2:
		return perfctr_error_set(
			ENOTSUP,
			"%s is compressed or holds a hardware trace; read it with perf report",
			recording->path);
	}
	return failed ? perfctr_reader_no_memory(recording) : body.overrun;
}
