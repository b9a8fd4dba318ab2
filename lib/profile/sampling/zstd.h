/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The plug-in that undoes perf record -z. */
#ifndef PERFCTR_SAMPLING_ZSTD_H
#define PERFCTR_SAMPLING_ZSTD_H

#include <stddef.h>

#include "../plugins/plugin.h"

struct zstd_calls {
	void *(*open)(void);
	void (*close)(void *stream);
	/* Takes from @in, and moves it on. Returns the bytes stored, or -1. */
	long (*expand)(void *stream, const char **in, const char *end,
		       char *out, size_t room);
};

extern PLUGIN_EXPORT const struct zstd_calls perfctr_zstd_calls;

#endif
