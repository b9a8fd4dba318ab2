// SPDX-License-Identifier: LGPL-2.1-or-later
/* Unwinds as it records, so that the file is small and has none of the program's data. */
#include "cursor.h"
#include "recorder.h"

struct target {
	struct spaces *spaces;
	const struct space *space;
};

static const struct unwind_rule *rule_at(uint64_t address, void *data)
{
	const struct target *target = data;

	return spaces_rule_at(target->spaces, target->space, address);
}

/* The words of the chain up to and with the mark of its user part. */
static size_t length_before_user(const uint64_t *chain, size_t count)
{
	size_t length = 0;

	while (length < count)
		if (chain[length++] == PERF_CONTEXT_USER)
			break;
	return length;
}

void recorder_write_unwound(struct perfctr_recorder *recorder,
			    const struct ring_sample *sample,
			    const struct space *space)
{
	struct cursor body = { (const char *)(sample + 1),
			       (const char *)sample + sample->header.size,
			       false };
	struct cursor chain = cursor_array(&body, WORD),
		      branches = { body.next, body.next, false };
	struct target target = { &recorder->writer.spaces, space };
	struct unwind_input input = { .is_arm64 = PERFCTR_RING_NR_REGS > 32,
				      .mask = PERFCTR_RING_REGS,
				      .rule_at = rule_at,
				      .data = &target };
	uint64_t user[UNWIND_MAX_FRAMES + UNWIND_TOO_DEEP], count = 0, total;
	size_t kept = (chain.end - chain.next) / WORD, size;
	struct perf_event_header *copy;
	void *next;

	if (recorder->flags & PERFCTR_SAMPLING_BRANCHES)
		cursor_array(&body, sizeof(struct perf_branch_entry));
	branches.end = body.next;
	/* A 32-bit program keeps what its frame pointers gave. */
	if (cursor_user_stack(&body, &input) && kept <= UINT8_MAX) {
		total = kept;
		kept = length_before_user((const uint64_t *)chain.next, total);
		input.framed = chain.next + (kept + 1) * WORD;
		input.nr_framed = total > kept ? total - kept - 1 : 0;
		builds_trim_rules(&target.spaces->builds);
		count = unwind(&input, user);
	}
	total = kept + count;
	size = sizeof(*sample) + (1 + total) * WORD +
	       (branches.end - branches.next);
	if (body.overrun || size > UINT16_MAX)
		return;
	copy = writer_reserve_sample(&recorder->writer, size);
	next = mempcpy(copy, sample, sizeof(*sample));
	next = mempcpy(next, &total, WORD);
	next = mempcpy(next, chain.next, kept * WORD);
	next = mempcpy(next, user, count * WORD);
	memcpy(next, branches.next, branches.end - branches.next);
	copy->size = size;
}
