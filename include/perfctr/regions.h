/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Nested, named regions, each with its time and counts. Link with
 * libperfctr-profile.
 *
 *	void parse(struct file *file)
 *	{
 *		PERFCTR_REGION("parse");
 *
 *		perfctr_region_arg_text("file", file->name);
 *		...
 *	}
 *
 * Nothing is recorded unless the program runs under "perfctr trace", or with
 * PERFCTR_SUMMARY=1; perfctr_region_begin(3) lists the settings. Any thread may
 * make any call, with no set-up. No call fails, changes errno or keeps a string
 * that it was given. None is async-signal-safe, but a handler may jump out of one.
 *
 * With PERFCTR_DISABLE defined, the calls compile to nothing and need no library.
 */
#ifndef PERFCTR_REGIONS_H
#define PERFCTR_REGIONS_H

#include <stdint.h>

/* Define it before including this file, to put its regions in another group. */
#ifndef PERFCTR_DOMAIN
#define PERFCTR_DOMAIN "default"
#endif

/* Lazy binding would charge the dynamic linker's work to the first region. */
#if __has_attribute(noplt)
#define PERFCTR_REGION_CALL __attribute__((noplt))
#else
#define PERFCTR_REGION_CALL
#endif
#define PERFCTR_REGION_INLINE static __inline__ __attribute__((always_inline))

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* From here to the pop is for the macros and inline functions below. */
struct perfctr_site {
	const char *domain;
	const char *name;
	const char *file;
	uint32_t line;
	uint32_t number;
	struct perfctr_site *known;
};

extern int perfctr_regions_on;

PERFCTR_REGION_CALL void perfctr_region_enter(struct perfctr_site *site);
PERFCTR_REGION_CALL void perfctr_region_leave(void);
PERFCTR_REGION_CALL void perfctr_region_enter_scope(struct perfctr_site *site);
PERFCTR_REGION_CALL void
perfctr_region_leave_scope(const struct perfctr_site *site);
PERFCTR_REGION_CALL void
perfctr_region_enter_as(const struct perfctr_site *site, const char *name,
			int is_scope);
PERFCTR_REGION_CALL void perfctr_region_enter_named(const char *domain,
						    const char *name);
PERFCTR_REGION_CALL void perfctr_region_put_marker(const char *domain,
						   const char *name);
PERFCTR_REGION_CALL void
perfctr_region_put_counter(const char *domain, const char *name, double value);
PERFCTR_REGION_CALL void perfctr_region_put_int(const char *domain,
						const char *key, int64_t value);
PERFCTR_REGION_CALL void perfctr_region_put_real(const char *domain,
						 const char *key, double value);
PERFCTR_REGION_CALL void
perfctr_region_put_text(const char *domain, const char *key, const char *value);

#pragma GCC visibility pop

/* A macro, since even an inline 0 would leave the calls in at -O0. */
#ifdef PERFCTR_DISABLE
#define PERFCTR_MAY_RECORD 0
#define PERFCTR_NO_TAIL_CALL() ((void)0)
#else
#define PERFCTR_MAY_RECORD \
	__atomic_load_n(&perfctr_regions_on, __ATOMIC_RELAXED)
/* A begin and its end must be called from the same frame, and not jumped to. */
#define PERFCTR_NO_TAIL_CALL() __asm__ __volatile__("")
#endif

/**
 * perfctr_regions_enabled() - is it worth computing a name or an argument?
 *
 * Return: 0 once it is known that nothing is recorded.
 */
PERFCTR_REGION_INLINE int perfctr_regions_enabled(void)
{
	return PERFCTR_MAY_RECORD;
}

#if defined(__cplusplus) && __cplusplus >= 201103L
#define PERFCTR_NO_SITE nullptr
#else
#define PERFCTR_NO_SITE 0
#endif

/* Decided once, and not anew wherever the function is inlined. */
#if defined(__cplusplus) && __cplusplus >= 201103L
#define PERFCTR_CONSTANT(constant, value) constexpr bool constant = value
#else
#define PERFCTR_CONSTANT(constant, value) \
	enum {                            \
		constant = value          \
	}
#endif

/* The site keeps a name that cannot change. Any other is looked up each time. */
#define PERFCTR_ENTER(name, enter, is_scope)                              \
	PERFCTR_CONSTANT(perfctr_is_literal, __builtin_constant_p(name)); \
	static struct perfctr_site perfctr_here = {                       \
		PERFCTR_DOMAIN,                                           \
		perfctr_is_literal ? (name) : __func__,                   \
		__FILE__,                                                 \
		__LINE__,                                                 \
		0,                                                        \
		PERFCTR_NO_SITE                                           \
	};                                                                \
	const int perfctr_is_on = perfctr_regions_enabled();              \
	if (perfctr_is_on) {                                              \
		if (perfctr_is_literal ||                                 \
		    !__builtin_strcmp(#name, "__func__"))                 \
			enter(&perfctr_here);                             \
		else                                                      \
			perfctr_region_enter_as(&perfctr_here, name,      \
						is_scope);                \
	}                                                                 \
	PERFCTR_NO_TAIL_CALL()

/**
 * PERFCTR_REGION_BEGIN() - open a region inside this thread's current one
 * @name: any string, evaluated only while recording. A literal or __func__ is
 *	at least twice as fast.
 */
#define PERFCTR_REGION_BEGIN(name)                            \
	do {                                                  \
		PERFCTR_ENTER(name, perfctr_region_enter, 0); \
	} while (0)

/**
 * perfctr_region_begin() - the same as a function, with no source line
 * @name: any string; each different one is remembered until the process ends
 */
PERFCTR_REGION_INLINE void perfctr_region_begin(const char *name)
{
	if (PERFCTR_MAY_RECORD)
		perfctr_region_enter_named(PERFCTR_DOMAIN, name);
	PERFCTR_NO_TAIL_CALL();
}

/**
 * perfctr_region_end() - close this thread's innermost region, if it has one
 *
 * In a coroutine, that is the innermost one that began on its own stack.
 */
PERFCTR_REGION_INLINE void perfctr_region_end(void)
{
	if (PERFCTR_MAY_RECORD)
		perfctr_region_leave();
	PERFCTR_NO_TAIL_CALL();
}

PERFCTR_REGION_INLINE void
perfctr_region_end_scope(struct perfctr_site *const *scope)
{
#ifndef PERFCTR_DISABLE
	if (*scope)
		perfctr_region_leave_scope(*scope);
#endif
	(void)scope;
	PERFCTR_NO_TAIL_CALL();
}

#define PERFCTR_PASTE(a, b) a##b
#define PERFCTR_SCOPE_NAME(number) PERFCTR_PASTE(perfctr_scope_, number)

/**
 * PERFCTR_REGION() - a region from here to the end of the enclosing block
 * @name: as for PERFCTR_REGION_BEGIN()
 *
 * It ends on return, break, goto and C++ exceptions. One that longjmp() leaves
 * is marked as open.
 */
#define PERFCTR_REGION(name)                                                \
	struct perfctr_site *const PERFCTR_SCOPE_NAME(__COUNTER__)          \
		__attribute__((cleanup(perfctr_region_end_scope),           \
			       unused)) = __extension__({                   \
			PERFCTR_ENTER(name, perfctr_region_enter_scope, 1); \
			perfctr_is_on ? &perfctr_here : PERFCTR_NO_SITE;    \
		})

#ifdef PERFCTR_DISABLE
#undef PERFCTR_REGION_BEGIN
#undef PERFCTR_REGION
/* The name is not evaluated, but what it is made of still counts as used. */
#define PERFCTR_REGION_BEGIN(name) ((void)(0 ? (name) : ""))
#define PERFCTR_REGION(name)                              \
	const char *const PERFCTR_SCOPE_NAME(__COUNTER__) \
		__attribute__((unused)) = 0 ? (name) : ""
#endif

/**
 * perfctr_region_mark() - note an instant on this thread
 * @name: what happened
 */
PERFCTR_REGION_INLINE void perfctr_region_mark(const char *name)
{
	if (PERFCTR_MAY_RECORD)
		perfctr_region_put_marker(PERFCTR_DOMAIN, name);
}

/**
 * perfctr_region_counter() - note a new value of one of the program's own counters
 * @name: the counter, which belongs to the process
 * @value: its value from now on
 */
PERFCTR_REGION_INLINE void perfctr_region_counter(const char *name,
						  double value)
{
	if (PERFCTR_MAY_RECORD)
		perfctr_region_put_counter(PERFCTR_DOMAIN, name, value);
}

/**
 * perfctr_region_arg_int() - give the innermost open region an argument
 * @key: its name; a second value for it replaces the first
 * @value: its value
 */
PERFCTR_REGION_INLINE void perfctr_region_arg_int(const char *key,
						  int64_t value)
{
	if (PERFCTR_MAY_RECORD)
		perfctr_region_put_int(PERFCTR_DOMAIN, key, value);
}

/**
 * perfctr_region_arg_real() - the same for a fraction
 * @key: its name
 * @value: its value
 */
PERFCTR_REGION_INLINE void perfctr_region_arg_real(const char *key,
						   double value)
{
	if (PERFCTR_MAY_RECORD)
		perfctr_region_put_real(PERFCTR_DOMAIN, key, value);
}

/**
 * perfctr_region_arg_text() - the same for a string
 * @key: its name
 * @value: its value; like any name, it is cut at 4095 bytes with a warning
 */
PERFCTR_REGION_INLINE void perfctr_region_arg_text(const char *key,
						   const char *value)
{
	if (PERFCTR_MAY_RECORD)
		perfctr_region_put_text(PERFCTR_DOMAIN, key, value);
}

#ifdef __cplusplus
}
#endif

#endif
