// SPDX-License-Identifier: LGPL-2.1-or-later
/* The archive has its plug-ins inside it. */
#include "../events/native.h"
#include "../symbols/calls.h"

int plugin_load(enum plugin plugin, const void **calls)
{
	static const void *const tables[NR_PLUGINS] = {
		[PLUGIN_NATIVE] = &perfctr_native_calls,
		[PLUGIN_SYMBOLS] = &perfctr_symbols_calls,
	};

	*calls = tables[plugin];
	return 0;
}
