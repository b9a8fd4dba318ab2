// SPDX-License-Identifier: LGPL-2.1-or-later
/* The shared library's plug-ins are in a directory of its release, beside it. */
#include <dlfcn.h>
#include <limits.h>
#include <stdatomic.h>
#include <string.h>

#include "lib/util/error.h"
#include "plugin.h"

static const void *_Atomic loaded[NR_PLUGINS];

static const struct {
	const char *file, *table, *purpose;
} plugins[NR_PLUGINS] = {
	[PLUGIN_NATIVE] = { "native.so", "perfctr_native_calls",
			    "look up native event names" },
	[PLUGIN_SYMBOLS] = { "symbols.so", "perfctr_symbols_calls",
			     "read symbols" },
	[PLUGIN_JSON] = { "json.so", "perfctr_json_calls", "read definitions" },
	[PLUGIN_ZSTD] = { "zstd.so", "perfctr_zstd_calls", "decompress" },
};

/* Not $ORIGIN in the path: a sanitizer's dlopen() would put its own there. */
void plugin_directory(char path[PATH_MAX])
{
	const char *name = "/perfctr-" PERFCTR_VERSION;
	Dl_info unused;
	void *self;

	if (dladdr1(plugins, &unused, &self, RTLD_DL_LINKMAP) &&
	    !dlinfo(self, RTLD_DI_ORIGIN, path) &&
	    strlen(path) + strlen(name) < PATH_MAX)
		strcat(path, name);
	else
		path[0] = '\0';
}

static void *open_beside_us(const char *file)
{
	char path[PATH_MAX + NAME_MAX];

	plugin_directory(path);
	return dlopen(strcat(strcat(path, "/"), file), RTLD_NOW);
}

/* Threads that race get the same table. A failure may pass, so it is not saved. */
int plugin_load(enum plugin plugin, const void **calls)
{
	void *handle;

	*calls = loaded[plugin];
	if (*calls)
		return 0;
	handle = open_beside_us(plugins[plugin].file);
	*calls = handle ? dlsym(handle, plugins[plugin].table) : NULL;
	if (!*calls)
		return error_explain(
			ELIBACC,
			"cannot %s: %s; install libperfctr-profile whole, with the libraries that it needs",
			plugins[plugin].purpose, dlerror());
	loaded[plugin] = *calls;
	return 0;
}
