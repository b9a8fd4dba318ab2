// SPDX-License-Identifier: LGPL-2.1-or-later
/* What threads refer to by number: their events and measuring costs, and sites. */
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

struct trace_sites *trace_add_sites(struct trace *trace,
				    struct trace_dictionary *dictionary)
{
	struct decoder *decoder = decoder_of(trace);
	struct trace_sites *sites = trace_allocate(decoder, sizeof(*sites));

	if (!sites)
		return NULL;
	sites->decoder = decoder;
	sites->dictionary = dictionary ?: &sites->own;
	sites->next = decoder->sites;
	decoder->sites = sites;
	return sites;
}

struct trace_process *trace_add_process(struct trace_sites *sites, uint32_t pid,
					const char *name)
{
	struct decoder *decoder = sites->decoder;
	struct trace_process *process =
		trace_allocate(decoder, sizeof(*process));

	if (!process)
		return NULL;
	process->decoder = decoder;
	process->sites = sites;
	process->pid = pid;
	process->name = trace_string(decoder, name);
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

static const char *end_of(const union trace_head *record)
{
	return (const char *)(record + record->words);
}

static struct trace_site *resolve(struct decoder *decoder,
				  const struct trace_site_record *record)
{
	struct trace_site *site = trace_allocate(decoder, sizeof(*site));
	const char *strings[4] = { "", "", "", "" };

	if (!site)
		return NULL;
	split_strings(record->strings, end_of(&record->head), strings, 4);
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

/* Appends a copy of @size bytes to an array of pointers. */
static int append_copy(void *array, uint32_t *count, const void *item,
		       size_t size)
{
	void **items, *copy;

	memcpy(&items, array, sizeof(items));
	/* The capacity is the next power of two. */
	if (!(*count & (*count - 1)))
		items = reallocarray(items, 2ULL * *count ?: 1, sizeof(*items));
	if (!items)
		return ENOMEM;
	memcpy(array, &items, sizeof(items));
	copy = malloc(size);
	if (!copy)
		return ENOMEM;
	items[(*count)++] = memcpy(copy, item, size);
	return 0;
}

static int define_setup(struct trace_dictionary *dictionary,
			const struct trace_setup_record *record)
{
	if (record->head.words * sizeof(uint64_t) < sizeof(*record) ||
	    record->head.site != dictionary->nr_setups + 1 || !record->clock.hz)
		return EINVAL;
	return append_copy(&dictionary->setups, &dictionary->nr_setups,
			   &(struct trace_setup){ .clock = record->clock,
						  .modes =
							  record->head.detail },
			   sizeof(struct trace_setup));
}

static int define_event(struct trace_setup *setup,
			const union trace_head *record)
{
	const char *name;

	if (setup->nr_events == TRACE_MAX_EVENTS ||
	    !split_strings((const char *)(record + 1), end_of(record), &name,
			   1))
		return EINVAL;
	setup->events[setup->nr_events] = strdup(name);
	if (!setup->events[setup->nr_events])
		return ENOMEM;
	setup->nr_events++;
	if (record->detail == TRACE_EVENT_DEAD)
		setup->dead |= 1U << setup->nr_events;
	return 0;
}

static int define_costs(struct trace_setup *setup,
			const union trace_head *record)
{
	size_t nr_items = (record->words - 1) / TRACE_NR_GAPS;

	if (!nr_items || nr_items > TRACE_MAX_AMOUNTS)
		return EINVAL;
	for (int gap = 0; gap < TRACE_NR_GAPS; gap++)
		memcpy(setup->costs.gaps[gap / TRACE_NR_EDGES]
					[gap % TRACE_NR_EDGES],
		       record + 1 + gap * nr_items,
		       nr_items * sizeof(uint64_t));
	return 0;
}

int trace_define(struct trace_dictionary *dictionary,
		 const union trace_head *record)
{
	const struct trace_site_record *site = (const void *)record;
	size_t size = record->words * sizeof(*record);
	/* Version 1 has one setup, and no number for it. */
	uint32_t number = record->site ?: 1;
	struct trace_setup *setup = number <= dictionary->nr_setups ?
					    dictionary->setups[number - 1] :
					    NULL;
	const char *strings[3];

	switch (record->type) {
	case TRACE_SETUP:
		return define_setup(dictionary, (const void *)record);
	case TRACE_EVENT_NAME:
		return setup ? define_event(setup, record) : EINVAL;
	case TRACE_COSTS:
		return setup ? define_costs(setup, record) : EINVAL;
	case TRACE_SITE:
	case TRACE_CODE_SITE:
		if (record->site != dictionary->nr_sites + 1 ||
		    !split_strings(site->strings, end_of(record), strings, 3))
			return EINVAL;
		return append_copy(&dictionary->sites, &dictionary->nr_sites,
				   record, size);
	default:
		return 0;
	}
}

static void free_sites(struct trace_sites *sites)
{
	struct trace_dictionary *own = &sites->own;

	for (uint32_t i = 0; i < own->nr_setups; i++) {
		while (own->setups[i]->nr_events)
			free(own->setups[i]
				     ->events[--own->setups[i]->nr_events]);
		free(own->setups[i]);
	}
	for (uint32_t i = 0; i < own->nr_sites; i++)
		free(own->sites[i]);
	for (uint32_t i = 0; i < sites->nr_known; i++)
		free(sites->known[i]);
	free(own->setups);
	free(own->sites);
	free(sites->known);
	free(sites);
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
		free(process);
	}
	while (decoder->sites) {
		struct trace_sites *sites = decoder->sites;

		decoder->sites = sites->next;
		free_sites(sites);
	}
	tdestroy(decoder->modules, free_module);
}
