// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Finds the files of one or more traces. They are read a rank at a time, so that
 * memory does not grow with the size of a job.
 */
#include <dirent.h>
#include <libgen.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "files.h"
#include "lib/trace/switches.h"

/* The directory of one process. */
struct source {
	char *directory;
	unsigned int input, order;
	int rank;
	bool is_version_1;
	uint64_t boot_id;
};

struct trace_files {
	struct source *sources;
	size_t count, first,
		next; /* the part in hand is from @first to before @next */
	unsigned int nr_inputs, nr_runs;
	bool has_ranks; /* several, or several inputs */
	/* By boot, the wall offset that was seen first; and the least of them. */
	struct pair_table wall_offsets;
	int64_t least_offset;
	/* Those of one input, whose number is one less than @switches_of. */
	struct trace_switches *switches;
	unsigned int switches_of;
};

/* Damage is left for the reader to tell of. */
static struct trace_file_header peek_header(const char *directory)
{
	struct trace_file_header header = {};
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/process", directory);
	if (trace_read_at(path, &header, sizeof(header), 0) != sizeof(header) ||
	    header.preamble.version != TRACE_VERSION)
		header =
			(struct trace_file_header){ .preamble = header.preamble,
						    .origin = ORIGIN_UNKNOWN };
	origin_check(&header.origin);
	return header;
}

static void note_boot(struct decoder *decoder,
		      const struct trace_file_header *header)
{
	struct trace_files *files = decoder->files;
	int64_t *offset;

	if (!header->boot_id ||
	    pair_table_get(&files->wall_offsets, header->boot_id, 0))
		return;
	offset = pair_table_add(&files->wall_offsets, header->boot_id, 0,
				sizeof(*offset));
	if (offset)
		*offset = header->wall_offset;
	else
		decoder->error = -ENOMEM;
	files->least_offset = MIN(files->least_offset, header->wall_offset);
}

static void add_source(struct decoder *decoder, const char *parent,
		       const char *name)
{
	struct trace_files *files = decoder->files;
	struct source *sources = trace_grow(decoder, files->sources,
					    files->count, sizeof(*sources));
	struct trace_file_header header;
	char *directory;

	if (sources)
		files->sources = sources;
	if (!sources || asprintf(&directory, "%s/%s", parent, name) < 0) {
		decoder->error = -ENOMEM;
		return;
	}
	header = peek_header(directory);
	sources[files->count] = (struct source){ directory,
						 files->nr_inputs,
						 files->count,
						 header.origin.rank,
						 header.preamble.version == 1,
						 header.boot_id };
	files->count++;
	decoder->trace.bytes += header.end;
	note_boot(decoder, &header);
}

static void add_to_run(struct trace_run *sum, const struct trace_run *run)
{
	sum->cpu.user_ns += run->cpu.user_ns;
	sum->cpu.system_ns += run->cpu.system_ns;
	if (!*sum->left_running)
		strcpy(sum->left_running, run->left_running);
	if (sum->nr_events != run->nr_events)
		sum->nr_events = 0;
	for (unsigned int i = 0; i < sum->nr_events; i++) {
		struct trace_run_count *count = &sum->counts[i];

		count->status |= run->counts[i].status;
		if (__builtin_add_overflow(count->value, run->counts[i].value,
					   &count->value))
			count->value = PERFCTR_NO_VALUE;
	}
}

static void add_run(struct decoder *decoder, const char *directory)
{
	struct trace_run run;
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/run", directory);
	if (access(path, F_OK) ||
	    !trace_read_header(decoder, path, TRACE_RUN_MAGIC, TRACE_VERSION,
			       &run, sizeof(run)))
		return;
	if (run.nr_events > TRACE_MAX_EVENTS ||
	    run.checksum !=
		    trace_checksum(0, &run,
				   offsetof(struct trace_run, checksum))) {
		trace_warn_damaged(decoder, path, 0);
		return;
	}
	run.left_running[sizeof(run.left_running) - 1] = '\0';
	origin_check(&run.origin);
	decoder->account.has_expired |= run.nr_expired > 0;
	if (decoder->files->nr_runs++)
		add_to_run(&decoder->account.run, &run);
	else
		decoder->account.run = run;
}

static int add_input(struct decoder *decoder, const char *directory)
{
	struct dirent **entries;
	int count = scandir(directory, &entries, NULL, versionsort);
	unsigned int pid, life;

	if (count < 0)
		return error_explain(
			errno,
			"cannot read %s: %m; name a directory that perfctr trace wrote",
			directory);
	for (int i = 0; i < count; free(entries[i++]))
		if (trace_parse_name(entries[i]->d_name, "", &pid, &life))
			add_source(decoder, directory, entries[i]->d_name);
	free(entries);
	add_run(decoder, directory);
	decoder->files->nr_inputs++;
	return 0;
}

static int compare_parts(const struct source *a, const struct source *b)
{
	return a->input != b->input ? (int)(a->input - b->input) :
				      a->rank - b->rank;
}

static int compare_sources(const void *left, const void *right)
{
	const struct source *a = left, *b = right;

	return compare_parts(a, b) ?: (int)(a->order - b->order);
}

/* No thread of an earlier input is left by now. */
static const struct trace_switches *find_switches(struct decoder *decoder,
						  const struct source *source)
{
	struct trace_files *files = decoder->files;
	char directory[PATH_MAX];

	if (files->switches_of != source->input + 1) {
		snprintf(directory, sizeof(directory), "%s", source->directory);
		trace_close_switches(files->switches);
		files->switches =
			trace_open_switches(decoder, dirname(directory));
		files->switches_of = source->input + 1;
	}
	/* A launcher may have started it on another machine. */
	return files->switches && files->switches->boot_id == source->boot_id ?
		       files->switches :
		       NULL;
}

static void add_files(struct decoder *decoder, const struct source *source)
{
	struct trace_files *files = decoder->files;
	const int64_t *offset =
		pair_table_get(&files->wall_offsets, source->boot_id, 0);
	bool ids_may_clash = files->has_ranks || files->wall_offsets.count > 1;
	char path[PATH_MAX];

	decoder->source = (struct trace_source){
		.host = trace_string(
			decoder, peek_header(source->directory).origin.host),
		.rank = source->rank,
		.shows_rank = files->has_ranks && source->rank >= 0,
		.id_space = ids_may_clash ?
				    (source->boot_id + files->first) << 1 | 1 :
				    0,
		.shift = offset ? (uint64_t)*offset - files->least_offset : 0,
		.switches = find_switches(decoder, source),
	};
	snprintf(path, sizeof(path), "%s/process", source->directory);
	if (source->is_version_1)
		trace_add_version_1(decoder, source->directory, path);
	else
		trace_add_version_2(decoder, path);
}

bool trace_start_next_part(struct decoder *decoder)
{
	struct trace_files *files = decoder->files;

	while (!decoder->error && !decoder->processes &&
	       files->next < files->count) {
		const struct source *first =
			&files->sources[files->first = files->next];

		while (files->next < files->count &&
		       !compare_parts(first, &files->sources[files->next]))
			add_files(decoder, &files->sources[files->next++]);
	}
	return !decoder->error && decoder->processes;
}

void trace_end_this_part(struct decoder *decoder)
{
	const struct trace_files *files = decoder->files;
	const struct source *source = &files->sources[files->first];
	struct origin origin = peek_header(source->directory).origin;
	/* A script that starts the ranks may have regions too. */
	bool is_launcher = source->rank < 0 && files->next < files->count &&
			   files->sources[files->next].input == source->input;

	if (files->nr_runs)
		memcpy(origin.command, decoder->account.run.origin.command,
		       sizeof(origin.command));
	trace_end_part(decoder, is_launcher ? NULL : &origin, source->input);
}

void trace_free_files(struct trace_files *files)
{
	if (!files)
		return;
	while (files->count)
		free(files->sources[--files->count].directory);
	free(files->sources);
	trace_close_switches(files->switches);
	pair_table_free(&files->wall_offsets, free);
	free(files);
}

static int find_files(struct decoder *decoder, char *const *directories,
		      unsigned int count)
{
	struct trace_files *files = decoder->files;

	files->least_offset = INT64_MAX;
	for (unsigned int i = 0; i < count; i++)
		if (add_input(decoder, directories[i]))
			return -errno;
	decoder->account.has_run = files->nr_runs == count;
	if (files->count) {
		qsort(files->sources, files->count, sizeof(*files->sources),
		      compare_sources);
		files->has_ranks = compare_parts(
			files->sources, &files->sources[files->count - 1]);
	}
	if (trace_start_next_part(decoder))
		return 0;
	if (decoder->error)
		return error_explain(ENOMEM, "cannot read %s: out of memory",
				     *directories);
	trace_warn_of_losses(&decoder->trace.losses, decoder->options.warn);
	return error_explain(
		ENODATA,
		"%s holds no readable trace; record one with perfctr trace, of a program that marks regions or uses ITT",
		*directories);
}

struct trace *trace_open_all(char *const *directories, unsigned int count,
			     const struct trace_options *options)
{
	struct trace *trace = trace_new(options);
	struct decoder *decoder = decoder_of(trace);
	int error;

	if (trace)
		decoder->files = calloc(1, sizeof(*decoder->files));
	if (trace && decoder->files)
		error = find_files(decoder, directories, count);
	else
		error = error_explain(ENOMEM, "cannot read %s: out of memory",
				      *directories);
	if (!error)
		return trace;
	trace_close(trace);
	errno = -error;
	return NULL;
}

struct trace *trace_open(const char *directory,
			 const struct trace_options *options)
{
	return trace_open_all((char **)&directory, 1, options);
}
