/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The code that needs libpfm, libdw, json-c or zstd. Loading those costs more than all the rest
 * of a program's start, so the shared library leaves it until they are needed.
 */
#ifndef PROFILE_PLUGIN_H
#define PROFILE_PLUGIN_H

#include <limits.h>

#define PLUGIN_EXPORT __attribute__((visibility("default")))

enum plugin {
	PLUGIN_NATIVE, /* struct native_calls, in events/native.h */
	PLUGIN_SYMBOLS, /* struct symbols_calls, in symbols/calls.h */
	PLUGIN_JSON, /* struct json_calls, in definitions/json.h */
	PLUGIN_ZSTD, /* struct zstd_calls, in sampling/zstd.h */
	NR_PLUGINS
};

/*
 * Gives the plug-in's table of calls, or fails with -ELIBACC. It may take the
 * dynamic loader's lock, so the caller must hold none that a constructor can want.
 */
int plugin_load(enum plugin plugin, const void **calls);

/* Where they and the definitions are installed, or "". The same goes for it. */
void plugin_directory(char path[PATH_MAX]);

#endif
