// SPDX-License-Identifier: LGPL-2.1-or-later
/* Ending a recording: its accounts, its totals and its summary. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "bind.h"
#include "recorder.h"

#define TOTALS_START "# perfctr totals "

static bool is_totals(const char *path)
{
	return file_starts_with(path, TOTALS_START);
}

const struct output_kind totals_kind = {
	.name = "a file of totals",
	.matches = is_totals,
};

static int write_totals(struct perfctr_recorder *recorder)
{
	FILE *out = recorder->totals.stream;
	int error;

	fputs(TOTALS_START
	      "1: event, count (pauses included), status, lost samples\n",
	      out);
	for (unsigned int i = 0; i < recorder->state.nr_events; i++) {
		const struct perfctr_count *count = &recorder->state.counts[i];

		fprintf(out, "%s\t%llu\t%s\t%llu\n",
			recorder->writer.events[i].name, count->value,
			perfctr_status_name(count->status), count->missed);
	}
	error = output_close(&recorder->totals);
	if (error)
		return error_explain(-error, "%s", recorder->totals.message);
	return 0;
}

void perfctr_recorder_note_run(struct perfctr_recorder *recorder,
			       const struct rusage *usage, const char *left_out)
{
	recorder->noted = usage_from(usage);
	snprintf(recorder->left_out, sizeof(recorder->left_out), "%s",
		 left_out);
}

static uint64_t growth(uint64_t before, uint64_t after)
{
	return after > before ? after - before : 0;
}

static struct accounts_header
account_for_time(struct perfctr_recorder *recorder)
{
	const struct usage *first = &recorder->first_usage;
	const struct usage *last = &recorder->usage;
	uint64_t user = growth(first->children_user_ns, last->children_user_ns);
	uint64_t kernel =
		growth(first->children_kernel_ns, last->children_kernel_ns);
	struct accounts_header header = {
		.version = ACCOUNTS_VERSION,
		.header_size = sizeof(header),
		.event_size = sizeof(struct accounts_event),
		.nr_events = recorder->writer.nr_events,
	};

	if (!recorder->samples_a_command) {
		header.user_ns = growth(first->user_ns, last->user_ns);
		header.kernel_ns = growth(first->kernel_ns, last->kernel_ns);
	}
	if (recorder->samples_a_command ||
	    !(recorder->flags & PERFCTR_SAMPLING_NO_CHILDREN)) {
		header.user_ns += user;
		header.kernel_ns += kernel;
	} else {
		header.unfollowed_ns = user + kernel;
	}
	return header;
}

static void apply_noted_run(const struct perfctr_recorder *recorder,
			    struct accounts_header *header)
{
	uint64_t noted = recorder->noted.user_ns + recorder->noted.kernel_ns;
	uint64_t followed = growth(recorder->first.counts->time_enabled,
				   recorder->state.counts->time_enabled);

	if (!noted)
		return;
	header->user_ns = recorder->noted.user_ns;
	header->kernel_ns = recorder->noted.kernel_ns;
	if (!recorder->samples_a_command && *recorder->left_out)
		header->unfollowed_ns = growth(followed, noted);
}

static int write_accounts(struct perfctr_recorder *recorder,
			  struct perf_feature *feature)
{
	struct accounts_header header = account_for_time(recorder);
	FILE *out = open_memstream(&feature->data, &feature->size);

	if (!out)
		return -ENOMEM;
	apply_noted_run(recorder, &header);
	fwrite(&header, sizeof(header), 1, out);
	for (unsigned int i = 0; i < header.nr_events; i++) {
		const struct perfctr_count *first = &recorder->first.counts[i];
		const struct perfctr_count *last = &recorder->state.counts[i];
		struct accounts_event event = recorder->accounts[i];

		event.enabled_ns =
			growth(first->time_enabled, last->time_enabled);
		event.running_ns =
			growth(first->time_running, last->time_running);
		event.paused += recorder->paused_events[i];
		event.lost = last->missed;
		event.status = last->status;
		if (*recorder->left_out)
			event.status |= PERFCTR_STATUS_PARTIAL;
		fwrite(&event, sizeof(event), 1, out);
	}
	fwrite(recorder->left_out, 1, strlen(recorder->left_out) + 1, out);
	return fclose(out) ? -ENOMEM : 0;
}

/* The file is whole even if its programs could not be copied: see @bind_error. */
static int finish(struct perfctr_recorder *recorder, unsigned int flags,
		  int *bind_error)
{
	struct writer *writer = &recorder->writer;
	struct perf_feature accounts = {};
	int error = recorder_drain(recorder);

	if (error)
		return error;
	recorder_read_usage(recorder);
	if (write_accounts(recorder, &accounts)) {
		free(accounts.data);
		return error_explain(ENOMEM, "no memory to finish %s",
				     writer->output.name);
	}
	error = writer_finish(writer, accounts);
	if (error)
		return error;
	if (flags & PERFCTR_SAMPLING_BIND && writer->regular)
		*bind_error = recording_bind_fd(writer->fd, writer->output.name,
						&writer->spaces);
	error = writer_deliver(writer);
	if (error || !recorder->totals.stream)
		return error;
	return write_totals(recorder);
}

static void summarize(const struct perfctr_recorder *recorder,
		      struct perfctr_sampling_summary *out)
{
	const struct perfctr_set_state *state = &recorder->state;
	struct perfctr_sampling_summary summary = {
		.size = out->size,
		.samples = recorder->writer.samples,
		.records_lost = state->records_lost,
		.diverted = recorder->writer.output.diverted,
	};

	for (unsigned int i = 0; i < state->nr_events; i++) {
		summary.lost += state->counts[i].missed;
		summary.throttled += state->counts[i].throttled;
		summary.status |= state->counts[i].status;
	}
	strcpy(summary.file, recorder->writer.output.name);
	memcpy(out, &summary, MIN(out->size, sizeof(summary)));
}

void recorder_halt(struct perfctr_recorder *recorder)
{
	if (recorder->halted)
		return;
	recorder->halted = true;
	for (unsigned int i = 0; i < recorder->writer.nr_events; i++)
		recorder->paused_events[i] = growth(
			recorder->paused_events[i],
			__atomic_load_n(&recorder->ring->paused_events[i],
					__ATOMIC_RELAXED));
	__atomic_store_n(&recorder->ring->stopped, 1, __ATOMIC_RELAXED);
}

int perfctr_recorder_close(struct perfctr_recorder *recorder,
			   unsigned int flags,
			   struct perfctr_sampling_summary *summary)
{
	int error = 0, bind_error = 0;

	if (!recorder)
		return 0;
	recorder_halt(recorder);
	if (recorder->writer.output.published)
		error = finish(recorder, flags, &bind_error);
	if (summary)
		summarize(recorder, summary);
	recorder_free(recorder);
	return error ? -1 : !!bind_error;
}
