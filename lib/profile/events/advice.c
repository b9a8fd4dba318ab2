// SPDX-License-Identifier: LGPL-2.1-or-later
/* Hints and refusals that several sources of names share. */
#include <string.h>

#include "resolve.h"

#define MAX_WORDS 10

/* Each row is one property of a cache, as perf, PAPI and the vendors spell it. */
static const char *const properties[][MAX_WORDS] = {
	{ "l1" },
	{ "l2" },
	{ "l3" },
	{ "l4" },
	{ "llc", "ll_" },
	{ "tlb" },
	{ "stlb" },
	{ "_tc" },
	{ "1d", "2d", "3d", "1-d", "dcache", "dtlb", "d-tlb", "data-", "_dc",
	  "tlb_d" },
	{ "1i", "2i", "1-i", "icache", "itlb", "i-tlb", "instruction-", "_ic",
	  "tlb_i" },
};

static bool has_any(const char *name, const char *const words[MAX_WORDS])
{
	for (int i = 0; i < MAX_WORDS && words[i]; i++)
		if (strcasestr(name, words[i]))
			return true;
	return false;
}

/* One letter tells two caches apart, so the nearest name is often the wrong one. */
void offer_same_cache(struct suggestion *suggestion, const char *name)
{
	struct suggestion with_it = *suggestion;

	suggestion_offer(&with_it, name);
	if (!strcmp(with_it.best, suggestion->best))
		return;
	for (size_t i = 0; i < sizeof(properties) / sizeof(*properties); i++)
		if (has_any(suggestion->typed, properties[i]) &&
		    !has_any(name, properties[i]))
			return;
	*suggestion = with_it;
}

int event_fail_sum(struct named_event *named)
{
	named->is_sum = true;
	return event_fail(
		named->name, EOPNOTSUPP,
		"it is a sum of events here, which only counting takes; name one of them, or use it in a metric");
}

int refuse_topdown_metric(const char *name, const struct named_event *named)
{
	/* Event 0 with a unit mask from 0x80 up is a byte of PERF_METRICS. */
	if (!strcasestr(name, "topdown") ||
	    (named->event.config & 0x80ff) != 0x8000)
		return 0;
	return event_fail(
		named->name, EOPNOTSUPP,
		"this is no counter, but a field of Intel's PERF_METRICS register, which only perf can read; use 'perfctr stat --topdown', or the events that 'perfctr list topdown' calls available");
}
