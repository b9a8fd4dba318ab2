/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The slots of ITT's static part, under the names that Intel's libittnotify.a
 * gives them, so that a scene can be linked with that or with itt_static.c.
 */
#ifndef REGIONS_ITT_STATIC_H
#define REGIONS_ITT_STATIC_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
	uint64_t d1, d2, d3;
} itt_id;

#define ID(n) ((itt_id){ n, 0, 0 })
#define NO_ID ID(0)

/* clang-format off */
#define ITT_CALLS(X) \
	X(void *, domain_create, const char *) \
	X(void *, string_handle_create, const char *) \
	X(void *, counter_create_typed, const char *, const char *, int) \
	X(void, pause, void) \
	X(void, resume, void) \
	X(void, detach, void) \
	X(void, thread_set_name, const char *) \
	X(void, thread_ignore, void) \
	X(void, task_begin, void *, itt_id, itt_id, void *) \
	X(void, task_begin_fn, void *, itt_id, itt_id, void *) \
	X(void, task_begin_ex, void *, void *, uint64_t, itt_id, itt_id, void *) \
	X(void, task_end, void *) \
	X(void, task_end_ex, void *, void *, uint64_t) \
	X(void, task_group, void *, itt_id, itt_id, void *) \
	X(void, task_begin_overlapped, void *, itt_id, itt_id, void *) \
	X(void, task_end_overlapped, void *, itt_id) \
	X(void, region_begin, void *, itt_id, itt_id, void *) \
	X(void, region_end, void *, itt_id) \
	X(void, marker, void *, itt_id, void *, int) \
	X(void, frame_begin_v3, void *, itt_id *) \
	X(void, frame_end_v3, void *, itt_id *) \
	X(void, frame_submit_v3, void *, itt_id *, uint64_t, uint64_t) \
	X(uint64_t, get_timestamp, void) \
	X(void *, clock_domain_create, void (*)(uint64_t *, void *), void *) \
	X(void, clock_domain_reset, void) \
	X(void, metadata_add, void *, itt_id, void *, int, size_t, void *) \
	X(void, metadata_str_add, void *, itt_id, void *, const char *, size_t) \
	X(void, metadata_str_add_with_scope, void *, int, void *, const char *, size_t) \
	X(void, formatted_metadata_add, void *, void *, ...) \
	X(void, relation_add, void *, itt_id, int, itt_id) \
	X(void, relation_add_to_current, void *, int, itt_id) \
	X(void *, track_group_create, void *, int) \
	X(void *, track_create, void *, void *, int) \
	X(void, set_track, void *) \
	X(void, counter_inc, void *) \
	X(void, counter_dec_delta, void *, uint64_t) \
	X(void, counter_set_value, void *, void *) \
	X(void, counter_inc_delta_v3, void *, void *, uint64_t) \
	X(void *, heap_function_create, const char *, const char *) \
	X(void, heap_allocate_end, void *, void **, size_t, int) \
	X(void, heap_free_begin, void *, void *) \
	X(void, heap_reallocate_begin, void *, void *, size_t, int) \
	X(void, heap_reallocate_end, void *, void *, void **, size_t, int) \
	X(int, event_create, const char *, int) \
	X(int, event_start, int) \
	X(int, event_end, int) \
	X(void, sync_acquired, void *) \
	X(void, id_create, void *, itt_id) \
	X(void *, stack_caller_create, void)
/* clang-format on */

#define SLOT(name) __itt_##name##_ptr__3_0
#define DECLARE_SLOT(result, name, ...) \
	extern result (*SLOT(name))(__VA_ARGS__);
ITT_CALLS(DECLARE_SLOT)

#define ITT(name, ...) (SLOT(name) ? (void)SLOT(name)(__VA_ARGS__) : (void)0)
#define ITT_GET(name, ...) (SLOT(name) ? SLOT(name)(__VA_ARGS__) : 0)
#define STRING(text) ITT_GET(string_handle_create, text)

/* Loads the collector. Before this, only the first three calls may be made. */
int __itt_init_ittlib(const char *library, int groups);

#endif
