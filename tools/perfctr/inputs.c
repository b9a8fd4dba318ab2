// SPDX-License-Identifier: LGPL-2.1-or-later
#include "inputs.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/output_name.h"
#include "spool.h"

const char *input_kind_name(enum input_kind kind)
{
	static const char *const names[] = { "a recording", "a trace",
					     "a file of counts" };

	return names[kind];
}

static uint64_t bound_of_pipe(const char *start, size_t size)
{
	return size >= 8 && !memcmp(start, "PERFILE2", 8) ?
		       UINT64_MAX :
		       INPUT_MAX_COUNTS_MB << 20;
}

/* One that is named so gets the parser's message, unless it is a PERFILE2. */
static bool is_json(const char *path)
{
	FILE *file = fopen(path, "re");
	char first = 0;

	if (!file)
		return false;
	/* An editor may have put a byte order mark in front. */
	if (fscanf(file, "%*[\xef\xbb\xbf \t\r\n]") == EOF ||
	    fscanf(file, "%c", &first) != 1)
		first = 0;
	fclose(file);
	return first == '{' || (first != 'P' && !fnmatch("*.json", path, 0));
}

/* perf record --threads writes a directory too. */
static enum input_kind kind_of(const char *path, const struct stat *status)
{
	char inner[PATH_MAX + 8];

	if (!S_ISDIR(status->st_mode))
		return S_ISREG(status->st_mode) && is_json(path) ?
			       INPUT_COUNTS :
			       INPUT_RECORDING;
	snprintf(inner, sizeof(inner), "%s/data", path);
	return access(inner, F_OK) ? INPUT_TRACE : INPUT_RECORDING;
}

static int add_one(struct inputs *inputs, const char *path, int rank)
{
	enum input_kind kind;
	struct stat status;

	if (stat(path, &status))
		return fail(
			"cannot read %s: %m; 'perfctr record', 'perfctr trace' and 'perfctr stat -j -o' write what this reads",
			path);
	kind = kind_of(path, &status);
	if (inputs->count && kind != inputs->kind)
		return fail_usage(
			"%s is %s, and %s is %s; give inputs of one kind",
			*inputs->paths, input_kind_name(inputs->kind), path,
			input_kind_name(kind));
	inputs->kind = kind;
	inputs->paths = allocated(
		reallocarray(inputs->paths, inputs->count + 1, sizeof(char *)));
	inputs->ranks = allocated(
		reallocarray(inputs->ranks, inputs->count + 1, sizeof(int)));
	inputs->paths[inputs->count] = allocated(strdup(path));
	inputs->ranks[inputs->count++] = rank;
	return 0;
}

/* A recording is read twice, which a pipe does not allow. */
static int add_pipe(struct inputs *inputs, int from, const char *name)
{
	int fd = spool(from, name, bound_of_pipe);
	char path[32];

	sprintf(path, "/dev/fd/%d", fd);
	return fd < 0 ? fd : add_one(inputs, path, inputs->count);
}

static int add_pipe_at(struct inputs *inputs, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), error;

	if (fd < 0)
		return fail("cannot read %s: %m", path);
	error = add_pipe(inputs, fd, path);
	close(fd);
	return error;
}

static int is_part(const struct dirent *entry)
{
	return output_name_rank(entry->d_name) >= 0;
}

int inputs_add(struct inputs *inputs, const char *path)
{
	char part[PATH_MAX];
	struct statfs system;
	struct dirent **entries = NULL;
	int count, error = 0;

	if (!strcmp(path, "-"))
		return add_pipe(inputs, STDIN_FILENO, "standard input");
	/* As from a shell's <(...). A FIFO may never get a writer. */
	if (!statfs(path, &system) && system.f_type == PIPEFS_MAGIC)
		return add_pipe_at(inputs, path);
	count = scandir(path, &entries, is_part, versionsort);
	if (count > 0)
		inputs->job = path;
	else
		error = add_one(inputs, path, inputs->count);
	for (int i = 0; i < count; free(entries[i++])) {
		snprintf(part, sizeof(part), "%s/%s", path, entries[i]->d_name);
		if (!error)
			error = add_one(inputs, part,
					output_name_rank(entries[i]->d_name));
	}
	free(entries);
	return error;
}

int inputs_add_all(struct inputs *inputs, char *const *paths)
{
	int error = 0;

	while (!error && *paths)
		error = inputs_add(inputs, *paths++);
	return error;
}

void inputs_free(struct inputs *inputs)
{
	for (unsigned int i = 0; i < inputs->count; i++)
		free(inputs->paths[i]);
	free(inputs->paths);
	free(inputs->ranks);
}

int inputs_check_ranks(const struct inputs *inputs, const struct ranks *ranks)
{
	if (inputs->job && ranks->has_other_jobs)
		return fail(
			"%s has parts of several launches; give each launch a directory of its own",
			inputs->job);
	if (inputs->job && ranks_have_gaps(ranks))
		return fail(
			"%s lacks ranks, which were killed, still run, recorded nothing, or wrote to another file system",
			inputs->job);
	return 0;
}
