/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The device and its marshalled calls. */
#ifndef PERFCTR_DEVICE_H
#define PERFCTR_DEVICE_H

#include "codec/marshal.h"
#include "lib/util/error.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

/* Leaves a message on failure. */
int perfctr_device_open(void);
/* The same, and checks the driver's version. */
int perfctr_device_open_classic(void);
/* Keeps errno. */
void perfctr_device_close(int fd);

/*
 * Sends @request, if it has a layout, and decodes the reply into @reply, if it
 * has one. Async-signal-safe.
 */
int perfctr_device_call(int fd, unsigned long command,
			const struct perfctr_layout *request_layout,
			const void *request,
			const struct perfctr_layout *reply_layout, void *reply);

/* These two fail as a classic call does, with -1 and errno. */
static inline int perfctr_device_get(int fd, unsigned long command,
				     const struct perfctr_layout *layout,
				     void *reply)
{
	return error_to_public(
		perfctr_device_call(fd, command, NULL, NULL, layout, reply));
}

static inline int perfctr_device_put(int fd, unsigned long command,
				     const struct perfctr_layout *layout,
				     const void *request)
{
	return error_to_public(
		perfctr_device_call(fd, command, layout, request, NULL, NULL));
}

/* The page of the fast read. Leaves a message on failure. */
int perfctr_page_map(int fd, const struct perfctr_page **result);
void perfctr_page_unmap(const struct perfctr_page *page);

#endif
