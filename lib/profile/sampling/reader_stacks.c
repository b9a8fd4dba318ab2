// SPDX-License-Identifier: LGPL-2.1-or-later
/* From what a sample says of its callers, in any of its forms, to its frames. */
#include <dwarf.h>
#include <sys/param.h>

#include "../symbols/calls.h"
#include "reader.h"

struct loader {
	struct perfctr_recording *recording;
	const struct change *process;
	/* The frames from this one on were found by frame pointers. */
	unsigned int first_framed;
	int error;
};

static const struct unwind_rule *rule_of(struct perfctr_recording *recording,
					 struct perfctr_place *place)
{
	struct history_module *module = (void *)place->module;
	struct history_place *whole = (void *)place;
	const char *path = place->module->path;

	if (whole->rule)
		return whole->rule;
	if (!module->rules.is_loaded)
		rules_load(&module->rules,
			   module->kind != MODULE_FILE ||
					   reader_check_module(recording,
							       module) ||
					   !symbols_plugin() ?
				   -1 :
				   symbols_plugin()->open_object(
					   path, place->module->build_id),
			   path);
	return whole->rule = rules_at(&module->rules, place->offset);
}

static const struct unwind_rule *rule_at(uint64_t address, void *data)
{
	struct loader *loader = data;
	struct history *history = &loader->recording->history;
	struct perfctr_place *place =
		history_resolve(history, loader->process, address);

	if (!place || place->module == &history->unknown->public)
		return NULL;
	return rule_of(loader->recording, place);
}

static void insert_frame(struct loader *loader, unsigned int at, bool in_kernel,
			 uint64_t address)
{
	struct perfctr_recording *recording = loader->recording;
	struct perfctr_place **frames = recording->frames, *place;
	struct history *history = &recording->history;
	unsigned int count = recording->sample.nr_frames;

	if (in_kernel)
		place = history_resolve_kernel(history, address);
	else if (!address && !count)
		place = history_place(history, history->no_user_code, 0);
	else
		place = history_resolve(history, loader->process, address);
	if (!place) {
		loader->error = reader_no_memory(recording);
		return;
	}
	if (at < count)
		memmove(&frames[at + 1], &frames[at],
			(count - at) * sizeof(place));
	frames[at] = place;
	recording->sample.nr_frames++;
	loader->first_framed += in_kernel;
}

static void add_chain(struct loader *loader, bool in_kernel, uint64_t ip,
		      struct cursor chain)
{
	struct perfctr_sample *sample = &loader->recording->sample;
	bool is_return_address = false, has_user_frame = false;
	unsigned int marks = 0;

	while (chain.next != chain.end) {
		uint64_t address = cursor_get(&chain, uint64_t);

		if (address >= PERF_CONTEXT_MAX) {
			in_kernel = address == PERF_CONTEXT_KERNEL;
			is_return_address = false;
			marks += has_user_frame;
			continue;
		}
		/* A chain starts with the instruction itself. */
		if (is_return_address || address != ip)
			insert_frame(loader, sample->nr_frames, in_kernel,
				     address - is_return_address);
		is_return_address = true;
		has_user_frame = !in_kernel;
	}
	if (marks)
		sample->stack |= marks == UNWIND_NO_TABLES ?
					 PERFCTR_STACK_NO_TABLES :
					 PERFCTR_STACK_TOO_DEEP;
}

static void add_unwound(struct loader *loader, struct sample_stacks *stacks)
{
	uint64_t chain[UNWIND_MAX_FRAMES + UNWIND_TOO_DEEP];
	unsigned int count;

	stacks->user.is_arm64 = loader->recording->is_arm64;
	stacks->user.rule_at = rule_at;
	stacks->user.data = loader;
	count = unwind(&stacks->user, chain);
	add_chain(loader, false, stacks->ip,
		  (struct cursor){ (char *)chain, (char *)(chain + count),
				   false });
}

static bool is_in_link(const struct unwind_rule *rule, bool is_arm64)
{
	int64_t unused;

	return is_arm64 && (rule->kind == RULE_STUB ||
			    (rule->kind == RULE_IN_TABLES &&
			     !unwind_is_saved(rule, ARM64_LINK, &unused)));
}

/* On arm64, perf records the link register for a function that has no frame. */
static void add_link(struct loader *loader, const struct unwind_input *user)
{
	struct perfctr_recording *recording = loader->recording;
	unsigned int at = loader->first_framed;
	uint64_t link;

	if (!(user->mask >> ARM64_LINK & 1) ||
	    at >= recording->sample.nr_frames ||
	    !is_in_link(rule_of(recording, recording->frames[at]),
			recording->is_arm64))
		return;
	memcpy(&link,
	       user->regs + size_of_fields(user->mask % (1ULL << ARM64_LINK)),
	       WORD);
	insert_frame(loader, ++loader->first_framed, false,
		     link % (1ULL << 48) - 1);
}

/* A walk out of the functions that wrap a system call. */
struct unwrapping {
	struct perfctr_ring_entry entry;
	bool has_chain;
	bool is_innermost;
	/* Whether the frame pointer is still that of the function reached. */
	bool knows_frame;
	/* The first word of entry.stack that the inner functions do not use. */
	uint64_t word;
};

static uint64_t take_word(struct unwrapping *walk, uint64_t skipped)
{
	if (skipped >= PERFCTR_RING_ENTRY_WORDS - walk->word)
		return 0;
	walk->word += skipped;
	return walk->entry.stack[walk->word++];
}

/* Returns 0 if it is not known, or is in the chain already. */
static uint64_t next_caller(struct unwrapping *walk,
			    const struct unwind_rule *rule)
{
	/* Only arm64 has a link register, and its words are from frame records. */
	bool has_records = walk->entry.link;
	const struct unwind_op *base = rule->cfa.ops;
	int64_t saved, unused;

	if (rule->kind != RULE_IN_TABLES || rule->is_signal_frame)
		return 0;
	if (is_in_link(rule, has_records))
		return walk->is_innermost ? walk->entry.link : 0;
	if (unwind_has_frame(rule)) {
		if (walk->has_chain)
			return 0;
		if (!walk->knows_frame)
			return has_records ? take_word(walk, 0) : 0;
		walk->knows_frame = false;
		if (!has_records)
			walk->word = PERFCTR_RING_ENTRY_WORDS;
		return walk->entry.framed;
	}
	if (has_records || rule->cfa.nr_ops != 1 || base->atom != DW_OP_bregx ||
	    base->number != X86_64_STACK ||
	    !unwind_is_saved(rule, X86_64_RETURN, &saved))
		return 0;
	walk->knows_frame &= !unwind_is_saved(rule, X86_64_FRAME, &unused);
	return take_word(walk, (base->number2 + saved) / WORD);
}

/* Adds the code that entered the kernel, and who made it call the system. */
static void add_entry(struct loader *loader, const struct sample_stacks *stacks)
{
	struct unwrapping walk = {
		.has_chain = stacks->chain.next != stacks->chain.end,
		.is_innermost = true,
		.knows_frame = true,
	};
	struct perfctr_recording *recording = loader->recording;
	struct perfctr_place **frames = recording->frames;
	size_t size = stacks->raw.end - stacks->raw.next;
	unsigned int *at = &loader->first_framed;
	const struct unwind_rule *rule;
	uint64_t caller;

	memcpy(&walk.entry, stacks->raw.next, MIN(size, sizeof(walk.entry)));
	if (walk.entry.magic != PERFCTR_RING_ENTRY_MAGIC || !walk.entry.ip)
		return;
	if (recording->sample.nr_frames <= *at)
		insert_frame(loader, *at, false, walk.entry.ip);
	if (size < offsetof(struct perfctr_ring_entry, stack))
		return;
	/* The call may be a function's last act. */
	rule = rule_at(walk.entry.ip - 1, loader);
	/* From version 2.41, glibc wraps a call in up to four functions. */
	while (rule && !loader->error && (caller = next_caller(&walk, rule))) {
		insert_frame(loader, ++*at, false, caller - 1);
		if (loader->error ||
		    frames[*at]->module != frames[*at - 1]->module)
			break;
		walk.is_innermost = false;
		rule = rule_of(recording, frames[*at]);
	}
}

/* The frame pointer of a function without a frame is its caller's, who is skipped. */
static void check_frames(struct loader *loader)
{
	struct perfctr_recording *recording = loader->recording;
	struct perfctr_sample *sample = &recording->sample;

	for (unsigned int i = loader->first_framed; i < sample->nr_frames;
	     i++) {
		const struct unwind_rule *rule =
			rule_of(recording, recording->frames[i]);

		/* C libraries have no frames in the code that starts a thread. */
		if (!unwind_has_frame(rule) &&
		    (i == loader->first_framed || i + 2 < sample->nr_frames))
			sample->stack |= PERFCTR_STACK_NO_FRAME;
	}
}

int reader_load_frames(struct perfctr_recording *recording,
		       struct sample_stacks *stacks)
{
	struct perfctr_sample *sample = &recording->sample;
	struct loader loader = {
		.recording = recording,
		.process = history_at(&recording->history.processes,
				      sample->pid, sample->time),
	};

	sample->frames = recording->frames;
	sample->nr_frames = sample->stack = 0;
	insert_frame(&loader, 0, stacks->in_kernel, stacks->ip);
	add_chain(&loader, stacks->in_kernel, stacks->ip, stacks->chain);
	if (loader.error)
		return loader.error;
	if (stacks->has_copy) {
		/* perf may have followed the frame pointers as well. */
		sample->nr_frames = MAX(loader.first_framed, 1);
		add_unwound(&loader, stacks);
		return loader.error;
	}
	if (stacks->has_regs)
		add_link(&loader, &stacks->user);
	if (stacks->raw.next != stacks->raw.end)
		add_entry(&loader, stacks);
	if (!loader.error && !stacks->is_unwound &&
	    stacks->chain.next != stacks->chain.end)
		check_frames(&loader);
	return loader.error;
}
