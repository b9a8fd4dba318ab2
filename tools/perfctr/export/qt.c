// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Qt Creator's QML profiler. Its file starts with what is known last, so the
 * ranges and notes wait in temporary files.
 */
#include <stdio_ext.h>
#include <stdlib.h>

#include "export.h"
#include "lib/util/output.h"

enum range_type {
	JAVASCRIPT,
	CREATING,
	PAINTING,
	NR_RANGE_TYPES
};

/* A name's event for each type, from 1. */
typedef unsigned int event_numbers[NR_RANGE_TYPES];

static FILE *events, *ranges, *notes;
static unsigned int nr_events;

static FILE *open_temporary(void)
{
	int fd = output_open_temporary();
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w+");

	if (file)
		__fsetlocking(file, FSETLOCKING_BYCALLER);
	return file;
}

static int temporary_failed(void)
{
	progress_clear();
	return fail("cannot use a temporary file: %m; point TMPDIR elsewhere");
}

static int start(struct export *export)
{
	(void)export;
	events = open_temporary();
	ranges = open_temporary();
	notes = open_temporary();
	return events && ranges && notes ? 0 : temporary_failed();
}

static unsigned int event_of(struct trace_name *name, enum range_type type)
{
	static const char *const types[] = { "Javascript", "Creating",
					     "Painting" };
	unsigned int *numbers = name_data(name, sizeof(event_numbers));

	if (numbers[type])
		return numbers[type] - 1;
	fprintf(events, "<event index=\"%u\"><displayname>", nr_events);
	quote_xml(events, name->text);
	fprintf(events, "</displayname><type>%s</type><filename>", types[type]);
	quote_xml(events, name->file);
	fprintf(events, "</filename><line>%u</line><column>0</column><details>",
		name->line);
	quote_xml(events, name->domain);
	fputs(": ", events);
	quote_xml(events, name->text);
	fputs("</details></event>\n", events);
	numbers[type] = ++nr_events;
	return numbers[type] - 1;
}

static void open_range(FILE *out, const char *element,
		       const struct trace_item *item, unsigned int event)
{
	fprintf(out,
		"<%s startTime=\"%" PRIu64 "\" duration=\"%" PRIu64
		"\" eventIndex=\"%u\"",
		element, item->at.ns, item->end - item->at.ns, event);
}

static int print_item(struct export *export, const struct trace_item *item)
{
	bool is_counter = item->kind == TRACE_ITEM_COUNTER;
	unsigned int event;

	(void)export;
	if (item->kind == TRACE_ITEM_RELATION)
		return 0;
	event = event_of(item->at.name, item->nests	       ? JAVASCRIPT :
					trace_item_lasts(item) ? CREATING :
								 PAINTING);
	open_range(ranges, "range", item, event);
	fputs("/>\n", ranges);
	if (is_counter || item->open || item->nr_arguments) {
		open_range(notes, "note", item, event);
		fputs(item->open ? ">open\n" : ">", notes);
		if (is_counter)
			print_value(notes, &item->value, quote_xml);
		for (unsigned int i = 0; i < item->nr_arguments; i++) {
			quote_xml(notes, item->arguments[i].key);
			fputs(" = ", notes);
			print_value(notes, &item->arguments[i].value,
				    quote_xml);
			fputc('\n', notes);
		}
		fputs("</note>\n", notes);
	}
	return ferror(ranges) || ferror(notes) ? temporary_failed() : 0;
}

static int append(FILE *out, FILE *file, const char *then)
{
	char buffer[65536];
	uint64_t done = 0;
	size_t size;

	progress_start("Writing", ftell(file));
	if (fseek(file, 0, SEEK_SET))
		return temporary_failed();
	while ((size = fread(buffer, 1, sizeof(buffer), file))) {
		fwrite(buffer, 1, size, out);
		progress_update(done += size);
	}
	progress_clear();
	fputs(then, out);
	/* While errno still says why. */
	if (ferror(out))
		return -ECANCELED;
	return ferror(file) || fclose(file) ? temporary_failed() : 0;
}

static int finish(struct export *export)
{
	const struct trace *trace = export->trace;
	FILE *out = export->out;

	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<trace version=\"1.02\" traceStart=\"%" PRIu64
		"\" traceEnd=\"%" PRIu64 "\" coverage=\"",
		trace->first_ns, trace->last_ns);
	quote_xml(out, coverage_describe(&trace->coverage).text);
	fprintf(out, "\">\n<eventData totalTime=\"%" PRIu64 "\">\n",
		trace->last_ns - trace->first_ns);
	if (append(out, events, "</eventData>\n<profilerDataModel>\n") ||
	    append(out, ranges, "</profilerDataModel>\n<noteData>\n"))
		return -ECANCELED;
	return append(out, notes, "</noteData>\n</trace>\n");
}

const struct export_format qt_format = { .start = start,
					 .item = print_item,
					 .finish = finish };
