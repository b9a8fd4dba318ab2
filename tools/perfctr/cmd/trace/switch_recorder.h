/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* perfctr trace --switches: moves a set's ring into the file "switches". */
#ifndef TOOL_SWITCH_RECORDER_H
#define TOOL_SWITCH_RECORDER_H

struct switch_recorder;

/* Each call that fails says why. Returns NULL then. */
struct switch_recorder *switch_recorder_new(const char *directory);

/* Records the calling thread from now on, and all that it starts. */
int switch_recorder_attach(struct switch_recorder *recorder);

/* It is ready when the ring wants draining. -1 once the recording is over. */
int switch_recorder_fd(const struct switch_recorder *recorder);

void switch_recorder_drain(struct switch_recorder *recorder);

/* Ends the recording, warns of what was lost, and frees @recorder, if any. */
int switch_recorder_close(struct switch_recorder *recorder);

/* The same, and removes the file. */
void switch_recorder_discard(struct switch_recorder *recorder);

#endif
