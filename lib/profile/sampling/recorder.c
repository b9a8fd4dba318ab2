// SPDX-License-Identifier: LGPL-2.1-or-later
/* Moving records from the ring to the file. */
#include <string.h>

#include "recorder.h"

#define RELEASE_STEP (32 << 10)

int perfctr_recorder_fd(const struct perfctr_recorder *recorder)
{
	return perfctr_set_fd(recorder->set);
}

static bool is_full(const struct perfctr_recorder *recorder)
{
	return recorder->writer.samples >= recorder->max_samples;
}

static bool is_own_thread(const struct perfctr_recorder *recorder, uint32_t tid)
{
	for (int i = 0; i < NR_OWN_THREADS; i++)
		if (tid == recorder->own_threads[i])
			return true;
	return false;
}

static void take_sample(struct perfctr_recorder *recorder,
			const struct ring_sample *sample)
{
	uint32_t cpus = recorder->cpus[sample->cpu / 32 % PERFCTR_CPU_WORDS];
	struct accounts_event *account =
		&recorder->accounts[(sample->id - 1) % PERFCTR_SET_MAX_EVENTS];
	const struct space *space;

	recorder->time = sample->time;
	if (recorder->has_own_threads && is_own_thread(recorder, sample->tid))
		return;
	if (is_full(recorder) || !(cpus >> sample->cpu % 32 & 1)) {
		account->paused += sample->period;
		return;
	}
	account->sampled += sample->period;
	account->samples++;
	space = spaces_sampled(&recorder->writer.spaces, sample->pid);
	if (recorder->stack_kb)
		recorder_write_unwound(recorder, sample, space);
	else
		writer_copy(&recorder->writer, &sample->header);
}

static void take_record(struct perfctr_recorder *recorder,
			const struct perf_event_header *record)
{
	struct writer *writer = &recorder->writer;

	if (record->type == PERF_RECORD_SAMPLE)
		take_sample(recorder, (const struct ring_sample *)record);
	else if (is_full(recorder) || record->type == PERFCTR_RECORD_PADDING)
		return;
	else
		spaces_note(&writer->spaces, writer_copy(writer, record));
}

static char *release(struct perfctr_recorder *recorder, char *start, char *end)
{
	memset(start, 0, end - start);
	recorder->tail += end - start;
	__atomic_store_n(&recorder->ring->tail, recorder->tail,
			 __ATOMIC_RELEASE);
	return end;
}

/* Takes the records up to the end of the ring. Returns true if it got there. */
static bool take_run(struct perfctr_recorder *recorder)
{
	char *start = recorder->data + recorder->tail % recorder->data_size;
	char *end = recorder->data + recorder->data_size, *next = start;

	while (next < end) {
		const struct perf_event_header *record = (void *)next;

		if (!__atomic_load_n((uint64_t *)next, __ATOMIC_ACQUIRE) ||
		    !record->size || record->size > end - next)
			break;
		take_record(recorder, record);
		next += record->size;
		/* Unwinding takes a while, and the kernel needs the room. */
		if (next - start >= RELEASE_STEP)
			start = release(recorder, start, next);
	}
	return release(recorder, start, next) == end;
}

/* perf expects a pair of records for each time. */
static void add_throttling(struct writer *writer, uint64_t times,
			   const struct ring_sample_id *id)
{
	const uint64_t record[] = { id->time, id->id, id->id };

	for (; times; times--) {
		writer_add(writer, PERF_RECORD_THROTTLE, 0, record,
			   sizeof(record), NULL, id);
		writer_add(writer, PERF_RECORD_UNTHROTTLE, 0, record,
			   sizeof(record), NULL, id);
	}
}

static void add_losses(struct perfctr_recorder *recorder,
		       const struct perfctr_set_state *state)
{
	const struct perfctr_set_state *before = &recorder->state;
	struct ring_sample_id id = { -1, -1, recorder->time, 0, 0, 1 };
	uint64_t records[] = { id.id,
			       state->records_lost - before->records_lost };

	if (records[1])
		writer_add(&recorder->writer, PERF_RECORD_LOST, 0, records,
			   sizeof(records), NULL, &id);
	for (unsigned int i = 0; i < state->nr_events; i++, id.id++) {
		const struct perfctr_count *now = &state->counts[i];
		uint64_t lost = now->missed - before->counts[i].missed;

		if (lost)
			writer_add(&recorder->writer, PERF_RECORD_LOST_SAMPLES,
				   0, &lost, sizeof(lost), NULL, &id);
		add_throttling(&recorder->writer,
			       now->throttled - before->counts[i].throttled,
			       &id);
	}
}

void recorder_read_usage(struct perfctr_recorder *recorder)
{
	if (recorder->flags & PERFCTR_SAMPLING_WHOLE_CPUS)
		usage_of_cpus(&recorder->usage, recorder->cpus);
	else
		usage_of_process(&recorder->usage, recorder->pid);
}

int recorder_drain(struct perfctr_recorder *recorder)
{
	struct perfctr_set_state state;
	int ret;

	builds_next_round(&recorder->writer.spaces.builds);
	if (take_run(recorder))
		take_run(recorder);
	spaces_sweep(&recorder->writer.spaces);
	if (!perfctr_set_state(recorder->set, 0, &state)) {
		add_losses(recorder, &state);
		recorder->state = state;
	}
	/* Another process may be gone by the time that we close. */
	if (recorder->pid)
		recorder_read_usage(recorder);
	ret = writer_publish(&recorder->writer);
	if (!ret)
		ret = writer_flush(&recorder->writer);
	if (ret || is_full(recorder))
		__atomic_store_n(&recorder->ring->stopped, 1, __ATOMIC_RELAXED);
	return ret;
}

int perfctr_recorder_drain(struct perfctr_recorder *recorder)
{
	return recorder_drain(recorder) ? -1 : 0;
}
