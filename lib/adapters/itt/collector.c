// SPDX-License-Identifier: LGPL-2.1-or-later
/* The entry point, which each copy of ITT's static part calls once. */
#include <string.h>

#include "collector.h"

static const unsigned char magic[8] = { 0xed, 0xab, 0xab, 0xec,
					0x0d, 0xee, 0xda, 0x30 };

static void *function_named(const char *name)
{
	const struct itt_call *const lists[] = { object_calls, task_calls,
						 value_calls };

	for (size_t i = 0; i < sizeof(lists) / sizeof(*lists); i++)
		for (const struct itt_call *call = lists[i]; call->name; call++)
			if (!strcmp(call->name, name))
				return call->function;
	return NULL;
}

static bool has_slot(const struct itt_global *global, const char *name)
{
	for (const struct itt_slot *slot = global->slots; slot->name; slot++)
		if (!strcmp(slot->name, name))
			return true;
	return false;
}

/* Nothing of @global is kept: its module may be unloaded at any time. */
__attribute__((visibility("default"))) void
__itt_api_init(struct itt_global *global, int groups)
{
	bool recording;

	(void)groups;
	if (!global || memcmp(global->magic, magic, sizeof(magic))) {
		perfctr_tracer_warn(
			"ignoring a copy of ITT that is of an unknown kind");
		return;
	}
	recording = perfctr_tracer_start();
	objects_start();
	/* A copy too old for typed counters may end before the list of them. */
	if (has_slot(global, "__itt_counter_create_typed"))
		counters_adopt(global->counters);
	for (struct itt_slot *slot = global->slots; slot->name; slot++) {
		void *function = function_named(slot->name);

		/* A program may use what it creates, so it always gets that. */
		if (!recording && !strstr(slot->name, "_create") &&
		    strcmp(slot->name, "__itt_get_timestamp"))
			function = NULL;
		__atomic_store_n(slot->pointer, function ?: slot->null_function,
				 __ATOMIC_RELEASE);
	}
}
