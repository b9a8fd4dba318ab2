/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Prints what the module says of a set. */
#ifndef TOOL_SETS_NOTICE_H
#define TOOL_SETS_NOTICE_H

#include "listing.h"
#include "netlink.h"

void notice_print_columns(void);

/* In JSON, an object with no line end. @time is NaN, or seconds since 1970. */
void notice_print(const struct set_notice *notice, enum listing_format format,
		  double time);

#endif
