// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The names of the kernel's functions go with the boot, and a JIT compiler's are in
 * /tmp. So a recording keeps those that it needs, in a feature: a line with its
 * version, and then for each source a line "#NAME" and lines of "START SIZE NAME".
 */
#include "../symbols/calls.h"
#include "reader.h"

#define LISTINGS_START "perfctr listings 1\n"

static const char *source_of(const struct history_module *module)
{
	return module->kind == MODULE_KERNEL ? KERNEL_NAME :
					       module->public.path;
}

static FILE *open_kept(const struct perfctr_recording *recording,
		       const char *source)
{
	const struct perf_feature *kept =
		&recording->features[FEATURE_LISTINGS];
	size_t length = strlen(LISTINGS_START);
	char heading[64], *start, *end, *next;

	if (kept->size < length || memcmp(kept->data, LISTINGS_START, length))
		return NULL;
	length = snprintf(heading, sizeof(heading), "\n#%s\n", source);
	start = memmem(kept->data, kept->size, heading, strlen(heading));
	if (!start)
		return NULL;
	start += length - 1;
	end = kept->data + kept->size;
	next = memmem(start, end - start, "\n#", 2);
	return fmemopen(start, (next ? next + 1 : end) - start, "r");
}

struct history_module *reader_jit_module(struct perfctr_recording *recording,
					 uint32_t pid)
{
	struct history *history = &recording->history;
	struct history_module *module =
		pair_table_get(&recording->jit_maps, pid, 0);
	char path[32];
	FILE *file;

	if (module)
		return module->kind == MODULE_JIT ? module : NULL;
	sprintf(path, JIT_MAP_PATH, pid);
	file = open_kept(recording, path) ?:
		       jit_maps_open(recording->held_maps, pid);
	if (file) {
		fclose(file);
		module = history_module(history, path, "", 0);
	}
	if (module)
		module->kind = MODULE_JIT;
	pair_table_put(&recording->jit_maps, pid, 0,
		       module ?: history->unknown);
	return module;
}

int reader_open_listed(const struct perfctr_recording *recording,
		       const struct history_module *module,
		       struct perfctr_symbols **symbols)
{
	const struct symbols_calls *calls = symbols_plugin();
	uint32_t pid;
	FILE *file;
	int error;

	if (!calls)
		return -errno;
	file = open_kept(recording, source_of(module));
	if (!file && module->kind == MODULE_KERNEL)
		return reader_check_module(recording, module) ?:
			       calls->open(KERNEL_NAME, NULL, symbols);
	if (!file && sscanf(module->public.path, JIT_MAP_PATH, &pid) == 1)
		file = jit_maps_open(recording->held_maps, pid);
	if (!file)
		return error_explain(ENOENT, "cannot read %s: %m",
				     module->public.path);
	error = calls->open_listing(file, symbols);
	fclose(file);
	return error;
}

/* All of the kernel's modules have the one source. */
static void keep_source(const struct perfctr_recording *recording,
			const struct history_module *module, FILE *out)
{
	const struct pair_table *places = &recording->history.places;
	struct perfctr_symbols *symbols = NULL;

	for (size_t i = 0; i < places->room; i++) {
		const struct perfctr_place *place = places->slots[i].value;
		const struct history_module *owner =
			place ? (const void *)place->module : NULL;

		if (!owner || owner->kind != module->kind ||
		    (owner != module && owner->kind == MODULE_JIT))
			continue;
		if (!symbols) {
			if (reader_open_listed(recording, module, &symbols))
				return;
			fprintf(out, "#%s\n", source_of(module));
		}
		symbols_plugin()->list_function(symbols, place->offset, out);
	}
	perfctr_symbols_close(symbols);
}

int reader_keep_listed(struct perfctr_recording *recording)
{
	const struct pair_table *maps = &recording->jit_maps;
	struct perf_feature kept = {};
	FILE *out = open_memstream(&kept.data, &kept.size);

	if (!out)
		return reader_no_memory(recording);
	fputs(LISTINGS_START, out);
	keep_source(recording, recording->history.kernel, out);
	for (size_t i = 0; i < maps->room; i++) {
		const struct history_module *module = maps->slots[i].value;

		if (module && module->kind == MODULE_JIT && module->has_samples)
			keep_source(recording, module, out);
	}
	if (fclose(out))
		return reader_no_memory(recording);
	free(recording->features[FEATURE_LISTINGS].data);
	recording->features[FEATURE_LISTINGS] = kept;
	return 0;
}
