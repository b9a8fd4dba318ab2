// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A trace of one process. The input is its files, with SEPARATOR between them;
 * a thread with two segments and one with one.
 */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz.h"
#include "lib/trace/trace.h"

#define SEPARATOR "--next--"
#define FIXTURE SOURCE_TOP "/selftests/regions/data/version-?"

static const char *const files[] = { "process", "thread-0.0", "thread-1.0",
				     "thread-1.1" };
#define NR_FILES (sizeof(files) / sizeof(*files))

static char directory[] = "/dev/shm/perfctr-fuzz-XXXXXX";

static const char *path_of(const char *parent, const char *name)
{
	static char path[4096];

	snprintf(path, sizeof(path), "%s/%s", parent, name);
	return path;
}

static void seed_with(const char *process)
{
	static char seed[16384];
	char *end = seed;

	for (size_t i = 0; i < NR_FILES; i++) {
		FILE *file = fopen(path_of(process, files[i]), "r");

		/* Version 2 has only the first. */
		file = file ?: fopen(path_of(process, files[1]), "r");
		file = file ?: fopen("/dev/null", "r");
		assert(file);
		end = stpcpy(end + fread(end, 1, 4000, file), SEPARATOR);
		fclose(file);
	}
	fuzz_seed(seed, end - seed);
}

void fuzz_seeds(void)
{
	glob_t processes;

	assert(!glob(FIXTURE "/*.*", 0, NULL, &processes));
	for (size_t i = 0; i < processes.gl_pathc; i++)
		seed_with(processes.gl_pathv[i]);
	globfree(&processes);
}

static char process[sizeof(directory) + 4];

static void remove_directory(void)
{
	for (size_t i = 0; i < NR_FILES; i++)
		unlink(path_of(process, files[i]));
	rmdir(process);
	rmdir(directory);
}

static void write_files(const uint8_t *data, size_t size)
{
	const uint8_t *end = data + size;

	if (!*process) {
		assert(mkdtemp(directory));
		sprintf(process, "%s/1.0", directory);
		assert(!mkdir(process, 0700) && !atexit(remove_directory));
	}
	for (size_t i = 0; i < NR_FILES; i++) {
		const uint8_t *stop = memmem(data, end - data, SEPARATOR, 8);
		FILE *file = fopen(path_of(process, files[i]), "w");

		assert(file);
		fwrite(data, 1, (stop ?: end) - data, file);
		assert(!fclose(file));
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
	*(uint64_t *)tasks += trace_item_lasts(item);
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
	trace = trace_open(directory,
			   &(struct trace_options){ .visit = check_item,
						    .data = &tasks,
						    .per_thread = true });
	if (!trace)
		return 0;
	assert(!trace_read(trace));
	trace_close(trace);

	/* The report and the exporters see the same tasks. */
	trace = trace_open(directory, &(struct trace_options){ 0 });
	assert(trace && !trace_read(trace));
	assert(calls_under(trace->root) == tasks);
	out = fopen("/dev/null", "w");
	/* Not each time: looking up the metrics' events is slow. */
	assert(out && (size % 7 || !trace_write_report(trace, &table, out)));
	fclose(out);
	trace_close(trace);
	return 0;
}
