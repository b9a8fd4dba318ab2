// SPDX-License-Identifier: LGPL-2.1-or-later
#include "deflate.h"

#include <stdlib.h>
#include <zlib.h>

#include "plugin.h"

static void *pack(const void *bytes, size_t *size)
{
	uLongf room = compressBound(*size);
	void *packed = malloc(room);

	if (!packed ||
	    compress2(packed, &room, bytes, *size, Z_BEST_SPEED) != Z_OK) {
		free(packed);
		return NULL;
	}
	*size = room;
	return packed;
}

TOOL_PLUGIN(struct deflate_calls) = { pack };
