/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The events and metrics that files define, in the format of perf's pmu-events.
 * search.c finds the files for this CPU, entry.c makes a definition of each of
 * their objects, and catalog.c keeps those for the life of the process.
 */
#ifndef PROFILE_DEFINITIONS_CATALOG_H
#define PROFILE_DEFINITIONS_CATALOG_H

#include <stdbool.h>

#include "json.h"
#include "lib/util/error.h"

enum definition_kind {
	DEFINES_EVENT,
	DEFINES_METRIC
};

enum definition_text {
	TEXT_NAME,
	TEXT_PMU, /* NULL for the core's, unless the CPU is hybrid */
	TEXT_COMPAT, /* a pattern for that PMU's identifier */
	TEXT_BRIEF,
	TEXT_SCALE_UNIT, /* like "100%" */
	TEXT_TERMS, /* of an event, like "event=0x3c,umask=0x1" */
	TEXT_EXPRESSION, /* this and the rest are a metric's */
	TEXT_THRESHOLD,
	TEXT_GROUPS, /* with semicolons between */
	TEXT_SAMPLE_WITH,
	TEXT_PLACE, /* like "file.json:12" */
	NR_DEFINITION_TEXTS
};

struct definition {
	enum definition_kind kind;
	/* The same for all of one source. A higher one hides a lower. */
	unsigned int rank;
	const char *texts[NR_DEFINITION_TEXTS];
	struct definition *next;
	struct definition *same_name;
	char storage[];
};

/* Definitions in the order of their files. Start from zero. */
struct definition_list {
	struct definition *first, *last;
};

/* What one file is read with. */
struct definition_source {
	struct definition_list *into;
	/* What an ArchStdEvent may name. */
	const struct definition_list *standard;
	/* For entries that name no unit, or NULL. */
	const char *core_type;
};

int definitions_read_file(const char *path,
			  const struct definition_source *source);
void definitions_free(struct definition_list *list);

/* Reads a file, or the files of a directory that are for this CPU. */
int definitions_read(const char *path, struct definition_list *into);

/* As perf writes it: GenuineIntel-6-55-4, or Arm's MIDR in hex. */
const char *cpu_identifier(void);
/* Takes a pattern from perf's mapfile.csv, and returns as pattern_match(). */
int cpu_matches(const char *pattern);

/* Reads the installed and the user's files, once. Call it before the rest. */
int catalog_load(void);

/* Every definition, hidden ones too, is reached by @next from this one. */
const struct definition *catalog_first(void);

/* Those with the name are reached by @same_name, the highest rank first. */
const struct definition *catalog_find(enum definition_kind kind,
				      const char *name);

/* Does no other with its name and core type come before it? */
bool definition_is_visible(const struct definition *definition);

/* Its PMU, if that is one of a hybrid CPU's core types; otherwise NULL. */
const char *definition_core_type(const struct definition *definition);

bool core_type_equal(const char *a, const char *b);

#endif
