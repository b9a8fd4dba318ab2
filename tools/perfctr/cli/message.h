/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Messages, and the tool's rule for errors: a function that can fail says why,
 * and returns a negative errno. Its callers only pass that on.
 *
 * Each message is one line on standard error, after "perfctr: ", with a question
 * mark for each control character.
 */
#ifndef TOOL_CLI_MESSAGE_H
#define TOOL_CLI_MESSAGE_H

#include <errno.h>

#define MESSAGE_PRINTF __attribute__((format(printf, 1, 2)))

/* Returns -ECANCELED, which ends in exit status 1. */
int fail(const char *format, ...) MESSAGE_PRINTF;

/* The same, with perfctr_error_message(). */
int fail_library(void);

/* For a wrong command line. Returns -EINVAL, which ends in exit status 2. */
int fail_usage(const char *format, ...) MESSAGE_PRINTF;

/* Exits with 1, for a failure that no caller could do anything about. */
_Noreturn void fatal(const char *format, ...) MESSAGE_PRINTF;

void warn_user(const char *format, ...) MESSAGE_PRINTF;
void tell_user(const char *format, ...) MESSAGE_PRINTF;

/* Returns @pointer, or exits if it is NULL. */
void *allocated(void *pointer);

#endif
