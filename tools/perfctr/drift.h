/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A trace turns ticks into CLOCK_MONOTONIC at one rate, which was measured in a moment,
 * and NTP goes on steering that clock. So perfctr trace notes how far the two part, in
 * the file "drift", and an import follows that.
 */
#ifndef TOOL_DRIFT_H
#define TOOL_DRIFT_H

#include <stddef.h>

#include "lib/trace/format.h"

#define DRIFT_FILE "drift"
#define DRIFT_MAGIC "PCTRDRFT"
#define DRIFT_FIRST_INTERVAL_MS 1000
#define DRIFT_MAX_POINTS 4096

/* The file is this, up to its last point. Start from zero, but for the clock. */
struct drift {
	struct trace_preamble preamble;
	uint64_t checksum; /* of all after it */
	struct trace_clock clock;
	uint64_t interval_ms, count;
	struct drift_point {
		uint64_t monotonic_ns, trace_ns;
	} points[DRIFT_MAX_POINTS];
};

/* Adds a point if one is due, or with @is_last if there is any. */
void drift_note(struct drift *drift, bool is_last);

/* Gives it its preamble and checksum, and returns the size of the file. */
size_t drift_seal(struct drift *drift);

/* Returns 0, -ENOENT, or -EBADMSG; with an error it has no points. */
int drift_read(struct drift *drift, const char *path);

/* From CLOCK_MONOTONIC to the trace's time. */
uint64_t drift_apply(const struct drift *drift, uint64_t ns);

#endif
