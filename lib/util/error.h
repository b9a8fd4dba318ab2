/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Private code returns 0 or a negative errno. Public calls return -1, and have
 * set errno and the text of perfctr_error_message().
 */
#ifndef UTIL_ERROR_H
#define UTIL_ERROR_H

#include <errno.h>
#include <perfctr/set.h>

/* Sets errno and the message, in which %m is @error. Gives -@error. */
#define error_explain(error, ...) \
	(errno = (error), perfctr_error_set(errno, __VA_ARGS__), -errno)

/* Turns a private result into a public one. */
static inline int error_to_public(int result)
{
	if (result >= 0)
		return result;
	errno = -result;
	return -1;
}

#endif
