/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What this directory, a plug-in, offers. <perfctr/symbols.h> describes it. */
#ifndef PERFCTR_SYMBOLS_CALLS_H
#define PERFCTR_SYMBOLS_CALLS_H

#include <perfctr/symbols.h>

#include "../plugins/plugin.h"
#include "caller.h"

int object_build_id(const char *path, char build_id[PERFCTR_BUILD_ID_SIZE]);
int object_keep(const char *path, const char *build_id);
typeof(perfctr_caller_rule) caller_find_rule;

struct symbols_calls {
	int (*open)(const char *path, const char *build_id,
		    struct perfctr_symbols **symbols);
	typeof(perfctr_symbols_close) *close;
	typeof(perfctr_symbols_function) *function;
	typeof(perfctr_symbols_line) *line;
	typeof(object_build_id) *build_id;
	typeof(object_keep) *keep;
	typeof(caller_find_rule) *caller_rule;
};

extern PLUGIN_EXPORT const struct symbols_calls perfctr_symbols_calls;

#endif
