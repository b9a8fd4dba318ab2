/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Gives every run of a repeated command the same input. A file is wound back.
 * A pipe cannot be, so one that brings data is refused, whenever the data comes:
 * the commands read an empty pipe of ours, which ends when the real one does.
 */
#ifndef TOOL_INPUT_H
#define TOOL_INPUT_H

/* For launch_wait(): the real pipe, or -1. When it is ready, input_check(). */
int input_watched(void);

/*
 * Call it once, before the first run and before opening any descriptor. @words
 * are those of the commands, and end with NULL.
 */
int input_keep(char *const words[]);

/* Call it after each run. */
int input_rewind(void);

int input_check(void);

#endif
