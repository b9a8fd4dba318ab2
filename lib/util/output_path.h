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
 * Returns 1 if it stands for an open descriptor, as /dev/fd/3 does; 0; or -1.
 */
int output_path_expand(char path[PATH_MAX], const char *name);

/*
 * Creates and locks the hidden draft of @path, which only one run can have.
 * Returns its descriptor, or -1; EBUSY if another run is writing @path.
 */
int output_path_claim(const char *path, char draft[PATH_MAX], mode_t mode);

/* Claims the first PATH.N at which there is nothing, and gives N. */
int output_path_claim_numbered(const char *path, char draft[PATH_MAX],
			       mode_t mode, unsigned int *number);

/* Whether a run that was diverted from @path is still writing. */
bool output_path_is_shared(const char *path);

#endif
