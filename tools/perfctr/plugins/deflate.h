/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the tool needs of zlib, for Perfetto's compressed packets. */
#ifndef TOOL_PLUGINS_DEFLATE_H
#define TOOL_PLUGINS_DEFLATE_H

#include <stddef.h>

struct deflate_calls {
	/* Replaces @size with that of the result, which is for free(), or NULL. */
	void *(*pack)(const void *bytes, size_t *size);
};

#endif
