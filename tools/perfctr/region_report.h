/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What "perfctr report" does when its input is a directory. */
#ifndef TOOL_REGION_REPORT_H
#define TOOL_REGION_REPORT_H

#include <stdbool.h>

/* Does -i name a directory? Without -i, is there a trace, newer than @other? */
bool region_report_wanted(int argc, char **argv, const char *other);

int region_report_main(int argc, char **argv);

#endif
