// SPDX-License-Identifier: LGPL-2.1-or-later
/* Counters, metadata and the heap. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "collector.h"

/* The same one for the same names, in every copy of the static part. */
struct counter {
	struct itt_counter itt;
	uint64_t value;
};

static const size_t type_sizes[] = {
	[ITT_UNKNOWN] = 8, [ITT_U64] = 8,   [ITT_S64] = 8,
	[ITT_U32] = 4,	   [ITT_S32] = 4,   [ITT_U16] = 2,
	[ITT_S16] = 2,	   [ITT_FLOAT] = 4, [ITT_DOUBLE] = 8,
};

static bool is_type(unsigned int type)
{
	return type <= ITT_DOUBLE;
}

static void read_number(struct emission *emission, int type, const void *data)
{
	union {
		uint64_t u64;
		int32_t s32;
		int16_t s16;
		float single;
	} number = { 0 };

	memcpy(&number, data, type_sizes[type]);
	emission->payload_type = TRACE_SIGNED;
	switch (type) {
	case ITT_S32:
		emission->bits = number.s32;
		break;
	case ITT_S16:
		emission->bits = number.s16;
		break;
	case ITT_FLOAT:
		emission->payload_type = TRACE_REAL;
		emission->real = number.single;
		break;
	default:
		emission->payload_type = type == ITT_DOUBLE ? TRACE_REAL :
					 type == ITT_S64    ? TRACE_SIGNED :
							      TRACE_UNSIGNED;
		emission->bits = number.u64;
	}
}

static void fill_counter(void *body, const char *name, const char *domain)
{
	struct counter *counter = body;

	counter->itt.name = name;
	counter->itt.domain = domain;
	counter->itt.collector = counter;
}

static struct counter *find_counter(const char *name, const char *domain)
{
	return object_for("counter", name, domain ?: "counters",
			  sizeof(struct counter), fill_counter);
}

static struct itt_counter *counter_create_typed(const char *name,
						const char *domain, int type)
{
	struct counter *counter = find_counter(name, domain);

	if (!counter)
		return NULL;
	counter->itt.type = is_type(type) ? type : ITT_U64;
	return &counter->itt;
}

static struct itt_counter *counter_create(const char *name, const char *domain)
{
	return counter_create_typed(name, domain, ITT_U64);
}

static struct itt_counter *counter_create_v3(const struct itt_domain *domain,
					     const char *name, int type)
{
	return counter_create_typed(name, name_of(domain), type);
}

void counters_adopt(struct itt_counter *early)
{
	for (; early; early = early->next)
		early->collector = counter_create_typed(
			early->name, early->domain, early->type);
}

static void counter_set_value_ex(const struct itt_counter *handle,
				 const struct itt_clock *clock,
				 uint64_t timestamp, const void *value)
{
	struct counter *counter = handle ? handle->collector : NULL;
	struct emission emission = { .type = TRACE_COUNTER,
				     .site = SITE(NULL, NULL),
				     .track = current_track,
				     .ns = clock_ns(clock, timestamp) };

	if (!counter || !value)
		return;
	emission.site->domain = counter->itt.domain;
	emission.site->name = counter->itt.name;
	read_number(&emission, counter->itt.type, value);
	__atomic_store_n(&counter->value, emission.bits, __ATOMIC_RELAXED);
	perfctr_tracer_emit(&emission);
}

static void counter_set_value(const struct itt_counter *handle,
			      const void *value)
{
	counter_set_value_ex(handle, NULL, 0, value);
}

/* Signed, so that a counter that goes below zero shows as that. */
static void add(struct counter *counter, uint64_t delta)
{
	if (counter && counter->itt.type < ITT_FLOAT)
		EMIT(.type = TRACE_COUNTER,
		     .site = SITE(counter->itt.domain, counter->itt.name),
		     .payload_type = TRACE_SIGNED,
		     .bits = __atomic_add_fetch(&counter->value, delta,
						__ATOMIC_RELAXED));
}

static void counter_inc_delta(const struct itt_counter *handle, uint64_t delta)
{
	add(handle ? handle->collector : NULL, delta);
}

static void counter_dec_delta(const struct itt_counter *handle, uint64_t delta)
{
	counter_inc_delta(handle, -delta);
}

static void counter_inc(const struct itt_counter *handle)
{
	counter_inc_delta(handle, 1);
}

static void counter_dec(const struct itt_counter *handle)
{
	counter_dec_delta(handle, 1);
}

static void counter_inc_delta_v3(const struct itt_domain *domain,
				 const struct itt_string *name, uint64_t delta)
{
	add(find_counter(text_of(name), name_of(domain)), delta);
}

static void counter_dec_delta_v3(const struct itt_domain *domain,
				 const struct itt_string *name, uint64_t delta)
{
	counter_inc_delta_v3(domain, name, -delta);
}

static void counter_inc_v3(const struct itt_domain *domain,
			   const struct itt_string *name)
{
	counter_inc_delta_v3(domain, name, 1);
}

static void counter_dec_v3(const struct itt_domain *domain,
			   const struct itt_string *name)
{
	counter_dec_delta_v3(domain, name, 1);
}

static void add_text(const struct itt_domain *domain, const struct trace_id *id,
		     int scope, const char *key, const char *text, size_t size)
{
	/* Both 0 and -1 are taken to mean "up to the NUL". */
	EMIT(.type = TRACE_ARGUMENT, .detail = scope,
	     .site = SITE(name_of(domain), key ?: "text"), .id = id_or_null(id),
	     .payload_type = TRACE_TEXT, .text = text,
	     .text_size = size ?: SIZE_MAX);
}

static int format_number(char *text, size_t size, const struct emission *number)
{
	if (number->payload_type == TRACE_REAL)
		return snprintf(text, size, "%g", number->real);
	if (number->payload_type == TRACE_SIGNED)
		return snprintf(text, size, "%" PRId64, (int64_t)number->bits);
	return snprintf(text, size, "%" PRIu64, number->bits);
}

static void add_numbers(const struct itt_domain *domain,
			const struct trace_id *id, int scope, const char *key,
			int type, size_t count, const char *data)
{
	struct emission number = { .type = TRACE_ARGUMENT,
				   .detail = scope,
				   .site = SITE(name_of(domain), key),
				   .track = current_track,
				   .id = id_or_null(id) };
	/* Over the limit by one number, so that a long array gets the warning. */
	char text[TRACE_MAX_TEXT + 32];
	size_t length = 0;

	if (!data || !count || type == ITT_UNKNOWN || !is_type(type))
		return;
	if (count == 1) {
		read_number(&number, type, data);
		perfctr_tracer_emit(&number);
		return;
	}
	for (size_t i = 0; i < count && length < TRACE_MAX_TEXT; i++) {
		if (i)
			text[length++] = ' ';
		read_number(&number, type, data + i * type_sizes[type]);
		length += format_number(text + length, sizeof(text) - length,
					&number);
	}
	add_text(domain, id, scope, key, text, length);
}

static void metadata_add(const struct itt_domain *domain, struct trace_id id,
			 const struct itt_string *key, int type, size_t count,
			 const void *data)
{
	add_numbers(domain, &id, TRACE_SCOPE_TASK, text_of(key), type, count,
		    data);
}

static void metadata_add_with_scope(const struct itt_domain *domain, int scope,
				    const struct itt_string *key, int type,
				    size_t count, const void *data)
{
	add_numbers(domain, NULL, scope, text_of(key), type, count, data);
}

static void metadata_str_add(const struct itt_domain *domain,
			     struct trace_id id, const struct itt_string *key,
			     const char *text, size_t size)
{
	add_text(domain, &id, TRACE_SCOPE_TASK, text_of(key), text, size);
}

static void metadata_str_add_with_scope(const struct itt_domain *domain,
					int scope, const struct itt_string *key,
					const char *text, size_t size)
{
	add_text(domain, NULL, scope, text_of(key), text, size);
}

static void add_formatted(const struct itt_domain *domain,
			  const struct trace_id *id, const char *format,
			  va_list arguments)
{
	char text[TRACE_MAX_TEXT + 1];

	if (format && vsnprintf(text, sizeof(text), format, arguments) >= 0)
		add_text(domain, id, TRACE_SCOPE_TASK, format, text, SIZE_MAX);
}

static void formatted_metadata_add(const struct itt_domain *domain,
				   const struct itt_string *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_formatted(domain, NULL, text_of(format), arguments);
	va_end(arguments);
}

static void formatted_metadata_add_overlapped(const struct itt_domain *domain,
					      struct trace_id id,
					      const struct itt_string *format,
					      ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_formatted(domain, &id, text_of(format), arguments);
	va_end(arguments);
}

/* Blocks are charged to tasks, whichever function gave them. */
static void *heap_function_create(const char *name, const char *domain)
{
	static char any_function;

	(void)name;
	(void)domain;
	return &any_function;
}

static void heap_allocate_end(void *heap, void **block, size_t size, int zeroed)
{
	(void)heap;
	(void)zeroed;
	perfctr_tracer_heap(HEAP_ITT, HEAP_ALLOCATED, block ? *block : NULL,
			    size);
}

static void heap_free_begin(void *heap, void *block)
{
	(void)heap;
	perfctr_tracer_heap(HEAP_ITT, HEAP_FREEING, block, 0);
}

static void heap_reallocate_begin(void *heap, void *block, size_t size,
				  int zeroed)
{
	(void)heap;
	(void)zeroed;
	perfctr_tracer_heap(HEAP_ITT, HEAP_RESIZING, block, size);
}

static void heap_reallocate_end(void *heap, void *old, void **block,
				size_t size, int zeroed)
{
	(void)heap;
	(void)old;
	(void)zeroed;
	perfctr_tracer_heap(HEAP_ITT, HEAP_RESIZED, block ? *block : NULL,
			    size);
}

const struct itt_call value_calls[] = {
	ITT_CALL(counter_create),
	ITT_CALL(counter_create_typed),
	ITT_CALL(counter_create_v3),
	ITT_CALL(counter_set_value),
	{ "__itt_counter_set_value_v3", counter_set_value },
	ITT_CALL(counter_set_value_ex),
	ITT_CALL(counter_inc),
	ITT_CALL(counter_dec),
	ITT_CALL(counter_inc_delta),
	ITT_CALL(counter_dec_delta),
	ITT_CALL(counter_inc_v3),
	ITT_CALL(counter_dec_v3),
	ITT_CALL(counter_inc_delta_v3),
	ITT_CALL(counter_dec_delta_v3),
	ITT_CALL(metadata_add),
	ITT_CALL(metadata_add_with_scope),
	ITT_CALL(metadata_str_add),
	ITT_CALL(metadata_str_add_with_scope),
	ITT_CALL(formatted_metadata_add),
	ITT_CALL(formatted_metadata_add_overlapped),
	ITT_CALL(heap_function_create),
	ITT_CALL(heap_allocate_end),
	ITT_CALL(heap_free_begin),
	ITT_CALL(heap_reallocate_begin),
	ITT_CALL(heap_reallocate_end),
	{ NULL, NULL },
};
