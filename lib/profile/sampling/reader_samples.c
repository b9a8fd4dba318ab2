// SPDX-License-Identifier: LGPL-2.1-or-later
/* Decoding samples, whose fields depend on the sample type of their event. */
#include <errno.h>
#include <perfctr/set.h>
#include <sys/param.h>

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

/* Not in the headers of older kernels. */
#define BRANCH_HW_INDEX (1U << 17)
#define BRANCH_COUNTERS (1U << 19)

static void skip_branches(const struct perf_event_attr *attr,
			  struct cursor *body)
{
	size_t size = sizeof(struct perf_branch_entry);

	if (attr->branch_sample_type & BRANCH_COUNTERS)
		size += WORD;
	cursor_array(body, size);
	get_field(body, attr->branch_sample_type & BRANCH_HW_INDEX, 0);
}

static void decode_stacks(const struct perf_event_attr *attr,
			  struct cursor *body, struct sample_stacks *stacks)
{
	uint64_t type = attr->sample_type;
	struct cursor start;

	stacks->chain = stacks->raw = cursor_slice(body, 0);
	if (type & PERF_SAMPLE_CALLCHAIN)
		stacks->chain = cursor_array(body, WORD);
	start = *body;
	if (type & PERF_SAMPLE_RAW)
		stacks->raw = cursor_slice(
			body, sizeof(uint32_t) + cursor_get(&start, uint32_t));
	if (!(type & PERF_SAMPLE_REGS_USER))
		return;
	if (type & PERF_SAMPLE_BRANCH_STACK)
		skip_branches(attr, body);
	stacks->user.mask = attr->sample_regs_user;
	if (type & PERF_SAMPLE_STACK_USER)
		stacks->has_copy = cursor_user_stack(body, &stacks->user);
	else
		stacks->has_regs = cursor_user_regs(body, &stacks->user);
}

static void decode_sample(struct perfctr_sample *sample,
			  const struct perf_event_attr *attr,
			  struct cursor *body, struct sample_stacks *stacks)
{
	uint64_t type = attr->sample_type;

	get_field(body, type & PERF_SAMPLE_IDENTIFIER, 0);
	stacks->ip = get_field(body, type & PERF_SAMPLE_IP, 0);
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
	decode_stacks(attr, body, stacks);
}

int reader_load_sample(struct perfctr_recording *recording,
		       const struct perf_event_header *header,
		       struct cursor body)
{
	struct reader_event *event = event_of_sample(recording, body);
	struct perfctr_sample *sample = &recording->sample;
	struct sample_stacks stacks = {
		.in_kernel = (header->misc & PERF_RECORD_MISC_CPUMODE_MASK) ==
			     PERF_RECORD_MISC_KERNEL,
	};

	if (!event)
		return -EBADMSG;
	decode_sample(sample, &event->attr, &body, &stacks);
	sample->event = event - recording->events;
	sample->thread_name = history_thread_name(&recording->history,
						  sample->tid, sample->time);
	stacks.is_unwound = event->attr.sample_stack_user &&
			    !(event->attr.sample_type & PERF_SAMPLE_STACK_USER);
	return reader_load_frames(recording, &stacks);
}

int reader_count_sample(struct perfctr_recording *recording, struct cursor body)
{
	struct reader_event *event = event_of_sample(recording, body);
	struct perfctr_recording_info *info = &recording->info;
	const struct perfctr_sample *sample = &recording->sample;
	struct sample_stacks stacks = {};

	if (!event)
		return -EBADMSG;
	decode_sample(&recording->sample, &event->attr, &body, &stacks);
	if (body.overrun)
		return -EBADMSG;
	info->first_time = info->samples++ ?
				   MIN(info->first_time, sample->time) :
				   sample->time;
	info->last_time = MAX(info->last_time, sample->time);
	return 0;
}
