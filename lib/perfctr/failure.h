/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Private functions fail with a negative errno, and leave the message. Public
 * ones turn that into the -1 and errno that their headers promise.
 */
#ifndef PERFCTR_FAILURE_H
#define PERFCTR_FAILURE_H

#include <errno.h>
#include <perfctr/set.h>

#define fail_with(error, ...) (perfctr_error_set(error, __VA_ARGS__), -errno)

static inline int to_public(int result)
{
	if (result >= 0)
		return result;
	errno = -result;
	return -1;
}

#endif
