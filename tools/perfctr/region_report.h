/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What "perfctr report" does when its input is a directory. */
#ifndef TOOL_REGION_REPORT_H
#define TOOL_REGION_REPORT_H

int region_report_main(int argc, char **argv);

#endif
