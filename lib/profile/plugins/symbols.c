// SPDX-License-Identifier: LGPL-2.1-or-later
/* The calls of <perfctr/symbols.h>, passed on to their plug-in. */
#include "../symbols/calls.h"
#include "lib/util/error.h"

const struct symbols_calls *symbols_plugin(void)
{
	const void *calls;

	return plugin_load(PLUGIN_SYMBOLS, &calls) ? NULL : calls;
}

struct perfctr_symbols *perfctr_symbols_open(const char *path,
					     const char *build_id)
{
	const struct symbols_calls *calls = symbols_plugin();
	struct perfctr_symbols *symbols;

	if (!calls || error_to_public(calls->open(path, build_id, &symbols)))
		return NULL;
	return symbols;
}

void perfctr_symbols_close(struct perfctr_symbols *symbols)
{
	if (symbols)
		symbols_plugin()->close(symbols);
}

const char *perfctr_symbols_function(struct perfctr_symbols *symbols,
				     uint64_t offset)
{
	return symbols_plugin()->function(symbols, offset);
}

const char *perfctr_symbols_line(struct perfctr_symbols *symbols,
				 uint64_t offset, unsigned int *line)
{
	return symbols_plugin()->line(symbols, offset, line);
}

int perfctr_symbols_build_id(const char *path,
			     char build_id[PERFCTR_BUILD_ID_SIZE])
{
	const struct symbols_calls *calls = symbols_plugin();

	build_id[0] = '\0';
	return calls ? error_to_public(calls->build_id(path, build_id)) : -1;
}

int perfctr_symbols_keep(const char *path, const char *build_id)
{
	const struct symbols_calls *calls = symbols_plugin();

	return calls ? error_to_public(calls->keep(path, build_id, -1)) : -1;
}

const struct perfctr_frame *
perfctr_symbols_frame(struct perfctr_symbols *symbols, uint64_t offset,
		      unsigned int flags)
{
	return symbols_plugin()->frame(symbols, offset, flags);
}

const struct perfctr_code *perfctr_symbols_code(struct perfctr_symbols *symbols,
						uint64_t offset)
{
	return symbols_plugin()->code(symbols, offset);
}
