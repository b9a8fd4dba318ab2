/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What "perfctr run" and the library that it preloads have agreed on. */
#ifndef PERFCTR_RUN_SETTINGS_H
#define PERFCTR_RUN_SETTINGS_H

#define RUN_PRELOAD "perf-calls.so"
/* Each is set, or not. */
#define RUN_VERBOSE "PERFCTR_RUN_VERBOSE"
/* The system call itself is answered too, so a program can do without the library. */
#define RUN_FILTERED "PERFCTR_RUN_FILTERED"

#endif
