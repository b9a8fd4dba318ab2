/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A server of one page, /metrics, through libmicrohttpd. It has no thread. */
#ifndef TOOL_PLUGINS_HTTP_H
#define TOOL_PLUGINS_HTTP_H

#include <stdio.h>

/* Returns 0, or a negative errno for the client to be told of. */
typedef int http_page_fn(FILE *out, void *data);

struct http_calls {
	/* Takes over the socket. Returns a descriptor to wait on, or -1. */
	int (*start)(int listener, http_page_fn *page, void *data);
	/* Does what there is to do. Returns the most ms to wait, or -1. */
	int (*run)(void);
	void (*stop)(void);
};

#endif
