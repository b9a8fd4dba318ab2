/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Of two slices that begin at the same time, Perfetto takes the first in the file for
 * the outer one. Items come as they end, so such a child must wait for its parent.
 */
#ifndef TOOL_EXPORT_TIES_H
#define TOOL_EXPORT_TIES_H

#include "export.h"

typedef void ties_write_fn(struct export *export, const void *bytes,
			   size_t size);

/* Passes on the bytes that begin @item, now or later. */
void ties_write(struct export *export, const struct trace_item *item,
		const void *bytes, size_t size, ties_write_fn *write);

/* Passes on those whose parents turned out not to nest. */
void ties_finish(struct export *export, ties_write_fn *write);

#endif
