// SPDX-License-Identifier: LGPL-2.1-or-later
/* The reader of perf.data. Ours, and perf's streams with their compression and copies of stacks. */
#include <errno.h>
#include <perfctr/recording.h>
#include <perfctr/set.h>
#include <perfctr/symbols.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include "fuzz.h"
#include "lib/profile/sampling/accounts.h"
#include "lib/profile/sampling/reader.h"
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

static void put_record(FILE *out, uint32_t type, const void *fixed,
		       size_t fixed_size, const void *rest, size_t size)
{
	const struct perf_event_header header = {
		type, PERF_RECORD_MISC_USER, sizeof(header) + fixed_size + size
	};

	fwrite(&header, sizeof(header), 1, out);
	fwrite(fixed, fixed_size, 1, out);
	fwrite(rest, size, 1, out);
}

static void put_feature(FILE *out, uint64_t id, const void *data, size_t size)
{
	put_record(out, RECORD_FEATURE, &id, sizeof(id), data, size);
}

/* The vDSO has real unwinding tables, and the other mapping has kept names. */
static void put_samples(FILE *out)
{
	const struct record_mmap2 jit = { .map = { 10, 10, BASE, 4096, 0 } };
	const struct record_mmap2 vdso = { .map = { 10, 10, 2 * BASE, 8192,
						    0 } };
	const struct {
		uint64_t ip, ids, chain[3];
		struct perfctr_ring_entry entry;
		uint64_t nr_branches, branch[3], abi, regs[9], size, stack[4],
			used;
	} sample = { BASE + 8,
		     10ULL << 32 | 10,
		     { 2, PERF_CONTEXT_USER, 2 * BASE + 0x900 },
		     { .size = sizeof(sample.entry) - sizeof(uint32_t),
		       .magic = PERFCTR_RING_ENTRY_MAGIC,
		       .ip = 2 * BASE + 0x900 },
		     1,
		     {},
		     PERF_SAMPLE_REGS_ABI_64,
		     { [6] = 64, 64, BASE + 8 },
		     32,
		     { 80, 2 * BASE + 0x900, 0, BASE },
		     32 };

	put_record(out, PERF_RECORD_MMAP2, &jit, sizeof(jit), "//anon\0", 8);
	put_record(out, PERF_RECORD_MMAP2, &vdso, sizeof(vdso), "[vdso]\0", 8);
	put_record(out, PERF_RECORD_SAMPLE, &sample, sizeof(sample), "", 0);
}

static void put_compressed(FILE *out, uint32_t type)
{
	char *plain, packed[1024];
	uint64_t packed_size;
	size_t size;
	FILE *records = open_memstream(&plain, &size);

	put_samples(records);
	fclose(records);
	packed_size = ZSTD_compress(packed, sizeof(packed), plain, size, -100);
	assert(!ZSTD_isError(packed_size));
	put_record(out, type, &packed_size,
		   type == RECORD_COMPRESSED2 ? sizeof(packed_size) : 0, packed,
		   packed_size);
	free(plain);
}

static void seed_stream(uint64_t more_fields, uint32_t compression)
{
	static const char listings[] =
		"perfctr listings 1\n#/tmp/perf-10.map\n400000 10 made\n#[kernel.kallsyms]\nffff0 8 k\n";
	const struct perf_event_attr attr = {
		.size = sizeof(attr),
		.sample_regs_user = 0x1ff,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW |
			       PERF_SAMPLE_BRANCH_STACK | more_fields
	};
	const uint64_t start[] = { PERF_FILE_MAGIC, PERF_PIPE_HEADER_SIZE },
		       id = 1;
	char *stream;
	size_t size;
	FILE *out = open_memstream(&stream, &size);

	fwrite(start, sizeof(start), 1, out);
	put_record(out, RECORD_ATTR, &attr, sizeof(attr), &id, sizeof(id));
	put_feature(out, FEATURE_LISTINGS, listings, sizeof(listings) - 1);
	put_feature(out, FEATURE_ARCH,
		    compression ? "\10\0\0\0aarch64" : "\10\0\0\0x86_64\0", 12);
	put_samples(out);
	if (compression)
		put_compressed(out, compression);
	fclose(out);
	fuzz_seed(stream, size);
	free(stream);
}

void fuzz_seeds(void)
{
	assert(!unsetenv("DEBUGINFOD_URLS") && !unsetenv("HOME"));
	seed_stream(0, 0);
	seed_stream(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER, 0);
	seed_stream(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
		    RECORD_COMPRESSED);
	seed_stream(PERF_SAMPLE_REGS_USER, RECORD_COMPRESSED2);
	seed(1);
	seed(2);
}

static void check_kept_name(const struct perfctr_recording *recording,
			    const struct perfctr_place *place)
{
	struct perfctr_symbols *symbols;

	if (((const struct history_module *)place->module)->kind != MODULE_JIT)
		return;
	symbols = perfctr_recording_symbols(recording, place->module);
	assert(symbols);
	assert(strlen(perfctr_symbols_function(symbols, place->offset) ?: "") <
	       UINT32_MAX);
	perfctr_symbols_close(symbols);
}

static void check_sample(const struct perfctr_recording *recording,
			 const struct perfctr_sample *sample)
{
	assert(perfctr_recording_event(recording, sample->event)->name);
	assert(!sample->thread_name ||
	       strlen(sample->thread_name) < UINT16_MAX);
	assert(sample->nr_frames);
	check_kept_name(recording, *sample->frames);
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
	assert(strlen(perfctr_recording_origin(recording)->host) <
	       sizeof((struct origin){}.host));
	/* What opening promised is what reading gives. */
	assert(!ret && samples == perfctr_recording_info(recording)->samples);
	perfctr_recording_close(recording);
	return 0;
}
