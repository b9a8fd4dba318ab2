// SPDX-License-Identifier: LGPL-2.1-or-later
/* Decoding the records that are no samples: mappings, names, forks and losses. */
#include "../symbols/object.h"
#include "reader.h"

/* Fields that follow the id, and the time, at the end of other records. */
#define AFTER_ID (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)
#define AFTER_TIME (PERF_SAMPLE_ID | AFTER_ID | PERF_SAMPLE_IDENTIFIER)

static uint64_t word_before_end(struct cursor body, size_t distance)
{
	cursor_skip(&body, body.end - body.next - distance - WORD);
	return body.overrun ? 0 : cursor_get(&body, uint64_t);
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
		recording->kernel_symbol = history_string(
			&recording->history, path + strlen(KERNEL_NAME));
		return recording->kernel_symbol ? 0 : -ENOMEM;
	}
	if (header->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		build_id_to_hex(build_id, record.build_id,
				record.build_id_size);
		record.inode = 0;
	}
	change.id = record.map.pid;
	change.kind = CHANGE_MAP;
	change.start = record.map.start;
	change.length = record.map.length;
	change.offset = record.map.offset;
	if (!*build_id && jit_is_anonymous(path))
		change.module = reader_jit_module(recording, change.id);
	if (change.module)
		change.offset = change.start;
	else
		change.module = history_module(&recording->history, path,
					       build_id, record.inode);
	if (!change.module)
		return -ENOMEM;
	if (change.id == KERNEL_PID)
		change.module->kind = MODULE_KERNEL;
	return history_add(&recording->history.processes, change);
}

static int note_name(struct history *history, bool exec, struct cursor *body,
		     struct change change)
{
	struct record_comm record = cursor_get(body, struct record_comm);

	change.id = record.pid;
	change.kind = CHANGE_EXEC;
	if (exec && history_add(&history->processes, change))
		return -ENOMEM;
	change.id = record.tid;
	change.kind = CHANGE_NAME;
	change.name = history_string(history, cursor_string(body));
	if (!change.name)
		return -ENOMEM;
	return history_add(&history->threads, change);
}

static int note_fork(struct history *history, struct cursor *body,
		     struct change change)
{
	struct record_fork record = cursor_get(body, struct record_fork);

	change.kind = CHANGE_FORK;
	change.id = record.pid;
	change.parent = record.parent_pid;
	if (record.pid != record.parent_pid &&
	    history_add(&history->processes, change))
		return -ENOMEM;
	change.id = record.tid;
	change.parent = record.parent_tid;
	return history_add(&history->threads, change);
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
	event->public.name =
		history_string(&recording->history, cursor_string(body));
	return event->public.name ? 0 : -ENOMEM;
}

int reader_note_record(struct perfctr_recording *recording,
		       const struct perf_event_header *header,
		       struct cursor body)
{
	struct reader_event *event;
	struct change change = {};
	int error = 0;

	if (header->type == PERF_RECORD_SAMPLE)
		return reader_count_sample(recording, body);
	event = event_of_record(recording, body);
	change.time = time_of_record(event, body);

	switch (header->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		error = note_mapping(recording, header, &body, change);
		break;
	case PERF_RECORD_COMM:
		error = note_name(&recording->history,
				  header->misc & PERF_RECORD_MISC_COMM_EXEC,
				  &body, change);
		break;
	case PERF_RECORD_FORK:
		error = note_fork(&recording->history, &body, change);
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
		error = note_event_name(recording, &body);
		break;
	case RECORD_COMPRESSED:
	case RECORD_COMPRESSED2:
		return -EBADMSG;
	case RECORD_AUXTRACE:
		return error_explain(
			ENOTSUP,
			"%s holds a hardware trace; read it with perf report",
			recording->path);
	}
	if (error)
		return reader_no_memory(recording);
	return body.overrun ? -EBADMSG : 0;
}
