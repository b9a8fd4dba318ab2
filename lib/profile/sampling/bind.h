/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PERFCTR_SAMPLING_BIND_H
#define PERFCTR_SAMPLING_BIND_H

#include "spaces.h"

/* perfctr_recording_bind() for a file that is open. Returns 0 or -errno. */
int recording_bind_fd(int fd, const char *name, const struct spaces *held);

#endif
