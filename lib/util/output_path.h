/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where an output's name leads, and how runs agree on who has it. */
#ifndef PERFCTR_UTIL_OUTPUT_PATH_H
#define PERFCTR_UTIL_OUTPUT_PATH_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

static inline bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

int __attribute__((format(printf, 2, 3)))
output_path_format(char path[PATH_MAX], const char *format, ...);

/*
 * Makes @name absolute and follows its links, even to what is not there yet.
 * Returns 1 if it stands for an open descriptor, as /dev/fd/3 does; 0; or -errno.
 */
int output_path_expand(char path[PATH_MAX], const char *name);

/*
 * Creates and locks the hidden draft of @path, which only one run can have.
 * Returns its descriptor, or -errno; -EBUSY if another run is writing @path.
 */
int output_path_claim(const char *path, char draft[PATH_MAX], mode_t mode);

/* Claims the first PATH.N at which there is nothing, and gives N. */
int output_path_claim_numbered(const char *path, char draft[PATH_MAX],
			       mode_t mode, unsigned int *number);

/* Whether a run that was diverted from @path is still writing. */
bool output_path_is_shared(const char *path);

/* From output.c, for output_publish.c. The first two set the message. */
struct output;
int output_refuse(struct output *output, int error, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
int output_cannot_write(struct output *output, int negative_error);
bool output_has_old_to_keep(const struct output *output);
bool output_may_replace_old(const struct output *output, char old[PATH_MAX]);
mode_t output_kept_mode(const struct output *output);
/* Moves on to a numbered name. Returns the descriptor of its @draft, or -errno. */
int output_divert(struct output *output, char draft[PATH_MAX]);
void output_drop_draft(char *draft, int fd);

#endif
