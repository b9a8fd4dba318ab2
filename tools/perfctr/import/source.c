// SPDX-License-Identifier: LGPL-2.1-or-later
#include "source.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/progress.h"
#include "lib/util/text.h"
#include "plugin.h"
#include "plugins/tracecmd.h"
#include "spool.h"

#define DAT_MAGIC "\027\010\104tracing"
/* The kernel's lines are shorter than a page. */
#define MAX_LINE 65536

/* Text has lines, and no NUL. */
static uint64_t bound_of_pipe(const char *start, size_t size)
{
	bool is_binary = size >= strlen(DAT_MAGIC) &&
			 !memcmp(start, DAT_MAGIC, strlen(DAT_MAGIC));

	return is_binary || (memchr(start, '\n', size) &&
			     !memchr(start, '\0', size)) ?
		       UINT64_MAX :
		       0;
}

int source_open(struct source *source, const char *path)
{
	bool is_stdin = !strcmp(path, "-");
	FILE *file = is_stdin ? stdin : fopen(path, "re");
	char magic[sizeof(DAT_MAGIC)] = "";
	struct stat status;

	source->name = is_stdin ? "standard input" : path;
	if (!file || fstat(fileno(file), &status))
		return fail("cannot read %s: %m", source->name);
	source->file = file;
	/* The files of tracefs have no size, and change while they are read. */
	if (!S_ISREG(status.st_mode) || !status.st_size) {
		int copy = spool(fileno(file), source->name, bound_of_pipe);

		source->file = copy < 0 ? NULL : allocated(fdopen(copy, "r"));
		fclose(file);
		if (!source->file)
			return -ECANCELED;
	}
	source->is_binary =
		pread(fileno(source->file), magic, sizeof(magic) - 1, 0) > 0 &&
		!strcmp(magic, DAT_MAGIC);
	return 0;
}

static void note_unknown(struct source *source, uint64_t place)
{
	if (!source->nr_unknown++)
		source->first_unknown = place;
}

/* Returns false at the end. A line that is too long, or no text, comes as one that is unknown. */
static bool read_line(FILE *file, char line[MAX_LINE])
{
	bool is_cut = false;

	for (;; is_cut = true) {
		line[MAX_LINE - 2] = '\n';
		if (!fgets_unlocked(line, MAX_LINE, file) && !is_cut)
			return false;
		if (line[MAX_LINE - 2] == '\n' || !line[MAX_LINE - 2])
			break;
	}
	if (is_cut || !*line)
		strcpy(line, "?");
	return true;
}

static int read_text(struct source *source, source_visit_fn *visit, void *data)
{
	static char line[MAX_LINE];
	struct ftrace_event event;
	int error = 0;

	fseek(source->file, 0, SEEK_END);
	progress_start("Importing", ftell(source->file));
	rewind(source->file);
	for (uint64_t number = 1; !error && read_line(source->file, line);
	     number++) {
		enum ftrace_line kind =
			ftrace_parse_line(text_skip_mark(line), &event);

		if (kind == FTRACE_LINE_UNKNOWN ||
		    event.kind == FTRACE_MALFORMED)
			note_unknown(source, number);
		else if (kind == FTRACE_LINE_CLOCK)
			snprintf(source->clock, sizeof(source->clock), "%s",
				 event.name);
		else if (kind == FTRACE_LINE_EVENT)
			error = visit(&event, data);
		if (!(number % 4096))
			progress_update(ftell(source->file));
	}
	progress_clear();
	return ferror(source->file) ? fail("cannot read %s: %m", source->name) :
				      error;
}

struct dat_reading {
	struct source *source;
	source_visit_fn *visit;
	void *data;
	uint64_t count;
	int error;
};

static bool counts_ticks(const char *clock)
{
	return !strcmp(clock, "x86-tsc") || !strcmp(clock, "counter") ||
	       !strcmp(clock, "uptime");
}

static int visit_record(const struct tracecmd_record *record, void *data)
{
	struct dat_reading *reading = data;
	struct source *source = reading->source;
	struct ftrace_event event = {
		.time = record->time,
		.in_ticks = counts_ticks(record->clock),
		.cpu = record->cpu,
		.task = { .tid = record->tid, .name = record->thread },
	};
	struct ftrace_event loss = { .kind = FTRACE_LOST,
				     .cpu = record->cpu,
				     .number = record->lost > 0 ? record->lost :
								  0 };

	if (!reading->count++)
		snprintf(source->clock, sizeof(source->clock), "%s",
			 record->clock);
	if (strncmp(source->clock, record->clock, sizeof(source->clock) - 1))
		return reading->error = fail(
			       "%s has buffers on the clocks '%s' and '%s'; give trace-cmd -C mono after each -B too",
			       source->name, source->clock, record->clock);
	ftrace_parse_fields(record->name, record->fields, &event);
	if (event.kind == FTRACE_MALFORMED || event.cpu >= FTRACE_MAX_CPUS ||
	    event.task.tid > FTRACE_MAX_TID || event.time > INT64_MAX) {
		note_unknown(source, reading->count);
		return 0;
	}
	if (record->lost)
		reading->error = reading->visit(&loss, reading->data);
	if (!reading->error)
		reading->error = reading->visit(&event, reading->data);
	return reading->error;
}

static int read_binary(struct source *source, source_visit_fn *visit,
		       void *data)
{
	const struct tracecmd_calls *tracecmd =
		plugin_calls("tracecmd", "read a trace.dat");
	struct dat_reading reading = { .source = source,
				       .visit = visit,
				       .data = data };
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(source->file));
	if (tracecmd->read(path, visit_record, &reading))
		return fail(
			"%s is damaged, or too new for this libtracecmd; try to import what 'trace-cmd report -t' prints",
			source->name);
	return reading.error;
}

int source_read(struct source *source, source_visit_fn *visit, void *data)
{
	source->nr_unknown = 0;
	return (source->is_binary ? read_binary : read_text)(source, visit,
							     data);
}

void source_close(struct source *source)
{
	if (source->file)
		fclose(source->file);
}
