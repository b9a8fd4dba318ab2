/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PERFEX_CHILD_H
#define PERFEX_CHILD_H

#include <stdbool.h>

#include "options.h"

struct outcome {
	/* The descriptor of the counters. */
	int fd;
	/* From waitpid(). */
	int status;
	/* The exec succeeded. */
	bool ran;
	/* The signal that killed the command and came here too. */
	int interrupt;
};

/* Runs the command to its end. Exits if the counters could not be started. */
struct outcome run_counted(const struct options *options,
			   const struct perfctr_info *info);

#endif
