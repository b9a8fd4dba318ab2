// SPDX-License-Identifier: LGPL-2.1-or-later
/* Version 1, which has a directory for each process and files for each thread. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "files.h"

#define THREAD_MAGIC "PCTRTHRD"

struct process_header {
	struct trace_preamble preamble;
	uint32_t pid;
	uint32_t stopped; /* the errno that ended the recording early, or 0 */
	struct trace_clock clock;
	char name[TRACE_NAME_SIZE];
};

struct thread_header {
	struct trace_preamble preamble;
	uint32_t tid;
	uint32_t nr_events; /* the process's number, or 0 */
	char name[TRACE_NAME_SIZE];
};

/* A thread's segments, as the directory is listed. */
struct segments {
	unsigned int thread;
	struct trace_writer writer;
	struct trace_extent *extents;
	size_t count;
	bool is_broken;
};

static void add_segment(struct decoder *decoder, struct segments *segments,
			const char *path)
{
	struct trace_extent *extents;
	struct thread_header header;
	struct stat status;

	if (segments->is_broken)
		return;
	segments->is_broken = true;
	if (!trace_read_header(decoder, path, THREAD_MAGIC, 1, &header,
			       sizeof(header)))
		return;
	if (header.nr_events > TRACE_MAX_EVENTS) {
		trace_warn_damaged(decoder, path, 0);
		return;
	}
	extents = trace_grow(decoder, segments->extents, segments->count,
			     sizeof(*extents));
	if (!extents)
		return;
	segments->is_broken = false;
	segments->extents = extents;
	extents[segments->count++] =
		(struct trace_extent){ trace_string(decoder, path),
				       header.preamble.size, INT64_MAX,
				       EXTENT_PADDED };
	segments->writer.setup = 1;
	segments->writer.tid = header.tid;
	segments->writer.nr_events = header.nr_events;
	/* The thread may have been given a name since its first. */
	memcpy(segments->writer.name, header.name, TRACE_NAME_SIZE - 1);
	if (!stat(path, &status))
		decoder->trace.bytes += status.st_size;
}

static void add_thread(struct trace_process *process, struct segments *segments)
{
	struct trace_thread *thread =
		segments->count ? trace_add_thread(process, &segments->writer) :
				  NULL;

	if (thread)
		trace_add_stream(thread, segments->extents, segments->count,
				 !process->stopped && !segments->is_broken);
	else
		free(segments->extents);
}

static void add_threads(struct trace_process *process, const char *directory)
{
	struct decoder *decoder = process->decoder;
	unsigned int serial, segment, expected = 0;
	struct segments segments = { 0 };
	struct dirent **entries;
	int count = scandir(directory, &entries, NULL, versionsort);
	char path[PATH_MAX];

	if (count < 0) {
		trace_lack(decoder, "leaving out %s: %m", directory);
		return;
	}
	for (int i = 0; i < count; free(entries[i++])) {
		if (!trace_parse_name(entries[i]->d_name, "thread-", &serial,
				      &segment))
			continue;
		if (serial > expected && !process->stopped)
			trace_lack(
				decoder,
				"%s is damaged: the file of thread %u is missing",
				directory, expected);
		if (serial != segments.thread) {
			add_thread(process, &segments);
			segments = (struct segments){ .thread = serial };
		}
		expected = serial + 1;
		snprintf(path, sizeof(path), "%s/%s", directory,
			 entries[i]->d_name);
		add_segment(decoder, &segments, path);
	}
	free(entries);
	if (!expected && !process->stopped)
		trace_lack(decoder,
			   "%s is damaged: the file of thread 0 is missing",
			   directory);
	add_thread(process, &segments);
}

/* This version has only the events' names, which end in their modes. */
static unsigned int modes_named(const struct trace_setup *setup)
{
	unsigned int every = COVERAGE_USER | COVERAGE_KERNEL;

	for (unsigned int i = 0; i < setup->nr_events; i++) {
		const char *name = setup->events[i];
		const char *end = strrchr(name, '/') ?: strrchr(name, ':');

		if (!end || end[1 + strspn(end + 1, "ukhGH")] ||
		    !strchr(end, 'k'))
			every &= COVERAGE_USER;
		else if (!strchr(end, 'u'))
			every &= COVERAGE_KERNEL;
	}
	return every ?: COVERAGE_USER | COVERAGE_KERNEL;
}

static void read_definitions(struct trace_sites *sites, const char *path,
			     const struct process_header *header)
{
	FILE *file = fopen(path, "re");
	struct stat status;

	if (!file || fstat(fileno(file), &status) ||
	    fseek(file, header->preamble.size, SEEK_SET))
		trace_lack(sites->decoder, "leaving out %s: %m", path);
	else
		trace_read_definitions(sites, file, path, status.st_size);
	if (file)
		fclose(file);
	sites->own.setups[0]->modes = modes_named(sites->own.setups[0]);
	trace_resolve_sites(sites);
}

void trace_add_version_1(struct decoder *decoder, const char *directory,
			 const char *path)
{
	struct trace_setup_record setup = {
		.head = { .type = TRACE_SETUP,
			  .words = sizeof(setup) / sizeof(uint64_t),
			  .site = 1 },
	};
	struct process_header header;
	struct trace_process *process;
	struct trace_sites *sites;

	if (!trace_read_header(decoder, path, TRACE_PROCESS_MAGIC, 1, &header,
			       sizeof(header)))
		return;
	header.name[TRACE_NAME_SIZE - 1] = '\0';
	setup.clock = header.clock;
	sites = trace_add_sites(&decoder->trace, NULL);
	if (!sites || trace_define(&sites->own, &setup.head)) {
		trace_warn_damaged(decoder, path, 0);
		return;
	}
	trace_losses_add(&decoder->trace.losses,
			 &(struct trace_losses){ .stopped = header.stopped,
						 .stopped_pid = header.pid });
	process = trace_add_process(sites, header.pid, header.name);
	if (!process)
		return;
	process->stopped = header.stopped;
	read_definitions(sites, path, &header);
	add_threads(process, directory);
}
