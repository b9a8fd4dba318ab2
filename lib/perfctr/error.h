/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PERFCTR_ERROR_H
#define PERFCTR_ERROR_H

#include <perfctr/set.h>

/* Explains why PERFCTR_SET_OPEN failed with @error. @names may be NULL. */
int perfctr_error_refused(int error, const struct perfctr_set_reply *reply,
			  const struct perfctr_set_config *config,
			  const char *const *names);

/* The cause and the remedy when a classic control is refused with @error. */
const char *perfctr_why_no_control(int error);

#endif
