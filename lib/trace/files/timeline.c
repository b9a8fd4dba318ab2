// SPDX-License-Identifier: LGPL-2.1-or-later
#include "lib/trace/timeline.h"

#include "lib/trace/decode.h"

bool trace_begins_with_parent(const struct trace_item *item)
{
	/* Such a task is delivered from its place on its track's stack. */
	const struct trace_task *task = (const struct trace_task *)item;

	return item->kind == TRACE_ITEM_TASK && item->nests && item->parent &&
	       task[-1].item.at.ns == item->at.ns;
}

bool trace_find_clock(struct trace *trace, struct trace_clock *clock)
{
	*clock = (struct trace_clock){};
	for (const struct trace_sites *sites = decoder_of(trace)->sites; sites;
	     sites = sites->next) {
		const struct trace_dictionary *dictionary = sites->dictionary;

		if (dictionary->nr_setups &&
		    (!clock->hz || dictionary->setups[0]->clock.ns < clock->ns))
			*clock = dictionary->setups[0]->clock;
	}
	return clock->hz;
}

struct trace *trace_open_empty(const struct trace_options *options)
{
	return trace_new(options);
}

struct trace_name *trace_make_name(struct trace *trace, const char *domain,
				   const char *text)
{
	return trace_name_of(decoder_of(trace), domain, text);
}

struct trace_track *trace_make_track(struct trace *trace,
				     const struct trace_track *like)
{
	struct decoder *decoder = decoder_of(trace);
	struct trace_track *track = trace_add_track(decoder, like);

	if (track == &decoder->any_track)
		return NULL;
	track->group = trace_string(decoder, like->group);
	return track;
}
