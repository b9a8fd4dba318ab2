// SPDX-License-Identifier: LGPL-2.1-or-later
/* libperfctr's event names. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "lib/perfctr/events.h"

void fuzz_seeds(void)
{
	for (unsigned int i = 0; perfctr_event_generic_name(i); i += 4)
		fuzz_seed_text(perfctr_event_generic_name(i));
	fuzz_seed_text(" CPU-Cycles : uk\r\n");
	fuzz_seed_text("cs:h:u");
	fuzz_seed_text("l1d-miss-speculative-read/name='a,b',period=0x9/k");
	fuzz_seed_text("r1a2B:k");
	fuzz_seed_text("rffffffffffffffff");
}

static void check_same(const char *name, const struct perfctr_set_event *event)
{
	struct perfctr_set_event again;

	assert(!perfctr_event_parse(name, &again));
	assert(!memcmp(&again, event, sizeof(again)));
}

static void check_description(const struct perfctr_set_event *event)
{
	char name[64], full[2 * sizeof(name)];

	perfctr_event_describe(event, name, sizeof(name));
	snprintf(full, sizeof(full), "%s/%s=%llu/%s%s%s", name,
		 event->flags & PERFCTR_EVENT_FREQUENCY ? "freq" : "period",
		 event->period, event->flags & PERFCTR_EVENT_USER ? "u" : "",
		 event->flags & PERFCTR_EVENT_KERNEL ? "k" : "",
		 event->flags & PERFCTR_EVENT_HYPERVISOR ? "h" : "");
	check_same(full, event);
}

static void check_case_and_spaces(const char *name,
				  const struct perfctr_set_event *event)
{
	char *typed;

	assert(asprintf(&typed, " \t%s \r\n", name) > 0);
	for (char *letter = typed; *letter; letter++)
		if (*letter != 'h') /* perf's :H is another modifier */
			*letter = toupper((unsigned char)*letter);
	check_same(typed, event);
	free(typed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *name = fuzz_text(data, size);
	struct perfctr_set_event event;

	if (perfctr_event_parse(name, &event)) {
		assert(errno == ENOENT || errno == EINVAL);
		assert(*perfctr_error_message());
		return 0;
	}
	check_description(&event);
	check_case_and_spaces(name, &event);
	return 0;
}
