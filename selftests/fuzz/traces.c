// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A trace of one process. The input is its files, with SEPARATOR between them;
 * a thread with two segments, one with one, the run and the switches. Checksums are put
 * right, or they would hide nearly every change from the decoder.
 */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz.h"
#include "lib/trace/switch_format.h"
#include "lib/trace/trace.h"

#define SEPARATOR "--next--"
#define FIXTURE SOURCE_TOP "/selftests/regions/data/{version-?,switches}"

static const char *const files[] = {
	"process",    "thread-0.0", "thread-1.0",
	"thread-1.1", "../run",	    ("../" TRACE_SWITCHES_FILE)
};
#define RUN (NR_FILES - 2)
#define NR_FILES (sizeof(files) / sizeof(*files))

static const char *path_of(const char *parent, const char *name)
{
	static char path[4096];

	snprintf(path, sizeof(path), "%s/%s", parent, name);
	return path;
}

static void seed_with(const char *process)
{
	static char seed[NR_FILES * 8192];
	char *end = seed;

	for (size_t i = 0; i < NR_FILES; i++) {
		FILE *file = fopen(path_of(process, files[i]), "r");

		/* Version 2 has only the first. */
		if (!file && i < RUN)
			file = fopen(path_of(process, files[1]), "r");
		file = file ?: fopen("/dev/null", "r");
		assert(file);
		end = stpcpy(end + fread(end, 1, 8000, file), SEPARATOR);
		fclose(file);
	}
	fuzz_seed(seed, end - seed);
}

void fuzz_seeds(void)
{
	glob_t processes;

	assert(!glob(FIXTURE "/*.*", GLOB_BRACE, NULL, &processes));
	for (size_t i = 0; i < processes.gl_pathc; i++)
		seed_with(processes.gl_pathv[i]);
	globfree(&processes);
}

static void unseal_chunks(char *file, size_t size)
{
	struct trace_chunk *chunk;

	if (size < sizeof(struct trace_preamble) ||
	    ((struct trace_preamble *)file)->version != TRACE_VERSION)
		return;
	for_each_chunk(chunk, offset, file, size) {
		chunk->sealed = 0;
		if (chunk->size % TRACE_CHUNK_ALIGNMENT)
			return;
	}
}

static void seal_switches(char *file, size_t size)
{
	struct trace_switches_header *header = (void *)file;
	struct trace_switch_block *block;
	size_t offset = sizeof(*header);

	if (size < offset)
		return;
	header->checksum =
		trace_checksum(0, header, offsetof(typeof(*header), checksum));
	while (size - offset >= sizeof(*block)) {
		block = (void *)(file + offset);
		offset += sizeof(*block);
		if (block->nr_words > (size - offset) / sizeof(uint64_t))
			return;
		block->checksum = trace_switch_checksum(block);
		offset += block->nr_words * sizeof(uint64_t);
	}
}

static void write_files(const uint8_t *data, size_t size)
{
	const uint8_t *end = data + size;

	mkdir(path_of(fuzz_directory(), "1.0"), 0700);
	for (size_t i = 0; i < NR_FILES; i++) {
		const uint8_t *stop = memmem(data, end - data, SEPARATOR, 8);
		size_t length = (stop ?: end) - data;
		char *copy = malloc(length + 1);

		assert(copy);
		memcpy(copy, data, length);
		if (!i)
			unseal_chunks(copy, length);
		if (i == NR_FILES - 1)
			seal_switches(copy, length);
		if (i == RUN && length >= sizeof(struct trace_run))
			((struct trace_run *)copy)->checksum = trace_checksum(
				0, copy, offsetof(struct trace_run, checksum));
		fuzz_named_file(path_of("1.0", files[i]), copy, length);
		free(copy);
		data = stop ? stop + 8 : end;
	}
}

/* The exporters follow each of these pointers without a check. */
static int check_item(const struct trace_item *item, void *tasks)
{
	assert(item->at.name->text && item->at.name->domain &&
	       item->at.track->name && item->at.track->group);
	assert(item->end >= item->at.ns && item->self[0] <= item->total[0]);
	assert(item->total[0] <= item->end - item->at.ns);
	assert(item->kind == TRACE_ITEM_RELATION ?
		       item->tail.name && item->tail.track && item->relation :
		       item->site && item->site->file);
	for (unsigned int i = 0; i < item->nr_arguments; i++)
		assert(item->arguments[i].key &&
		       (item->arguments[i].value.type != TRACE_TEXT ||
			item->arguments[i].value.text));
	for (unsigned int i = 0; i < item->stack_depth; i++)
		assert(item->stack[i]->name->text && item->stack[i]->file);
	for (size_t i = 1; i < item->sizes.count; i++)
		assert(item->sizes.rows[i - 1].size < item->sizes.rows[i].size);
	/* A time off a CPU has no row, so its name has had no call. */
	*(uint64_t *)tasks += trace_item_lasts(item) &&
			      item->at.name->times.count;
	return 0;
}

static uint64_t calls_under(const struct call_node *root)
{
	uint64_t calls = 0;

	call_node_for_each_below(node, root)
		calls += trace_node_of(node)->times.count;
	return calls;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct trace_report table = { .format = size % 3,
					    .sizes = size & 16 };
	uint64_t tasks = 0;
	struct trace *trace;
	FILE *out;

	write_files(data, size);
	trace = trace_open(fuzz_directory(),
			   &(struct trace_options){ .visit = check_item,
						    .data = &tasks,
						    .per_thread = true });
	if (!trace)
		return 0;
	assert(!trace_read(trace));
	trace_close(trace);

	/* The report and the exporters see the same tasks. */
	trace = trace_open(fuzz_directory(), &(struct trace_options){ 0 });
	assert(trace && !trace_read(trace));
	assert(calls_under(trace->root) == tasks);
	out = fopen("/dev/null", "w");
	/* Not each time: looking up the metrics' events is slow. */
	assert(out && (size % 7 || !trace_write_report(trace, &table, out)));
	fclose(out);
	trace_close(trace);
	return 0;
}
