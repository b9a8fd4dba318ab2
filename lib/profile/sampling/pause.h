/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PERFCTR_SAMPLING_PAUSE_H
#define PERFCTR_SAMPLING_PAUSE_H

/* Makes pause and resume act on this set. Returns 0 or a negative errno. */
int pause_connect(int set_fd);
void pause_disconnect(void);

#endif
