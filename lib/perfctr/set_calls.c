// SPDX-License-Identifier: LGPL-2.1-or-later
/* Read, pause and resume through the page's shortcuts, unrolled for each size of set. */
#include "device.h"
#include "set.h"

/* For an argument that is not used: whatever is in its register. */
PERFCTR_INLINE void *anything(void)
{
	void *pointer;

	__asm__ __volatile__("" : "=r"(pointer));
	return pointer;
}

/*
 * On arm64 the shortcuts are out of a paired load's reach from the page's start,
 * but their address can come with the function's. A tail call goes through x16.
 */
#ifdef __aarch64__

#define SHORTCUTS_OF(page, given) (given)

#define CALL(set, call, values)                                              \
	({                                                                   \
		register perfctr_call_fn *function __asm__("x16");           \
		const struct perfctr_shortcut *shortcuts;                    \
                                                                             \
		__asm__("ldp %0, %1, [%2, %3]"                               \
			: "=r"(function), "=r"(shortcuts)                    \
			: "r"(set), "i"(offsetof(struct perfctr_set, call)), \
			  "m"((set)->call));                                 \
		function(set, values, shortcuts);                            \
	})

#else

#define SHORTCUTS_OF(page, given) ((void)(given), (page)->shortcuts)

#define CALL(set, call, values) (set)->call.function(set, values, anything())

#endif

PERFCTR_INLINE int read_events(struct perfctr_set *set, uint64_t *values,
			       const struct perfctr_shortcut *shortcuts,
			       size_t count)
{
	const struct perfctr_page *page;

	if (perfctr_load_reader(set, &page) != perfctr_this_thread() ||
	    !perfctr_read_shortcuts(page, SHORTCUTS_OF(page, shortcuts),
				    set->reader.offsets, 1, values, count))
		return perfctr_set_read_slowly(set, values, count);
	return 0;
}

PERFCTR_INLINE int pause_events(struct perfctr_set *set, uint64_t *unused,
				const struct perfctr_shortcut *shortcuts,
				size_t count)
{
	uintptr_t thread = perfctr_this_thread();
	const struct perfctr_page *page;

	(void)unused;
	/* A shortcut proves that there is no status, now or in the snapshot. */
	if (perfctr_load_reader(set, &page) != thread ||
	    !perfctr_read_shortcuts(page, SHORTCUTS_OF(page, shortcuts),
				    set->reader.offsets, 1,
				    set->snapshot.values, count))
		return perfctr_set_pause_slowly(set);
	set_enter(set, PAUSED(thread));
	return 0;
}

PERFCTR_INLINE int resume_events(struct perfctr_set *set, uint64_t *unused,
				 const struct perfctr_shortcut *shortcuts,
				 size_t count)
{
	uintptr_t thread = perfctr_this_thread();
	const struct perfctr_page *page;

	(void)unused;
	if (perfctr_load_reader(set, &page) != PAUSED(thread) ||
	    !perfctr_read_shortcuts(page, SHORTCUTS_OF(page, shortcuts),
				    set->snapshot.values, -1,
				    set->reader.offsets, count))
		return perfctr_set_resume_slowly(set);
	set_enter(set, thread);
	return 0;
}

#define DEFINE_CALL(verb, name, count)                                      \
	static int verb##_##name(struct perfctr_set *set, uint64_t *values, \
				 const struct perfctr_shortcut *shortcuts)  \
	{                                                                   \
		return verb##_events(set, values, shortcuts, count);        \
	}

/* A loop over a few counters would cost as much as reading them. */
#define DEFINE_CALLS(name, count)                          \
	DEFINE_CALL(read, name, count)                     \
	DEFINE_CALL(pause, name, count)                    \
	DEFINE_CALL(resume, name, count)                   \
	static void choose_##name(struct perfctr_set *set) \
	{                                                  \
		set->read.function = read_##name;          \
		set->pause.function = pause_##name;        \
		set->resume.function = resume_##name;      \
	}

DEFINE_CALLS(1, 1)
DEFINE_CALLS(2, 2)
DEFINE_CALLS(3, 3)
DEFINE_CALLS(4, 4)
DEFINE_CALLS(5, 5)
DEFINE_CALLS(6, 6)
DEFINE_CALLS(any, set->nr_events)

void perfctr_set_choose_calls(struct perfctr_set *set)
{
	static void (*const unrolled[])(struct perfctr_set * set) = {
		choose_1, choose_2, choose_3, choose_4, choose_5, choose_6,
	};

	if (set->nr_events <= ARRAY_SIZE(unrolled))
		unrolled[set->nr_events - 1](set);
	else
		choose_any(set);
	set->read.shortcuts = set->reader.page->shortcuts;
	set->pause.shortcuts = set->reader.page->shortcuts;
	set->resume.shortcuts = set->reader.page->shortcuts;
}

int perfctr_set_read(const struct perfctr_set *set, uint64_t *values)
{
	return CALL((struct perfctr_set *)set, read, values);
}

int perfctr_set_pause(struct perfctr_set *set)
{
	return CALL(set, pause, anything());
}

int perfctr_set_resume(struct perfctr_set *set)
{
	return CALL(set, resume, anything());
}
