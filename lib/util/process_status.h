/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The lines of /proc/PID/status. */
#ifndef UTIL_PROCESS_STATUS_H
#define UTIL_PROCESS_STATUS_H

#define PROCESS_STATUS_SIZE 512

/* What follows "NAME:" on its line, within @line; or "". */
const char *process_status_text(int pid, const char *name,
				char line[PROCESS_STATUS_SIZE]);

/* The first number of that, or 0. */
unsigned long long process_status_number(int pid, const char *name, int base);

#endif
