/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PERFEX_CHILD_H
#define PERFEX_CHILD_H

#include "options.h"

/*
 * Runs the command to its end. Returns the descriptor of its counters, and its
 * wait status. Exits if the counters could not be started.
 */
int run_counted(const struct options *options, const struct perfctr_info *info,
		int *status);

#endif
