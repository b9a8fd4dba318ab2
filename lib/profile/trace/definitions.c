// SPDX-License-Identifier: LGPL-2.1-or-later
/* A process's records: its events, its measuring costs and its sites. */
#include <inttypes.h>
#include <perfctr/symbols.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "decode.h"

struct module {
	const char *path, *build_id;
	struct perfctr_symbols *symbols;
	bool tried;
};

struct trace_process *
trace_add_process(struct trace *trace,
		  const struct trace_process_header *header)
{
	struct decoder *decoder = decoder_of(trace);
	struct trace_process *process =
		trace_allocate(decoder, sizeof(*process));

	if (!process)
		return NULL;
	process->decoder = decoder;
	process->pid = header->pid;
	process->stopped = header->stopped;
	process->name = trace_string(decoder, header->name);
	process->clock = header->clock;
	process->next = decoder->processes;
	decoder->processes = process;
	return process;
}

static int compare_modules(const void *a, const void *b)
{
	const struct module *left = a, *right = b;

	return strcmp(left->path, right->path) ?:
		       strcmp(left->build_id, right->build_id);
}

static struct perfctr_symbols *
symbols_of(struct decoder *decoder, const char *path, const char *build_id)
{
	const struct module key = { .path = trace_string(decoder, path),
				    .build_id =
					    trace_string(decoder, build_id) };
	struct module *module = trace_intern(decoder, &decoder->modules, &key,
					     sizeof(key), compare_modules);

	if (!module || !*path)
		return NULL;
	if (!module->tried) {
		module->tried = true;
		module->symbols = perfctr_symbols_open(path, build_id);
		if (!module->symbols)
			trace_warn(decoder, "showing offsets for functions: %s",
				   perfctr_error_message());
	}
	return module->symbols;
}

static void resolve_code(struct decoder *decoder, struct trace_site *site,
			 const char *const strings[3], uint64_t offset)
{
	const char *path = strings[2], *function = NULL, *file = NULL;
	struct perfctr_symbols *symbols = symbols_of(decoder, path, strings[1]);
	char place[320];

	if (symbols) {
		function = perfctr_symbols_function(symbols, offset);
		file = perfctr_symbols_line(symbols, offset, &site->line);
	}
	snprintf(place, sizeof(place), "%.255s%s%#" PRIx64, basename(path),
		 *path ? "+" : "", offset);
	site->name = trace_name_of(decoder, strings[0], function ?: place);
	site->file = trace_string(decoder, file ?: "");
}

static bool split_strings(const char *next, const char *end,
			  const char **strings, int count)
{
	for (int i = 0; i < count; i++) {
		const char *nul = next < end ? memchr(next, 0, end - next) :
					       NULL;

		if (!nul)
			return false;
		strings[i] = next;
		next = nul + 1;
	}
	return true;
}

static bool define_site(struct trace_process *process,
			const struct trace_site_record *record, const char *end)
{
	struct decoder *decoder = process->decoder;
	struct trace_process_site **sites, *added;
	struct trace_site site = { 0 };
	const char *strings[3];

	if (record->head.site != process->nr_sites + 1 ||
	    !split_strings(record->strings, end, strings, 3))
		return false;
	if (record->head.type == TRACE_CODE_SITE) {
		resolve_code(decoder, &site, strings, record->place);
	} else {
		site.name = trace_name_of(decoder, strings[0], strings[1]);
		site.file = trace_string(decoder, strings[2]);
		site.line = record->place;
	}
	if (!site.name)
		return false;
	if (!*site.name->file) {
		site.name->file = site.file;
		site.name->line = site.line;
	}
	sites = trace_grow(decoder, process->sites, process->nr_sites,
			   sizeof(*sites));
	if (!sites)
		return false;
	process->sites = sites;
	added = trace_allocate(decoder, sizeof(*added));
	if (!added)
		return false;
	added->site = site;
	sites[process->nr_sites++] = added;
	return true;
}

bool trace_define(struct trace_process *process, const union trace_head *record)
{
	const char *end = (const char *)(record + record->words), *name;

	switch (record->type) {
	case TRACE_EVENT_NAME:
		if (process->nr_events == TRACE_MAX_EVENTS ||
		    !split_strings((const char *)(record + 1), end, &name, 1))
			return false;
		process->events[process->nr_events++] =
			trace_string(process->decoder, name);
		return true;
	case TRACE_COSTS:
		if (record->words * sizeof(*record) < sizeof(process->costs))
			return false;
		memcpy(&process->costs, record, sizeof(process->costs));
		return true;
	case TRACE_SITE:
	case TRACE_CODE_SITE:
		return define_site(process, (const void *)record, end);
	default:
		return true;
	}
}

struct trace_process_site *trace_site_at(struct trace_process *process,
					 uint32_t number)
{
	struct decoder *decoder = process->decoder;

	if (number && number <= process->nr_sites)
		return process->sites[number - 1];
	if (!decoder->met_unknown_site)
		trace_warn(
			decoder,
			"the trace is damaged: names that process %u lacks are shown as ?",
			process->pid);
	decoder->met_unknown_site = true;
	return &decoder->unknown_site;
}

static void free_module(void *module)
{
	perfctr_symbols_close(((struct module *)module)->symbols);
	free(module);
}

void trace_free_processes(struct decoder *decoder)
{
	while (decoder->processes) {
		struct trace_process *process = decoder->processes;

		decoder->processes = process->next;
		for (uint32_t i = 0; i < process->nr_sites; i++)
			free(process->sites[i]);
		free(process->sites);
		free(process);
	}
	tdestroy(decoder->modules, free_module);
}
