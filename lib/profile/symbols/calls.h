/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What this directory, a plug-in, offers. <perfctr/symbols.h> describes it. */
#ifndef PERFCTR_SYMBOLS_CALLS_H
#define PERFCTR_SYMBOLS_CALLS_H

#include <perfctr/symbols.h>

#include "../plugins/plugin.h"
#include "object.h"
#include "unwind_rule.h"

struct symbols_calls {
	int (*open)(const char *path, const char *build_id,
		    struct perfctr_symbols **symbols);
	/* From lines of "START SIZE NAME" in hex, as a JIT compiler writes them. */
	int (*open_listing)(FILE *file, struct perfctr_symbols **symbols);
	/* Writes such a line for the function at a place, unless it has done so. */
	void (*list_function)(struct perfctr_symbols *symbols, uint64_t offset,
			      FILE *out);
	typeof(perfctr_symbols_close) *close;
	typeof(perfctr_symbols_function) *function;
	typeof(perfctr_symbols_line) *line;
	typeof(perfctr_symbols_frame) *frame;
	typeof(perfctr_symbols_code) *code;
	typeof(object_build_id) *build_id;
	typeof(object_keep) *keep;
	typeof(perfctr_object_open) *open_object;
	typeof(unwind_tables_open) *open_tables;
	typeof(unwind_tables_close) *close_tables;
	typeof(unwind_tables_rule) *rule;
};

extern PLUGIN_EXPORT const struct symbols_calls perfctr_symbols_calls;

/* NULL, with errno and a message, only before the first success. */
const struct symbols_calls *symbols_plugin(void);

#endif
