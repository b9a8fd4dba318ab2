/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A trace's directory, as perfctr trace looks after it. */
#ifndef TOOL_TRACE_DIRECTORY_H
#define TOOL_TRACE_DIRECTORY_H

#include "count/selection.h"
#include "drift.h"
#include "lib/trace/format.h"
#include "lib/util/handover.h"
#include "lib/util/output.h"

extern const struct output_kind trace_output;

struct trace_survey {
	bool seals;
	uint64_t nr_processes, bytes;
	uint64_t nr_expired; /* files that were removed for their age */
	struct trace_losses losses;
};

/*
 * Trims the files whose processes have all gone, and removes those that hold
 * nothing, or nothing as recent as their ring. Returns what is left, which with
 * @seals gets its checksums.
 */
struct trace_survey trace_directory_tidy(const char *path, bool seals);

/* For a struct handover: a new file, if @peer is a process of our command. */
int trace_directory_give_file(const struct ucred *peer, void *directory);

int trace_directory_write_run(const char *path, struct trace_run *run);
int trace_directory_write_drift(const char *path, struct drift *drift);

/* The formulas, so that a report on any machine shows what was asked for. */
int trace_directory_write_metrics(const char *path,
				  const struct selection *selection);

#endif
