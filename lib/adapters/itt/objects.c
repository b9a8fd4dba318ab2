// SPDX-License-Identifier: LGPL-2.1-or-later
/* Domains, strings, clocks and tracks; and control of the whole recording. */
#include <linux/perfctr.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "collector.h"

struct object {
	const char *keys[3];
	max_align_t body[];
};

struct clock {
	struct itt_clock itt;
	/* Our time at itt.info.base. */
	uint64_t base_ns;
};

__thread struct track *current_track;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *objects;
static struct itt_clock *clocks;
static bool is_paused, is_detached;

static void lock_objects(void)
{
	pthread_mutex_lock(&lock);
}

static void unlock_objects(void)
{
	pthread_mutex_unlock(&lock);
}

static void start_once(void)
{
	/* In this order, since we allocate under our lock. */
	perfctr_tracer_heap_start();
	pthread_atfork(lock_objects, unlock_objects, unlock_objects);
}

void objects_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, start_once);
}

static int compare_objects(const void *a, const void *b)
{
	const struct object *left = a, *right = b;
	int order = 0;

	for (int i = 0; i < 3 && !order; i++)
		order = strcmp(left->keys[i], right->keys[i]);
	return order;
}

static struct object *add_object(const struct object *key, size_t size)
{
	struct object *object =
		calloc(1, sizeof(*object) + size + strlen(key->keys[1]) +
				  strlen(key->keys[2]) + 2);
	char *text;

	if (!object)
		return NULL;
	text = (char *)object->body + size;
	object->keys[0] = key->keys[0];
	for (int i = 1; i < 3; i++) {
		object->keys[i] = text;
		text = stpcpy(text, key->keys[i]) + 1;
	}
	if (tsearch(object, &objects, compare_objects))
		return object;
	free(object);
	return NULL;
}

void *object_for(const char *kind, const char *first, const char *second,
		 size_t size, void (*fill)(void *, const char *, const char *))
{
	const struct object key = { { kind, first ?: "", second ?: "" } };
	struct object **found, *object;

	lock_objects();
	found = tfind(&key, &objects, compare_objects);
	object = found ? *found : add_object(&key, size);
	if (object && !found)
		fill(object->body, object->keys[1], object->keys[2]);
	unlock_objects();
	return object ? object->body : NULL;
}

static void fill_domain(void *domain, const char *name, const char *unused)
{
	(void)unused;
	*(struct itt_domain *)domain =
		(struct itt_domain){ .flags = 1, .name = name };
}

static struct itt_domain *domain_create(const char *name)
{
	return object_for("domain", name, NULL, sizeof(struct itt_domain),
			  fill_domain);
}

static void fill_string(void *string, const char *text, const char *unused)
{
	(void)unused;
	((struct itt_string *)string)->text = text;
}

static struct itt_string *string_handle_create(const char *text)
{
	return object_for("string", text, NULL, sizeof(struct itt_string),
			  fill_string);
}

/* It has its own copy of the names, since a static part may free its strings. */
struct named_track {
	struct itt_track itt;
	struct itt_string name;
	const char *group;
};

static void fill_track(void *body, const char *group, const char *name)
{
	struct named_track *track = body;

	track->name.text = name;
	track->itt.name = &track->name;
	track->group = group;
}

static struct itt_track *track_group_create(struct itt_string *name, int type)
{
	(void)type;
	return object_for("group", NULL, text_of(name),
			  sizeof(struct named_track), fill_track);
}

static struct itt_track *track_create(struct itt_track *group,
				      struct itt_string *name, int type)
{
	(void)type;
	return object_for("track", group ? text_of(group->name) : "tracks",
			  text_of(name), sizeof(struct named_track),
			  fill_track);
}

static void set_track(struct named_track *track)
{
	current_track =
		track ? perfctr_tracer_track(track->group, track->name.text) :
			NULL;
}

static uint64_t get_timestamp(void)
{
	return perfctr_tracer_now();
}

static void synchronise(struct clock *clock)
{
	clock->itt.read(&clock->itt.info, clock->itt.data);
	clock->base_ns = perfctr_tracer_now();
}

static struct itt_clock *clock_domain_create(itt_clock_fn *read, void *data)
{
	struct clock *clock = read ? calloc(1, sizeof(*clock)) : NULL;

	if (!clock)
		return NULL;
	clock->itt.read = read;
	clock->itt.data = data;
	synchronise(clock);
	lock_objects();
	clock->itt.next = clocks;
	__atomic_store_n(&clocks, &clock->itt, __ATOMIC_RELEASE);
	unlock_objects();
	return &clock->itt;
}

/* With no lock, because the program's function may call back. */
static void clock_domain_reset(void)
{
	struct itt_clock *clock = __atomic_load_n(&clocks, __ATOMIC_ACQUIRE);

	for (; clock; clock = clock->next)
		synchronise((struct clock *)clock);
}

uint64_t clock_ns(const struct itt_clock *clock, uint64_t timestamp)
{
	__int128 ns;

	if (timestamp == ITT_TIMESTAMP_NONE)
		return 0;
	if (!clock || !clock->info.hz)
		return timestamp;
	ns = ((const struct clock *)clock)->base_ns +
	     (__int128)(int64_t)(timestamp - clock->info.base) * 1000000000 /
		     clock->info.hz;
	return ns > 0 ? ns : 1;
}

static void thread_set_name(const char *name)
{
	perfctr_tracer_name_thread(name ?: "", SIZE_MAX);
}

static int thr_name_set(const char *name, int length)
{
	perfctr_tracer_name_thread(name ?: "", length);
	return 0;
}

static void thread_ignore(void)
{
	perfctr_tracer_ignore_thread();
}

/* The gap shows in the trace as a region. */
static void mark_pause(enum trace_type type)
{
	perfctr_tracer_emit(&(struct emission){ .type = type,
						.detail = TRACE_REGION,
						.site = SITE("ITT", "PAUSE") });
}

static void pause_recording(void)
{
	if (__atomic_exchange_n(&is_paused, true, __ATOMIC_RELAXED))
		return;
	mark_pause(TRACE_SPAN_BEGIN);
	perfctr_tracer_pause(true);
}

static void resume_recording(void)
{
	if (__atomic_load_n(&is_detached, __ATOMIC_RELAXED) ||
	    !__atomic_exchange_n(&is_paused, false, __ATOMIC_RELAXED))
		return;
	perfctr_tracer_pause(false);
	mark_pause(TRACE_SPAN_END);
}

static void pause_scoped(int scope)
{
	if (scope & ITT_COLLECT_HOST)
		pause_recording();
}

static void resume_scoped(int scope)
{
	if (scope & ITT_COLLECT_HOST)
		resume_recording();
}

static void detach(void)
{
	__atomic_store_n(&is_detached, true, __ATOMIC_RELAXED);
	perfctr_tracer_pause(true);
}

static const char *api_version(void)
{
	return "perfctr " PERFCTR_VERSION;
}

const struct itt_call object_calls[] = {
	ITT_CALL(domain_create),
	ITT_CALL(string_handle_create),
	ITT_CALL(track_group_create),
	ITT_CALL(track_create),
	ITT_CALL(set_track),
	ITT_CALL(get_timestamp),
	ITT_CALL(clock_domain_create),
	ITT_CALL(clock_domain_reset),
	ITT_CALL(thread_set_name),
	ITT_CALL(thr_name_set),
	ITT_CALL(thread_ignore),
	{ "__itt_thr_ignore", thread_ignore },
	{ "__itt_pause", pause_recording },
	{ "__itt_resume", resume_recording },
	ITT_CALL(pause_scoped),
	ITT_CALL(resume_scoped),
	ITT_CALL(detach),
	ITT_CALL(api_version),
	{ NULL, NULL },
};
