/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PERFCTR_SAMPLING_PAUSE_H
#define PERFCTR_SAMPLING_PAUSE_H

/* Makes pause and resume steer this set. Returns 0, or -1 with errno alone. */
int perfctr_pause_connect(int set_fd);
void perfctr_pause_disconnect(void);

#endif
