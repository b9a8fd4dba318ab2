// SPDX-License-Identifier: LGPL-2.1-or-later
/* From the number of a site to its name, through the symbols if it is code. */
#include <errno.h>
#include <inttypes.h>
#include <perfctr/symbols.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "decode.h"

struct module {
	const char *path, *build_id;
	struct perfctr_symbols *symbols;
	bool tried;
};

static int compare_modules(const void *a, const void *b)
{
	const struct module *left = a, *right = b;

	return strcmp(left->path, right->path) ?:
		       strcmp(left->build_id, right->build_id);
}

static struct perfctr_symbols *
open_symbols(struct decoder *decoder, const char *path, const char *build_id)
{
	struct perfctr_symbols *symbols = NULL;
	char stamp[TRACE_STAMP_SIZE];

	trace_stamp(path, stamp);
	if (*build_id != *stamp)
		symbols = perfctr_symbols_open(path, build_id);
	else if (!strcmp(build_id, stamp))
		symbols = perfctr_symbols_open(path, NULL);
	else
		perfctr_error_set(ESTALE,
				  "%s has changed since it was recorded", path);
	if (!symbols)
		trace_warn(
			decoder,
			"showing offsets for functions that are not exported: %s",
			perfctr_error_message());
	return symbols;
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
	if (!module->tried)
		module->symbols = open_symbols(decoder, path, build_id);
	module->tried = true;
	return module->symbols;
}

/*
 * A function may hold many parallel constructs, each with a team of its own. A
 * line is not enough to tell them apart, since GCC gives neighbours the same.
 */
static struct trace_name *name_construct(struct decoder *decoder,
					 const char *function,
					 unsigned int line, uint64_t offset)
{
	char text[TRACE_MAX_TEXT];
	int length = snprintf(text, sizeof(text),
			      line ? "%.4000s:%u" : "%.4000s", function, line);

	for (unsigned int next = 2;; next++) {
		struct trace_name *name =
			trace_name_of(decoder, TRACE_OPENMP_DOMAIN, text);

		if (name && !name->construct)
			name->construct = offset;
		if (!name || name->construct == offset)
			return name;
		snprintf(text + length, sizeof(text) - length, " #%u", next);
	}
}

static void resolve_code(struct decoder *decoder, struct trace_site *site,
			 const char *const strings[4], uint64_t offset)
{
	const char *path = strings[2], *function = NULL, *file = NULL;
	struct perfctr_symbols *symbols = symbols_of(decoder, path, strings[1]);
	char place[320];

	if (symbols) {
		function = perfctr_symbols_function(symbols, offset);
		file = perfctr_symbols_line(symbols, offset, &site->line);
	}
	if (!function && *strings[3])
		function = strings[3];
	snprintf(place, sizeof(place), "%.255s%s%#" PRIx64, basename(path),
		 *path ? "+" : "", offset);
	if (function && !strcmp(strings[0], TRACE_OPENMP_DOMAIN))
		site->name = name_construct(decoder, function,
					    file ? site->line : 0, offset);
	else
		site->name =
			trace_name_of(decoder, strings[0], function ?: place);
	site->file = trace_string(decoder, file ?: "");
}

static struct trace_site *resolve(struct decoder *decoder,
				  const struct trace_site_record *record)
{
	struct trace_site *site = trace_allocate(decoder, sizeof(*site));
	const char *strings[4] = { "", "", "", "" };

	if (!site)
		return NULL;
	trace_site_strings(record, strings, 4);
	if (record->head.type == TRACE_CODE_SITE) {
		resolve_code(decoder, site, strings, record->place);
	} else {
		site->name = trace_name_of(decoder, strings[0], strings[1]);
		site->file = trace_string(decoder, strings[2]);
		site->line = record->place;
	}
	if (!site->name) {
		free(site);
		return NULL;
	}
	if (!*site->name->file) {
		site->name->file = site->file;
		site->name->line = site->line;
	}
	return site;
}

static struct trace_site *find(struct trace_sites *sites, uint32_t index)
{
	struct trace_site **known;
	size_t count;

	if (index >= sites->dictionary->nr_sites)
		return NULL;
	if (index >= sites->nr_known) {
		count = MAX(2ULL * sites->nr_known, index + 1);
		known = trace_allocate(sites->decoder, count * sizeof(*known));
		if (!known)
			return NULL;
		for (uint32_t i = 0; i < sites->nr_known; i++)
			known[i] = sites->known[i];
		free(sites->known);
		sites->known = known;
		sites->nr_known = count;
	}
	if (!sites->known[index] && sites->dictionary->sites[index])
		sites->known[index] = resolve(sites->decoder,
					      sites->dictionary->sites[index]);
	return sites->known[index];
}

void trace_resolve_sites(struct trace_sites *sites)
{
	for (uint32_t i = 0; i < sites->own.nr_sites; i++) {
		find(sites, i);
		free(sites->own.sites[i]);
		sites->own.sites[i] = NULL;
	}
}

const struct trace_site *trace_find_site(struct trace_process *process,
					 uint32_t number)
{
	struct trace_site *site = find(process->sites, number - 1);
	struct decoder *decoder = process->decoder;

	if (site)
		return site;
	if (!decoder->met_unknown_site)
		trace_lack(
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

void trace_free_modules(struct decoder *decoder)
{
	tdestroy(decoder->modules, free_module);
}
