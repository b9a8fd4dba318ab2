// SPDX-License-Identifier: LGPL-2.1-or-later
/* The reader of perf.data. It opens none of the files that an input names. */
#include <errno.h>
#include <perfctr/recording.h>
#include <perfctr/set.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unistd.h>

#include "fuzz.h"
#include "lib/profile/sampling/accounts.h"
#include "lib/profile/sampling/writer.h"

#define BASE 0x400000
#define SAMPLE_TYPE                                                  \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
	 PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |   \
	 PERF_SAMPLE_CALLCHAIN)

static void add_sample(struct writer *writer, uint64_t event, uint32_t pid)
{
	const struct {
		struct ring_sample sample;
		uint64_t chain[4];
	} record = {
		{ { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sizeof(record) },
		  .id = event,
		  .ip = BASE + 8,
		  .pid = pid,
		  .tid = pid,
		  .time = 9,
		  .period = 1000 },
		{ 3, PERF_CONTEXT_USER, BASE + 8, BASE + 64 },
	};

	writer_copy(writer, &record.sample.header);
}

static void add_records(struct writer *writer)
{
	const struct ring_sample_id id = { 10, 10, 1, .id = 1 };
	const struct record_mmap kernel = { -1, 0, 1ULL << 63, 4096, 0 };
	const struct record_mmap2 mapping = { { 10, 10, BASE, 4096, 0 },
					      .build_id_size = 20 };
	const struct record_fork child = { 11, 10, 11, 10, 1 };
	const struct record_comm name = { 10, 10 };
	const uint64_t lost[] = { 1, 2 };

	writer_add(writer, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, &kernel,
		   sizeof(kernel), "[kernel.kallsyms]_stext", &id);
	writer_add(writer, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, &name,
		   sizeof(name), "seed", &id);
	writer_add(writer, PERF_RECORD_MMAP2, PERF_RECORD_MISC_MMAP_BUILD_ID,
		   &mapping, sizeof(mapping), "/seed", &id);
	writer_add(writer, PERF_RECORD_FORK, 0, &child, sizeof(child), NULL,
		   &id);
	writer_add(writer, PERF_RECORD_LOST, 0, lost, sizeof(lost), NULL, &id);
	add_sample(writer, 1, 10);
	add_sample(writer, writer->nr_events, 11);
}

static struct perf_feature accounts(unsigned int nr_events)
{
	const struct accounts_event event = { 9, 8, 2, 1, 2, 1, 0 };
	const struct accounts_header header = { ACCOUNTS_VERSION,
						sizeof(header),
						sizeof(event),
						nr_events,
						5,
						4,
						1 };
	struct perf_feature feature;
	FILE *out = open_memstream(&feature.data, &feature.size);

	fwrite(&header, sizeof(header), 1, out);
	while (nr_events--)
		fwrite(&event, sizeof(event), 1, out);
	fwrite("seed (12)", sizeof("seed (12)"), 1, out);
	fclose(out);
	return feature;
}

static void seed(unsigned int nr_events)
{
	struct writer *writer = calloc(1, sizeof(*writer));
	char name[64];

	assert(writer);
	writer->nr_events = nr_events;
	for (unsigned int i = 0; i < nr_events; i++) {
		writer->events[i].name = "cycles";
		writer->events[i].attr.sample_type = SAMPLE_TYPE;
		writer->events[i].attr.sample_id_all = 1;
	}
	/* Never published, so the file is a temporary one. */
	snprintf(name, sizeof(name), P_tmpdir "/perf_data.%d", getpid());
	assert(!writer_open(writer, name));
	add_records(writer);
	assert(!writer_flush(writer));
	fuzz_seed_file(writer->output.draft);
	assert(!writer_finish(writer, accounts(nr_events)));
	fuzz_seed_file(writer->output.draft);
	writer_close(writer);
	free(writer);
}

void fuzz_seeds(void)
{
	seed(1);
	seed(2);
}

static void check_sample(const struct perfctr_recording *recording,
			 const struct perfctr_sample *sample)
{
	assert(perfctr_recording_event(recording, sample->event)->name);
	assert(!sample->thread_name ||
	       strlen(sample->thread_name) < UINT16_MAX);
	assert(sample->nr_frames);
	for (unsigned int i = 0; i < sample->nr_frames; i++) {
		const struct perfctr_module *module = sample->frames[i]->module;

		assert(strlen(module->path) < UINT16_MAX);
		assert(strlen(module->build_id) < PERFCTR_BUILD_ID_SIZE);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *path = fuzz_file(data, size);
	struct perfctr_recording *recording = perfctr_recording_open(path);
	const struct perfctr_sample *sample;
	uint64_t samples = 0;
	int ret;

	if (!recording) {
		assert(errno == EBADMSG || errno == ENOTSUP || errno == E2BIG);
		assert(strstr(perfctr_error_message(), path));
		return 0;
	}
	for (; (ret = perfctr_recording_next(recording, &sample)) > 0;
	     samples++)
		check_sample(recording, sample);
	/* What opening promised is what reading gives. */
	assert(!ret && samples == perfctr_recording_info(recording)->samples);
	perfctr_recording_close(recording);
	return 0;
}
