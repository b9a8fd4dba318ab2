// SPDX-License-Identifier: LGPL-2.1-or-later
/* The archive has its plug-ins inside it. */
#include <string.h>

#include "../definitions/json.h"
#include "../events/native.h"
#include "../sampling/zstd.h"
#include "../symbols/calls.h"

int plugin_load(enum plugin plugin, const void **calls)
{
	static const void *const tables[NR_PLUGINS] = {
		[PLUGIN_NATIVE] = &perfctr_native_calls,
		[PLUGIN_SYMBOLS] = &perfctr_symbols_calls,
		[PLUGIN_JSON] = &perfctr_json_calls,
		[PLUGIN_ZSTD] = &perfctr_zstd_calls,
	};

	*calls = tables[plugin];
	return 0;
}

void plugin_directory(char path[PATH_MAX])
{
	strcpy(path, PLUGIN_DIRECTORY);
}
