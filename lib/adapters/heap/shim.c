// SPDX-License-Identifier: LGPL-2.1-or-later
/* Preloaded in front of the program's allocator, whichever that is. */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#include "lib/profile/regions/emit.h"

#define EXPORT __attribute__((visibility("default")))

/* dlsym() may allocate, and copes with being refused. */
static __thread volatile bool looking_up
	__attribute__((tls_model("initial-exec")));

static void *look_up(void **cache, const char *name)
{
	void *function = __atomic_load_n(cache, __ATOMIC_RELAXED);

	if (function || looking_up)
		return function;
	looking_up = true;
	function = dlsym(RTLD_NEXT, name);
	looking_up = false;
	__atomic_store_n(cache, function, __ATOMIC_RELAXED);
	return function;
}

/* Calls the next definition of @function, or gives @otherwise. */
#define NEXT(function, otherwise, ...)                               \
	({                                                           \
		static void *cache;                                  \
		typeof(&function) next = look_up(&cache, #function); \
		next ? next(__VA_ARGS__) : (otherwise);              \
	})

static void *refuse(void)
{
	errno = ENOMEM;
	return NULL;
}

static void *allocated(void *block, size_t size)
{
	perfctr_tracer_heap(HEAP_MALLOC, HEAP_ALLOCATED, block, size);
	return block;
}

EXPORT void *malloc(size_t size)
{
	return allocated(NEXT(malloc, refuse(), size), size);
}

EXPORT void *calloc(size_t count, size_t size)
{
	return allocated(NEXT(calloc, refuse(), count, size), count * size);
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
	return allocated(NEXT(aligned_alloc, refuse(), alignment, size), size);
}

EXPORT void *memalign(size_t alignment, size_t size)
{
	return allocated(NEXT(memalign, refuse(), alignment, size), size);
}

EXPORT void *valloc(size_t size)
{
	return allocated(NEXT(valloc, refuse(), size), size);
}

EXPORT void *pvalloc(size_t size)
{
	return allocated(NEXT(pvalloc, refuse(), size), size);
}

EXPORT int posix_memalign(void **block, size_t alignment, size_t size)
{
	int error = NEXT(posix_memalign, ENOMEM, block, alignment, size);

	if (!error)
		allocated(*block, size);
	return error;
}

/* A block is forgotten first, since another thread may get its address. */
EXPORT void *realloc(void *block, size_t size)
{
	perfctr_tracer_heap(HEAP_MALLOC, HEAP_RESIZING, block, 0);
	block = NEXT(realloc, refuse(), block, size);
	perfctr_tracer_heap(HEAP_MALLOC, HEAP_RESIZED, block, size);
	return block;
}

EXPORT void *reallocarray(void *block, size_t count, size_t size)
{
	return __builtin_mul_overflow(count, size, &size) ?
		       refuse() :
		       realloc(block, size);
}

EXPORT void free(void *block)
{
	if (!block)
		return;
	perfctr_tracer_heap(HEAP_MALLOC, HEAP_FREEING, block, 0);
	NEXT(free, (void)0, block);
}

/* Now, because a look-up made later would free the text of a dlerror(). */
__attribute__((constructor)) static void start(void)
{
	void *volatile block = realloc(malloc(1), 2);

	free(block);
	perfctr_tracer_heap_start();
}
