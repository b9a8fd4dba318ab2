/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What every process had mapped, and what every thread was called, at any time.
 * Add all changes, seal the history, then ask in any order: samples need no
 * sorting and no queue. Calls fail only for lack of memory.
 */
#ifndef PERFCTR_SAMPLING_HISTORY_H
#define PERFCTR_SAMPLING_HISTORY_H

#include <perfctr/recording.h>
#include <stdbool.h>

#include "layouts.h"
#include "rules.h"

#define RECENT_BITS 14

struct history_module {
	struct perfctr_module public;
	uint64_t inode; /* 0 if it is not known */
	bool has_samples;
	/* Its places are addresses, and its names are from a listing. */
	enum {
		MODULE_FILE,
		MODULE_KERNEL,
		MODULE_JIT
	} kind;
	struct rules rules;
};

struct history_place {
	struct perfctr_place public;
	const struct unwind_rule *rule; /* once it is needed */
};

/* The process whose mappings are the kernel's modules. */
#define KERNEL_PID UINT32_MAX

enum change_kind {
	CHANGE_MAP,
	CHANGE_EXEC,
	CHANGE_FORK,
	CHANGE_NAME
};

struct change {
	uint32_t id; /* a process or a thread */
	enum change_kind kind;
	uint64_t time;
	size_t order; /* in the file */
	/* What holds from then on. Sealing carries it over from earlier ones. */
	union {
		int32_t layout;
		const char *name;
	};
	union {
		struct {
			uint64_t start, length, offset;
			struct history_module *module;
		};
		uint32_t parent;
	};
};

struct change_log {
	struct change *changes;
	size_t count, room;
};

struct history {
	struct change_log processes, threads;
	void *strings; /* for tsearch() */
	struct pair_table modules; /* by path, and build id or inode */
	struct pair_table places; /* by module and offset */
	struct layouts layouts;
	struct recent_address {
		uint64_t address;
		int32_t layout;
		struct perfctr_place *place;
	} recent[1 << RECENT_BITS];
	struct history_module *kernel, *unknown;
	/* For time in the kernel that no user code can be charged with. */
	struct history_module *no_user_code;
};

int history_init(struct history *history);
void history_free(struct history *history);
const char *history_string(struct history *history, const char *string);
struct history_module *history_module(struct history *history, const char *path,
				      const char *build_id, uint64_t inode);
int history_add(struct change_log *log, struct change change);
int history_seal(struct history *history);

/* The last change to @id up to @time, or NULL. */
const struct change *history_at(const struct change_log *log, uint32_t id,
				uint64_t time);
const char *history_thread_name(const struct history *history, uint32_t tid,
				uint64_t time);
struct perfctr_place *history_place(struct history *history,
				    struct history_module *module,
				    uint64_t offset);
/* In the kernel or one of its modules. */
struct perfctr_place *history_resolve_kernel(struct history *history,
					     uint64_t address);
/* @process is from history_at(). */
struct perfctr_place *history_resolve(struct history *history,
				      const struct change *process,
				      uint64_t address);

#endif
