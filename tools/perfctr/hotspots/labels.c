// SPDX-License-Identifier: LGPL-2.1-or-later
/* Naming places and threads, once each. */
#include <errno.h>
#include <perfctr/set.h>
#include <search.h>
#include <string.h>

#include "cli/message.h"
#include "cli/progress.h"
#include "hotspots.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_modules(const struct perfctr_module *a,
			   const struct perfctr_module *b)
{
	if (!a || !b)
		return COMPARE(!b, !a);
	return strcmp(a->path, b->path) ?: strcmp(a->build_id, b->build_id);
}

int label_compare(const void *left, const void *right)
{
	const struct label *a = left, *b = right;
	int order = COMPARE(a->pid, b->pid) ?: COMPARE(a->tid, b->tid);

	if (order || a->tid) /* a thread's name may change */
		return order;
	order = strcmp(a->name, b->name) ?:
					   compare_modules(a->module, b->module);
	if (order)
		return order;
	return strcmp(a->file ?: "", b->file ?: "") ?:
		       COMPARE(a->line, b->line);
}

static struct label *intern(struct hotspots *hotspots, struct label wanted)
{
	struct label **known = tfind(&wanted, &hotspots->labels, label_compare);
	struct label *label;

	if (known)
		return *known;
	label = allocated(malloc(sizeof(*label)));
	*label = wanted;
	allocated(tsearch(label, &hotspots->labels, label_compare));
	hotspots->nr_labels++;
	return label;
}

static struct perfctr_symbols *symbols_of(struct hotspots *hotspots,
					  struct perfctr_module *module)
{
	static char unavailable;

	if (module->user)
		return module->user == &unavailable ? NULL : module->user;
	module->user = perfctr_recording_symbols(hotspots->recording, module);
	if (module->user)
		return allocated(pair_table_put(&hotspots->symbols,
						(uintptr_t)module, 0,
						module->user));
	if (errno != ENODATA) {
		progress_clear();
		warn_user("some functions have no name: %s",
			  perfctr_error_message());
	}
	module->user = &unavailable;
	return NULL;
}

struct label *label_of_place(struct hotspots *hotspots,
			     struct perfctr_place *place)
{
	struct label label = { .module = place->module };
	struct perfctr_symbols *symbols;

	if (hotspots->grouping == BY_MODULE) {
		label.name = basename(place->module->path);
		return intern(hotspots, label);
	}
	symbols = symbols_of(hotspots, place->module);
	if (symbols)
		label.name = perfctr_symbols_function(symbols, place->offset);
	if (symbols && hotspots->grouping == BY_LINE)
		label.file = perfctr_symbols_line(symbols, place->offset,
						  &label.line);
	label.name = label.name ?: UNKNOWN_NAME;
	return intern(hotspots, label);
}

struct label *label_of_thread(struct hotspots *hotspots,
			      const struct perfctr_sample *sample)
{
	bool by_id = hotspots->grouping == BY_THREAD;
	const struct label wanted = {
		.name = sample->thread_name ?: UNKNOWN_NAME,
		.pid = by_id ? sample->pid : 0,
		.tid = by_id ? sample->tid : 0,
	};
	uint64_t ids = (uint64_t)wanted.pid << 32 | (uint32_t)wanted.tid;
	struct label *label =
		pair_table_get(&hotspots->threads, ids, (uintptr_t)wanted.name);

	if (label)
		return label;
	label = intern(hotspots, wanted);
	label->name = wanted.name; /* a thread goes by its latest */
	return allocated(pair_table_put(&hotspots->threads, ids,
					(uintptr_t)wanted.name, label));
}

char *label_frame_name(struct label *label)
{
	const char *module = label->module ? basename(label->module->path) : "";
	char **name = &label->frame_name;
	int ret;

	if (*name)
		return *name;
	if (label->tid)
		ret = asprintf(name, "%s %d/%d", label->name, label->pid,
			       label->tid);
	else if (label->file)
		ret = asprintf(name, "%s %s:%u", label->name,
			       basename(label->file), label->line);
	else if (*module && !strcmp(label->name, UNKNOWN_NAME))
		ret = asprintf(name, *module == '[' ? "%s" : "[%s]", module);
	else
		ret = asprintf(name, "%s", label->name);
	return allocated(ret < 0 ? NULL : *name);
}
