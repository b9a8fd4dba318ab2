/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Describes a counter set in a result. */
#ifndef TOOL_SETS_NOTICE_H
#define TOOL_SETS_NOTICE_H

#include "cli/listing.h"
#include "netlink.h"

/* An empty result with the columns of a set. */
struct result *notice_new_result(void);

/* @time is in seconds since the epoch, or NaN for a set that is only listed. */
void notice_describe(struct result_row *row, const struct set_notice *notice,
		     double time);

#endif
