/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a program's static part of ITT shares with a collector. */
#ifndef ITT_ABI_H
#define ITT_ABI_H

#include <pthread.h>
#include <stdint.h>

/* The "collector" members, here and below, are ours to use. */
struct itt_domain {
	volatile int flags; /* the program skips its calls while this is 0 */
	const char *name;
	void *wide_name;
	int collector_int;
	const void *collector;
	struct itt_domain *next;
};

struct itt_string {
	const char *text;
	void *wide_text;
	int collector_int;
	void *collector;
	struct itt_string *next;
};

struct itt_counter {
	const char *name;
	void *wide_name;
	const char *domain;
	void *wide_domain;
	int type;
	long index;
	int collector_int;
	void *collector; /* not initialised by the static part */
	struct itt_counter *next;
};

struct itt_clock_info {
	uint64_t hz;
	uint64_t base;
};

typedef void itt_clock_fn(struct itt_clock_info *info, void *data);

struct itt_clock {
	struct itt_clock_info info;
	itt_clock_fn *read;
	void *data;
	int collector_int;
	void *collector;
	struct itt_clock *next;
};

/* A track and a group of tracks have the same layout. */
struct itt_track {
	struct itt_string *name;
	struct itt_track *group;
	int type;
	int collector_int;
	void *collector;
	struct itt_track *next;
};

/* One call: the program goes through *@pointer, or skips the call if NULL. */
struct itt_slot {
	const char *name;
	void **pointer;
	void *stub;
	void *null_function;
	int group;
};

/* As far as we need it. */
struct itt_global {
	unsigned char magic[8];
	unsigned long version_major, version_minor, version_build;
	long api_initialized, mutex_initialized, atomic_counter;
	pthread_mutex_t mutex;
	void *library;
	void *error_handler;
	const char **library_path;
	struct itt_slot *slots;
	struct itt_global *next;
	void *threads;
	struct itt_domain *domains;
	struct itt_string *strings;
	int state;
	struct itt_counter *counters;
};

enum itt_type {
	ITT_UNKNOWN,
	ITT_U64,
	ITT_S64,
	ITT_U32,
	ITT_S32,
	ITT_U16,
	ITT_S16,
	ITT_FLOAT,
	ITT_DOUBLE
};

#define ITT_COLLECT_HOST 1
#define ITT_TIMESTAMP_NONE UINT64_MAX

#endif
