/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Gives every run of a repeated command the same input. A file is wound back.
 * A pipe cannot be, so one that brings data is refused, whenever the data comes:
 * the commands read an empty pipe of ours, which ends when the real one does.
 *
 * Calls that return int give 0, or say why not and give an exit status.
 */
#ifndef TOOL_INPUT_H
#define TOOL_INPUT_H

/* For launch_wait(): the real pipe, or -1. When it is ready, input_check(). */
int input_watched(void);

/* Call it once, before the first run and before opening any descriptor. */
int input_keep(void);

/* Refuses a word like /dev/fd/63, which is what a shell makes of <(...). */
int input_check_word(const char *word);

/* Call it after each run. */
int input_rewind(void);

int input_check(void);

#endif
