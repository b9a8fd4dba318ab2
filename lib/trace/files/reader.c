// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds the files of a trace, of whichever version. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "files.h"

bool trace_read_header(struct decoder *decoder, const char *path,
		       const char *magic, uint32_t version, void *header,
		       size_t size)
{
	ssize_t got = trace_read_at(path, header, size, 0);
	struct trace_preamble start;

	if (got < 0) {
		trace_lack(decoder, "leaving out %s: %m", path);
		return false;
	}
	if (!got) {
		trace_lack(decoder, "%s is empty: its process could not record",
			   path);
		return false;
	}
	memcpy(&start, header, sizeof(start));
	if ((size_t)got < sizeof(start) ||
	    memcmp(start.magic, magic, sizeof(start.magic)) ||
	    (start.version == version &&
	     ((size_t)got < size || start.size < size))) {
		trace_warn_damaged(decoder, path, 0);
		return false;
	}
	if (start.version != version)
		trace_lack(
			decoder,
			"leaving out %s: it has format %u, and this perfctr reads up to %d",
			path, start.version, TRACE_VERSION);
	return start.version == version;
}

bool trace_parse_name(const char *name, const char *prefix, unsigned int *first,
		      unsigned int *second)
{
	size_t skip = strlen(prefix);
	int end = 0;

	return !strncmp(name, prefix, skip) &&
	       sscanf(name + skip, "%9u.%9u%n", first, second, &end) == 2 &&
	       !name[skip + end];
}

static int read_definition(struct trace_sites *sites, FILE *file, uint64_t room,
			   union trace_head *record)
{
	size_t size;

	if (!fread(record, sizeof(*record), 1, file))
		return -EINVAL;
	size = record->words * sizeof(*record);
	if (record->words < 2 || size > TRACE_MAX_DEFINITION || size > room ||
	    !fread(record + 1, size - sizeof(*record), 1, file))
		return -EINVAL;
	return trace_define(sites->dictionary, record);
}

bool trace_read_definitions(struct trace_sites *sites, FILE *file,
			    const char *path, uint64_t end)
{
	union trace_head record[TRACE_MAX_DEFINITION / sizeof(union trace_head)];
	uint64_t offset = ftell(file);
	int error = 0;

	for (; offset < end; offset += record->words * sizeof(*record)) {
		error = read_definition(sites, file, end - offset, record);
		if (error)
			break;
	}
	if (error == -ENOMEM)
		sites->decoder->error = error;
	if (error)
		trace_warn_damaged(sites->decoder, path, offset);
	return !error;
}

static void add_directory(struct decoder *decoder, const char *parent,
			  const char *name)
{
	char directory[PATH_MAX - NAME_MAX - 1], path[PATH_MAX];
	struct trace_preamble start = { 0 };

	snprintf(directory, sizeof(directory), "%s/%s", parent, name);
	snprintf(path, sizeof(path), "%s/process", directory);
	trace_read_at(path, &start, sizeof(start), 0);
	if (start.version == 1)
		trace_add_version_1(decoder, directory, path);
	else
		trace_add_version_2(decoder, path);
}

static void add_run(struct decoder *decoder, const char *directory)
{
	struct trace_run *run = &decoder->account.run;
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/run", directory);
	if (access(path, F_OK) ||
	    !trace_read_header(decoder, path, TRACE_RUN_MAGIC, TRACE_VERSION,
			       run, sizeof(*run)))
		return;
	run->left_running[sizeof(run->left_running) - 1] = '\0';
	decoder->account.has_expired |= run->nr_expired > 0;
	decoder->account.has_run = run->nr_events <= TRACE_MAX_EVENTS;
	if (!decoder->account.has_run)
		trace_warn_damaged(decoder, path, 0);
}

struct trace *trace_open(const char *directory,
			 const struct trace_options *options)
{
	struct dirent **entries;
	int count = scandir(directory, &entries, NULL, versionsort);
	unsigned int pid, life;
	struct trace *trace;

	if (count < 0) {
		perfctr_error_set(
			errno,
			"cannot read %s: %m; name a directory that perfctr trace wrote",
			directory);
		return NULL;
	}
	trace = trace_new(options);
	for (int i = 0; i < count; free(entries[i++]))
		if (trace &&
		    trace_parse_name(entries[i]->d_name, "", &pid, &life))
			add_directory(decoder_of(trace), directory,
				      entries[i]->d_name);
	free(entries);
	if (trace)
		add_run(decoder_of(trace), directory);
	if (!trace || decoder_of(trace)->error) {
		perfctr_error_set(ENOMEM, "cannot read %s: out of memory",
				  directory);
	} else if (!decoder_of(trace)->processes) {
		trace_warn_of_losses(&trace->losses, options->warn);
		perfctr_error_set(
			ENODATA,
			"%s holds no readable trace; record one with perfctr trace, of a program that marks regions or uses ITT",
			directory);
	} else {
		return trace;
	}
	trace_close(trace);
	return NULL;
}
