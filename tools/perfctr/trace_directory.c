// SPDX-License-Identifier: LGPL-2.1-or-later
#include "trace_directory.h"

#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "subcommand.h"

#define WALK_DESCRIPTORS 4

static int nr_processes;
static uint64_t nr_bytes;

static int survey_entry(const char *path, const struct stat *status, int type,
			struct FTW *walk)
{
	const char *name = path + walk->base;

	switch (walk->level) {
	case 0:
		return type != FTW_D;
	case 1:
		nr_processes++;
		return type != FTW_D ||
		       fnmatch("+([0-9]).+([0-9])", name, FNM_EXTMATCH);
	default:
		nr_bytes += status->st_size;
		return type != FTW_F ||
		       fnmatch("@(process|thread-+([0-9]).+([0-9]))", name,
			       FNM_EXTMATCH);
	}
}

int trace_directory_survey(const char *path, uint64_t *bytes)
{
	nr_processes = 0;
	nr_bytes = 0;
	if (nftw(path, survey_entry, WALK_DESCRIPTORS, FTW_PHYS))
		return -1;
	if (bytes)
		*bytes = nr_bytes;
	return nr_processes;
}

static int set_aside(struct trace_directory *directory, const char *name)
{
	struct stat status;

	snprintf(directory->old, sizeof(directory->old), "%s.old",
		 directory->path);
	if (!lstat(directory->old, &status) &&
	    trace_directory_survey(directory->old, NULL) < 0)
		return fail(
			"cannot keep the last trace as %s, which holds something else; move that, or choose another -o",
			directory->old);
	snprintf(directory->aside, sizeof(directory->aside), "%s.XXXXXX",
		 directory->path);
	if (stat(directory->path, &status) || !mkdtemp(directory->aside))
		return fail("cannot replace %s: %m; choose another -o", name);
	if (rename(directory->path, directory->aside) ||
	    mkdir(directory->path, status.st_mode & ALLPERMS)) {
		fail("cannot replace %s: %m; choose another -o", name);
		if (rmdir(directory->aside))
			trace_directory_revert(directory);
		return EXIT_FAILURE;
	}
	return 0;
}

int trace_directory_prepare(struct trace_directory *directory, const char *name)
{
	int count;

	directory->aside[0] = '\0';
	directory->created = !mkdir(name, 0777);
	if ((!directory->created && errno != EEXIST) ||
	    !realpath(name, directory->path))
		return fail("cannot create %s: %m; choose another -o", name);
	count = trace_directory_survey(directory->path, NULL);
	if (count < 0)
		return fail(
			"%s exists and is not a trace; choose another -o, or remove it",
			name);
	if (access(directory->path, W_OK))
		return fail("cannot write in %s: %m; choose another -o", name);
	return count ? set_aside(directory, name) : 0;
}

static int remove_entry(const char *path, const struct stat *status, int type,
			struct FTW *walk)
{
	(void)status;
	(void)type;
	(void)walk;
	return remove(path);
}

void trace_directory_commit(const struct trace_directory *directory)
{
	if (!directory->aside[0])
		return;
	nftw(directory->old, remove_entry, WALK_DESCRIPTORS,
	     FTW_DEPTH | FTW_PHYS);
	if (rename(directory->aside, directory->old))
		warn_user("the last trace is in %s, not %s: %m",
			  directory->aside, directory->old);
}

void trace_directory_revert(const struct trace_directory *directory)
{
	if (directory->created)
		rmdir(directory->path);
	else if (directory->aside[0] &&
		 rename(directory->aside, directory->path))
		warn_user("the last trace is now in %s: %m", directory->aside);
}
