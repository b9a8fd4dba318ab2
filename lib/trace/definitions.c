// SPDX-License-Identifier: LGPL-2.1-or-later
/* What threads refer to by number: their events and measuring costs, and sites. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "decode.h"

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
	char title[3 * TRACE_NAME_SIZE];

	if (!process)
		return NULL;
	process->decoder = decoder;
	process->sites = sites;
	process->pid = pid;
	process->source = decoder->source;
	snprintf(title, sizeof(title), "rank %d on %s: %s",
		 decoder->source.rank, decoder->source.host, name);
	process->name = trace_string(decoder,
				     decoder->source.shows_rank ? title : name);
	process->next = decoder->processes;
	decoder->processes = process;
	return process;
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

bool trace_site_strings(const struct trace_site_record *record,
			const char **strings, int count)
{
	return split_strings(record->strings, end_of(&record->head), strings,
			     count);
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
		return -ENOMEM;
	memcpy(array, &items, sizeof(items));
	copy = malloc(size);
	if (!copy)
		return -ENOMEM;
	items[(*count)++] = memcpy(copy, item, size);
	return 0;
}

static int define_setup(struct trace_dictionary *dictionary,
			const struct trace_setup_record *record)
{
	if (record->head.words * sizeof(uint64_t) < sizeof(*record) ||
	    record->head.site != dictionary->nr_setups + 1 || !record->clock.hz)
		return -EINVAL;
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
		return -EINVAL;
	setup->events[setup->nr_events] = strdup(name);
	if (!setup->events[setup->nr_events])
		return -ENOMEM;
	setup->nr_events++;
	if (record->detail == TRACE_EVENT_DEAD)
		setup->dead |= 1U << setup->nr_events;
	return 0;
}

/*
 * Each form was measured by itself. Calls have only one, so the way from a call
 * tells how two forms differ.
 */
static uint64_t gap_between(const struct trace_costs *costs, int from_side,
			    int to_side, int item)
{
	int from = from_side % TRACE_NR_EDGES, to = to_side % TRACE_NR_EDGES;
	const struct trace_costs *first = costs + from_side / TRACE_NR_EDGES;
	const struct trace_costs *second = costs + to_side / TRACE_NR_EDGES;
	int64_t gap;

	if (from == TRACE_EDGE_CALL)
		return second->gaps[from][to][item];
	gap = first->gaps[from][to][item];
	if (to != TRACE_EDGE_CALL)
		gap += second->gaps[TRACE_EDGE_CALL][to][item] -
		       first->gaps[TRACE_EDGE_CALL][to][item];
	return gap > 0 ? gap : 0;
}

static int define_costs(struct trace_setup *setup,
			const union trace_head *record)
{
	size_t nr_items = (record->words - 1) / TRACE_NR_GAPS;

	if (!nr_items || nr_items > TRACE_MAX_AMOUNTS ||
	    record->detail >= TRACE_NR_FORMS)
		return -EINVAL;
	/* They come in order, and each stands in for the forms that are yet to. */
	for (int form = record->detail; form < TRACE_NR_FORMS; form++)
		for (int gap = 0; gap < TRACE_NR_GAPS; gap++)
			memcpy(setup->costs[form].gaps[gap / TRACE_NR_EDGES]
						      [gap % TRACE_NR_EDGES],
			       record + 1 + gap * nr_items,
			       nr_items * sizeof(uint64_t));
	for (int from = 0; from < TRACE_NR_SIDES; from++)
		for (int to = 0; to < TRACE_NR_SIDES; to++)
			for (size_t item = 0; item < nr_items; item++)
				setup->gaps[from][to][item] = gap_between(
					setup->costs, from, to, item);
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
		return setup ? define_event(setup, record) : -EINVAL;
	case TRACE_COSTS:
		return setup ? define_costs(setup, record) : -EINVAL;
	case TRACE_SITE:
	case TRACE_CODE_SITE:
		if (record->site != dictionary->nr_sites + 1 ||
		    !trace_site_strings(site, strings, 3))
			return -EINVAL;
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
}
