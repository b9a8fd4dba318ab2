// SPDX-License-Identifier: LGPL-2.1-or-later
/* Moving records from the ring to the file, and ending the recording. */
#include <errno.h>
#include <perfctr/recording.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "recorder.h"

int perfctr_recorder_fd(const struct perfctr_recorder *recorder)
{
	return perfctr_set_fd(recorder->set);
}

static bool is_full(const struct perfctr_recorder *recorder)
{
	return recorder->writer.samples >= recorder->max_samples;
}

static void take_sample(struct perfctr_recorder *recorder,
			const struct ring_sample *sample)
{
	uint32_t cpus = recorder->cpus[sample->cpu / 32 % PERFCTR_CPU_WORDS];

	recorder->time = sample->time;
	if (cpus >> sample->cpu % 32 & 1 &&
	    sample->tid != recorder->ignored_tid)
		perfctr_writer_copy(&recorder->writer, &sample->header);
}

static void take_record(struct perfctr_recorder *recorder,
			const struct perf_event_header *record)
{
	if (record->type == PERF_RECORD_SAMPLE)
		take_sample(recorder, (const struct ring_sample *)record);
	else if (record->type == PERF_RECORD_MMAP2)
		perfctr_builds_identify(&recorder->writer.builds,
					perfctr_writer_copy(&recorder->writer,
							    record));
	else if (record->type != PERFCTR_RECORD_PADDING)
		perfctr_writer_copy(&recorder->writer, record);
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
		if (!is_full(recorder))
			take_record(recorder, record);
		next += record->size;
	}
	memset(start, 0, next - start);
	recorder->tail += next - start;
	__atomic_store_n(&recorder->ring->tail, recorder->tail,
			 __ATOMIC_RELEASE);
	return next == end;
}

/* perf expects a pair of records for each time. */
static void add_throttling(struct writer *writer, uint64_t times,
			   const struct ring_sample_id *id)
{
	const uint64_t record[] = { id->time, id->id, id->id };

	for (; times; times--) {
		perfctr_writer_add(writer, PERF_RECORD_THROTTLE, 0, record,
				   sizeof(record), NULL, id);
		perfctr_writer_add(writer, PERF_RECORD_UNTHROTTLE, 0, record,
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
		perfctr_writer_add(&recorder->writer, PERF_RECORD_LOST, 0,
				   records, sizeof(records), NULL, &id);
	for (unsigned int i = 0; i < state->nr_events; i++, id.id++) {
		const struct perfctr_count *now = &state->counts[i];
		uint64_t lost = now->missed - before->counts[i].missed;

		if (lost)
			perfctr_writer_add(&recorder->writer,
					   PERF_RECORD_LOST_SAMPLES, 0, &lost,
					   sizeof(lost), NULL, &id);
		add_throttling(&recorder->writer,
			       now->throttled - before->counts[i].throttled,
			       &id);
	}
}

static void pause_ring(struct perfctr_recorder *recorder)
{
	__atomic_store_n(&recorder->ring->paused, 1, __ATOMIC_RELAXED);
}

int perfctr_recorder_drain(struct perfctr_recorder *recorder)
{
	struct perfctr_set_state state;
	int ret;

	perfctr_builds_next_round(&recorder->writer.builds);
	if (take_run(recorder))
		take_run(recorder);
	if (!perfctr_set_state(recorder->set, 0, &state)) {
		add_losses(recorder, &state);
		recorder->state = state;
	}
	perfctr_writer_publish(&recorder->writer);
	ret = perfctr_writer_flush(&recorder->writer);
	if (ret || is_full(recorder))
		pause_ring(recorder);
	return ret;
}

static void summarize(const struct perfctr_recorder *recorder,
		      struct perfctr_sampling_summary *out)
{
	const struct perfctr_set_state *state = &recorder->state;
	struct perfctr_sampling_summary summary = {
		.size = out->size,
		.samples = recorder->writer.samples,
		.records_lost = state->records_lost,
	};

	for (unsigned int i = 0; i < state->nr_events; i++) {
		summary.lost += state->counts[i].missed;
		summary.throttled += state->counts[i].throttled;
		summary.status |= state->counts[i].status;
	}
	memcpy(out, &summary, MIN(out->size, sizeof(summary)));
}

static int print_totals(const struct perfctr_recorder *recorder,
			const char *path)
{
	FILE *out = fopen(path, "we");

	if (!out)
		return -1;
	fputs("# perfctr totals 1: event, count (pauses included), status, lost samples\n",
	      out);
	for (unsigned int i = 0; i < recorder->state.nr_events; i++) {
		const struct perfctr_count *count = &recorder->state.counts[i];

		fprintf(out, "%s\t%llu\t%s\t%llu\n",
			recorder->writer.events[i].name, count->value,
			perfctr_status_name(count->status), count->missed);
	}
	return fclose(out);
}

static int write_totals(const struct perfctr_recorder *recorder)
{
	char *path;
	int ret;

	if (asprintf(&path, "%s.txt", recorder->writer.path) < 0)
		return perfctr_error_set(ENOMEM, "no memory for the totals");
	ret = print_totals(recorder, path);
	if (ret)
		perfctr_error_set(errno, "cannot write %s: %m", path);
	free(path);
	return ret;
}

static int finish(struct perfctr_recorder *recorder, unsigned int flags)
{
	struct writer *writer = &recorder->writer;

	if (perfctr_recorder_drain(recorder) || perfctr_writer_finish(writer))
		return -1;
	if (!writer->regular)
		return 0;
	if (recorder->flags & PERFCTR_SAMPLING_TOTALS && write_totals(recorder))
		return -1;
	return flags & PERFCTR_SAMPLING_BIND &&
	       perfctr_recording_bind(writer->path);
}

int perfctr_recorder_close(struct perfctr_recorder *recorder,
			   unsigned int flags,
			   struct perfctr_sampling_summary *summary)
{
	int ret = 0;

	if (!recorder)
		return 0;
	pause_ring(recorder);
	if (recorder->writer.published)
		ret = finish(recorder, flags);
	if (summary)
		summarize(recorder, summary);
	perfctr_recorder_free(recorder);
	return ret;
}
