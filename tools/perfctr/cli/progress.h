/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A line on standard error that shows how far a long job is; terminals only. */
#ifndef TOOL_PROGRESS_H
#define TOOL_PROGRESS_H

#include <stdint.h>

/* Starts the clock. The line appears once the job has taken a moment. */
void progress_start(const char *label, uint64_t total);

/* Cheap enough for a loop: it draws ten times a second at most. */
void progress_update(uint64_t done);

/* Erases the line. Call it at the end, and before printing anything else. */
void progress_clear(void);

#endif
