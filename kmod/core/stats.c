// SPDX-License-Identifier: GPL-2.0
#include <linux/errno.h>

#include "stats.h"

struct stats pctr_stats;

long pctr_stats_note_request(long result)
{
	if (result >= 0)
		return result;
	atomic_long_inc(&pctr_stats.refusals);
	if (result == -EPERM)
		atomic_long_inc(&pctr_stats.refused_permission);
	else if (result == -EDQUOT)
		atomic_long_inc(&pctr_stats.refused_limit);
	else if (result == -EBUSY)
		atomic_long_inc(&pctr_stats.refused_busy);
	return result;
}
