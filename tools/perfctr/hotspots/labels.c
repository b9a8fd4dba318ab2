// SPDX-License-Identifier: LGPL-2.1-or-later
/* Naming places and threads, once each. */
#include <errno.h>
#include <inttypes.h>
#include <search.h>

#include "cli/message.h"
#include "cli/progress.h"
#include "hotspots.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* For frames that are in no code. */
static struct module no_module = { .path = "", .build_id = "" };

static int compare_strings(const void *a, const void *b)
{
	return strcmp(a, b);
}

const char *hotspots_string(struct hotspots *hotspots, const char *text)
{
	char **known = tfind(text, &hotspots->strings, compare_strings);

	if (!known)
		known = allocated(tsearch(allocated(strdup(text)),
					  &hotspots->strings, compare_strings));
	return *known;
}

static int compare_builds(const struct module *a, const struct module *b)
{
	if (!a || !b)
		return COMPARE(!b, !a);
	return strcmp(a->path, b->path) ?: strcmp(a->build_id, b->build_id);
}

static int compare_modules(const void *left, const void *right)
{
	const struct module *a = left, *b = right;

	return compare_builds(a, b) ?: COMPARE(a->input, b->input);
}

int label_compare(const void *left, const void *right)
{
	const struct label *a = left, *b = right;
	int order = COMPARE(a->part, b->part) ?: COMPARE(a->pid, b->pid);

	if (!order)
		order = COMPARE(a->tid, b->tid) ?: COMPARE(a->cpu, b->cpu);
	if (order || a->tid) /* a thread's name may change */
		return order;
	order = strcmp(a->name, b->name) ?:
					   compare_builds(a->module, b->module);
	if (order)
		return order;
	return strcmp(a->file ?: "", b->file ?: "") ?:
		       COMPARE(a->line, b->line);
}

static struct label *intern(struct hotspots *hotspots, struct label wanted)
{
	struct label **known = tfind(&wanted, &hotspots->labels, label_compare);
	unsigned int count = hotspots->nr_labels;
	struct label *label;

	if (known)
		return *known;
	label = allocated(malloc(sizeof(*label)));
	*label = wanted;
	label->brief = label->brief ?: label->name;
	label->is_wanted =
		label->module ? filter_has_function(hotspots->filter.functions,
						    label->name, label->brief) :
				true;
	if (hotspots->full_names)
		label->brief = label->name;
	allocated(tsearch(label, &hotspots->labels, label_compare));
	if (!(count & (count - 1)))
		hotspots->all_labels = allocated(reallocarray(
			hotspots->all_labels, 2 * count + 1, sizeof(label)));
	hotspots->all_labels[count] = label;
	label->number = ++hotspots->nr_labels;
	return label;
}

struct label *label_named(struct hotspots *hotspots, const char *name)
{
	return intern(hotspots,
		      (struct label){ .name = hotspots_string(hotspots, name),
				      .module = &no_module,
				      .cpu = -1 });
}

static struct module *intern_module(struct hotspots *hotspots,
				    const struct perfctr_module *recorded)
{
	struct module *module, **known,
		wanted = {
			.path = hotspots_string(hotspots, recorded->path),
			.build_id =
				hotspots_string(hotspots, recorded->build_id),
			.input = *recorded->build_id ? 0 : hotspots->nr_inputs,
		};

	known = tfind(&wanted, &hotspots->modules, compare_modules);
	if (known)
		return *known;
	module = allocated(malloc(sizeof(*module)));
	*module = wanted;
	allocated(tsearch(module, &hotspots->modules, compare_modules));
	return module;
}

struct module *module_of_place(struct hotspots *hotspots,
			       struct perfctr_place *place, bool needs_symbols)
{
	struct module *module = place->module->user;

	if (!module)
		module = place->module->user =
			intern_module(hotspots, place->module);
	if (module->was_opened || !needs_symbols)
		return module;
	module->was_opened = true;
	module->symbols =
		perfctr_recording_symbols(hotspots->recording, place->module);
	if (!module->symbols && errno != ENODATA) {
		progress_clear();
		warn_user("some functions have no name: %s",
			  perfctr_error_message());
	}
	return module;
}

/* By where its function starts, and among lines by its own offset in that too. */
static const char *name_unnamed(struct hotspots *hotspots,
				const struct module *module, uint64_t offset)
{
	const struct perfctr_code *code =
		module->symbols ?
			perfctr_symbols_code(module->symbols, offset) :
			NULL;
	char name[NAME_MAX + 48];

	if (!code)
		return UNKNOWN_NAME;
	snprintf(name, sizeof(name),
		 hotspots->keys & BY_LINE ? UNNAMED_FORMAT "+0x%" PRIx64 :
					    UNNAMED_FORMAT,
		 basename(module->path), code->address, offset - code->offset);
	return hotspots_string(hotspots, name);
}

static struct call_node *intern_frames(struct hotspots *hotspots,
				       struct module *module, uint64_t offset,
				       const struct perfctr_frame *frame)
{
	struct label label = { .name = frame->function,
			       .brief = frame->brief,
			       .module = module,
			       .file = frame->file,
			       .line = frame->file ? frame->line : 0,
			       .cpu = -1,
			       .is_unnamed = !frame->function };
	struct call_node *caller =
		frame->caller ?
			intern_frames(hotspots, module, offset, frame->caller) :
			NULL;

	if (!label.name)
		label.name = name_unnamed(hotspots, module, offset);
	return allocated(call_tree_child(&hotspots->inlines, caller,
					 intern(hotspots, label)));
}

struct call_node *labels_of_place(struct hotspots *hotspots,
				  struct perfctr_place *place)
{
	/* A filter by function needs the functions, even if rows do not. */
	bool by_module = (hotspots->keys & FRAME_KEYS) == BY_MODULE;
	struct module *module = module_of_place(
		hotspots, place, !by_module || hotspots->filter.functions);
	unsigned int flags =
		(hotspots->no_inline ? 0 : PERFCTR_FRAMES_INLINED) |
		(hotspots->keys & BY_LINE ? PERFCTR_FRAMES_LINES : 0);
	const struct perfctr_frame none = {}, *frame = &none;
	struct call_node *inner = NULL;

	if (module->symbols)
		frame = perfctr_symbols_frame(module->symbols, place->offset,
					      flags);
	if (!by_module || hotspots->filter.functions)
		inner = intern_frames(hotspots, module, place->offset, frame);
	if (!by_module)
		return inner;
	return allocated(call_tree_child(
		&hotspots->inlines, inner,
		intern(hotspots, (struct label){ .name = basename(module->path),
						 .module = module,
						 .cpu = -1 })));
}

struct label *label_of_thread(struct hotspots *hotspots,
			      const struct perfctr_sample *sample)
{
	static struct label unwanted;
	unsigned int keys = hotspots->keys & THREAD_KEYS;
	const char *name = sample->thread_name ?: UNKNOWN_NAME;
	struct label *label, wanted = {
		.part = keys & BY_THREAD ? hotspots->part : 0,
		.pid = keys & BY_THREAD ? sample->pid : 0,
		.tid = keys & BY_THREAD ? sample->tid : 0,
		.cpu = keys & BY_CPU ? sample->cpu : -1,
	};
	uint64_t ids = (uint64_t)(uint16_t)wanted.cpu << 48 ^
		       (uint64_t)wanted.pid << 24 ^ (uint32_t)wanted.tid;

	label = pair_table_get(&hotspots->threads, ids, (uintptr_t)name);
	if (label)
		return label;
	wanted.name = keys == BY_CPU ? "" : hotspots_string(hotspots, name);
	label = &unwanted;
	if (filter_has_name(hotspots->filter.comms, name)) {
		label = intern(hotspots, wanted);
		/* A thread goes by its latest. */
		label->name = label->brief = wanted.name;
	}
	return allocated(pair_table_put(&hotspots->threads, ids,
					(uintptr_t)name, label));
}

char *label_frame_name(struct label *label)
{
	const char *module = label->module ? basename(label->module->path) : "";
	size_t size;
	FILE *out;

	if (label->frame_name)
		return label->frame_name;
	out = allocated(open_memstream(&label->frame_name, &size));
	if (*module && !strcmp(label->name, UNKNOWN_NAME))
		fprintf(out, *module == '[' ? "%s" : "[%s]", module);
	else
		fputs(label->brief, out);
	if (label->file)
		fprintf(out, " %s:%u", basename(label->file), label->line);
	if (label->tid)
		fprintf(out, " %d/%d", label->pid, label->tid);
	if (label->cpu >= 0)
		fprintf(out, "%sCPU%d", *label->name ? " " : "", label->cpu);
	return allocated(fclose(out) ? NULL : label->frame_name);
}

static void free_label(void *label)
{
	free(((struct label *)label)->frame_name);
	free(label);
}

static void free_module(void *module)
{
	perfctr_symbols_close(((struct module *)module)->symbols);
	free(module);
}

void labels_free(struct hotspots *hotspots)
{
	tdestroy(hotspots->labels, free_label);
	tdestroy(hotspots->modules, free_module);
	tdestroy(hotspots->strings, free);
	free(hotspots->all_labels);
}
