// SPDX-License-Identifier: LGPL-2.1-or-later
/* A function's source lines, and then each copy of its instructions. */
#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "annotate.h"
#include "cli/message.h"
#include "lib/util/text.h"
#include "plugin.h"
#include "plugins/disassembler.h"

/* So many lines without samples are shown around one that has some. */
#define CONTEXT_LINES 2

struct source_line {
	char path[PATH_MAX];
	unsigned int line;
	uint64_t samples, events;
};

/* Only ever moves on, since the lines are asked for in order. */
struct source_file {
	FILE *file;
	unsigned int line;
	char *text;
	size_t room;
};

struct lister {
	const struct annotation *annotation;
	struct result_table *table;
	const struct module *module;
	struct perfctr_code code;
	struct hit **next, **end;
	const char *file;
	unsigned int line;
};

static void set_share(struct result_row *row,
		      const struct annotation *annotation, const char *kind,
		      uint64_t samples, uint64_t events)
{
	double percent = events ? 100.0 * events / annotation->events : 0;

	result_label(row, "kind", "%s", kind);
	result_fixed(row, "percent", percent, 2);
	result_number(row, "samples", samples);
	if (samples)
		result_label(row, "share", "%.2f%%", percent);
}

static int in_source_order(const void *left, const void *right)
{
	const struct source_line *a = left, *b = right;

	return strcmp(a->path, b->path) ?: (int)(a->line - b->line);
}

static size_t find_lines(const struct annotation *annotation,
			 struct source_line **found)
{
	struct source_line *lines = NULL, *line, wanted = {};
	size_t count = 0;

	for (size_t i = 0; i < annotation->nr_hits; i++) {
		const struct hit *hit = annotation->hits[i];
		const struct perfctr_frame *frame = annotation_frame(
			annotation->name, hit->module, hit->offset);
		bool is_relative = frame->file && *frame->file != '/' &&
				   frame->directory;

		if (!frame->file || !frame->line)
			continue;
		snprintf(wanted.path, sizeof(wanted.path), "%s%s%s",
			 is_relative ? frame->directory : "",
			 is_relative ? "/" : "", frame->file);
		wanted.line = frame->line;
		for (line = lines; line < lines + count; line++)
			if (!in_source_order(line, &wanted))
				break;
		if (line == lines + count) {
			lines = allocated(
				reallocarray(lines, ++count, sizeof(*line)));
			line = memcpy(&lines[count - 1], &wanted,
				      sizeof(wanted));
		}
		line->samples += hit->samples;
		line->events += hit->events;
	}
	if (count)
		qsort(lines, count, sizeof(*lines), in_source_order);
	*found = lines;
	return count;
}

/* With spaces for its tabs, which a table would show as question marks. */
static void set_text(struct result_row *row, struct source_file *source,
		     unsigned int line)
{
	char text[256], *to = text;

	while (source->file && source->line < line &&
	       getline(&source->text, &source->room, source->file) > 0)
		source->line++;
	for (const char *from = source->line == line ? source->text : "";
	     *from && !strchr("\r\n", *from) && to < text + sizeof(text) - 8;
	     from++)
		to += *from == '\t' ?
			      sprintf(to, "%*s", 4 - (int)(to - text) % 4, "") :
			      sprintf(to, "%c", *from);
	*to = '\0';
	result_string(row, "text", source->line == line ? text : NULL);
}

static bool is_newer(FILE *file, const struct module *module)
{
	struct stat source, built;

	return !fstat(fileno(file), &source) && !stat(module->path, &built) &&
	       source.st_mtime > built.st_mtime;
}

/* Returns the first of the lines that is in another file. */
static const struct source_line *add_file(struct result_table *table,
					  const struct annotation *annotation,
					  const struct source_line *line,
					  const struct source_line *end)
{
	const char *path = line->path;
	struct source_file source = {};
	unsigned int next = 1, context;
	struct stat status;

	if (!stat(path, &status) && S_ISREG(status.st_mode))
		source.file = fopen(path, "re");
	if (!source.file)
		warn_user("cannot read %s, so its lines have no text", path);
	else if (is_newer(source.file, annotation->hits[0]->module))
		warn_user(
			"%s is newer than the program, so its lines may have moved",
			path);
	context = source.file ? CONTEXT_LINES : 0;
	for (; line < end && !strcmp(line->path, path); line++) {
		unsigned int last = line->line + context;

		if (line + 1 < end && !strcmp(line[1].path, path))
			last = MIN(last, line[1].line - 1);
		for (next = MAX(next, line->line - MIN(context, line->line));
		     next <= last; next++) {
			struct result_row *row = result_row(table);
			bool has_samples = next == line->line;

			set_share(row, annotation, "line",
				  has_samples ? line->samples : 0,
				  has_samples ? line->events : 0);
			result_string(row, "file", path);
			result_number(row, "line", next);
			result_label(row, "place", "%s:%u", basename(path),
				     next);
			set_text(row, &source, next);
		}
	}
	if (source.file)
		fclose(source.file);
	free(source.text);
	return line;
}

static void add_lines(struct result_row *top,
		      const struct annotation *annotation)
{
	static const struct result_column columns[] = {
		{ "share", "Share", RESULT_RIGHT, 7, 0 },
		{ "place", "Line", RESULT_LEFT, 0, 0 },
		{ "text", "Source", RESULT_LEFT, 0, 0 },
		{}
	};
	struct source_line *lines;
	size_t count = find_lines(annotation, &lines);
	struct result_table *table;

	result_line(
		top,
		count ? "\n" :
			"\nThere are no source lines; build with -g, or install the debug package.");
	table = result_table(top, "lines");
	if (count)
		result_text_columns(table, columns);
	for (const struct source_line *line = lines; line < lines + count;)
		line = add_file(table, annotation, line, lines + count);
	free(lines);
}

/* Names the target of a call or a jump that leaves the function. */
static const char *name_target(const struct lister *lister,
			       const char *mnemonic, const char *operands)
{
	const struct perfctr_code *code = &lister->code;
	uint64_t target;
	char more;

	if (!strchr("bcj", *mnemonic) ||
	    sscanf(operands + (*operands == '#'), "0x%" SCNx64 "%c", &target,
		   &more) != 1 ||
	    target - code->address < code->size)
		return NULL;
	return perfctr_symbols_frame(lister->module->symbols,
				     target - code->address + code->offset, 0)
		->brief;
}

static void add_instruction(uint64_t address, unsigned int size,
			    const char *mnemonic, const char *operands,
			    void *data)
{
	struct lister *lister = data;
	uint64_t offset = address - lister->code.address + lister->code.offset;
	const char *target = name_target(lister, mnemonic, operands);
	const struct perfctr_frame *frame = annotation_frame(
		lister->annotation->name, lister->module, offset);
	uint64_t samples = 0, events = 0;
	struct result_row *row;
	char text[512];

	for (; lister->next < lister->end &&
	       (*lister->next)->offset < offset + size;
	     lister->next++) {
		samples += (*lister->next)->samples;
		events += (*lister->next)->events;
	}
	/* Of a function that it was inlined into, the rest is left out. */
	if (!frame && !samples)
		return;
	row = result_row(lister->table);
	set_share(row, lister->annotation, "instruction", samples, events);
	snprintf(text, sizeof(text), "%" PRIx64, address);
	result_string(row, "address", text);
	snprintf(text, sizeof(text), target ? "%-7s %s <%s>" : "%-7s %s",
		 mnemonic, operands, target);
	result_string(row, "text", text_trim(text));
	if (!frame || !frame->file)
		return;
	result_string(row, "file", frame->file);
	result_number(row, "line", frame->line);
	if (frame->file != lister->file || frame->line != lister->line)
		result_label(row, "place", "%s:%u", basename(frame->file),
			     frame->line);
	lister->file = frame->file;
	lister->line = frame->line;
}

static void add_function(struct result_row *row, struct lister *lister)
{
	static const struct result_column columns[] = {
		{ "share", "Share", RESULT_RIGHT, 7, 0 },
		{ "address", "Address", RESULT_RIGHT, 0, 0 },
		{ "place", "Line", RESULT_LEFT, 0, 0 },
		{ "text", "Instruction", RESULT_LEFT, 0, 0 },
		{}
	};
	const struct perfctr_code *code = &lister->code;
	const struct perfctr_frame *frame =
		perfctr_symbols_frame(lister->module->symbols, code->offset, 0);
	const struct disassembler_calls *calls;
	const char *name = lister->annotation->full_names ? frame->function :
							    frame->brief;

	result_string(row, "function", frame->function);
	result_string(row, "module", lister->module->path);
	result_line(row, "\nIn %s, of %s:", name ?: lister->annotation->name,
		    basename(lister->module->path));
	lister->table = result_table(row, "instructions");
	result_text_columns(lister->table, columns);
	if (code->bytes) {
		calls = plugin_calls("disassembler", "disassemble");
		calls->disassemble(code, add_instruction, lister);
	}
	/* The kernel's code, and a JIT compiler's, are in no file. */
	while (lister->next < lister->end)
		add_instruction((*lister->next)->offset - code->offset +
					code->address,
				1, "?", "", lister);
}

void annotation_add_tables(struct result *result,
			   const struct annotation *annotation)
{
	struct hit **hit = annotation->hits, **end = hit + annotation->nr_hits;
	struct result_table *functions;

	result_csv_columns(
		result,
		"kind,percent,samples,file,line,address,text,function,module,event,version");
	add_lines(result_top(result), annotation);
	functions = result_table(result_top(result), "functions");
	while (hit < end) {
		const struct perfctr_code *code = perfctr_symbols_code(
			(*hit)->module->symbols, (*hit)->offset);
		struct lister lister = { .annotation = annotation,
					 .module = (*hit)->module,
					 .code.offset = (*hit)->offset,
					 .next = hit };

		if (code)
			lister.code = *code;
		do
			hit++;
		while (hit < end && (*hit)->module == lister.module &&
		       (*hit)->offset - lister.code.offset < lister.code.size);
		lister.end = hit;
		add_function(result_row(functions), &lister);
	}
}
