/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PROFILE_METRICS_COLUMNS_H
#define PROFILE_METRICS_COLUMNS_H

#include <perfctr/metrics.h>

/*
 * Binds a metric to the columns of a stored result, whose events this machine
 * need not have. Fails with -ENODATA and a message.
 */
int metric_bind_columns(struct perfctr_metric *metric,
			const char *const *columns, unsigned int nr_columns);

#endif
