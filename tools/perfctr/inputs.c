// SPDX-License-Identifier: LGPL-2.1-or-later
#include "inputs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/message.h"
#include "lib/util/output.h"

const char *input_kind_name(enum input_kind kind)
{
	static const char *const names[] = { "a recording", "a trace" };

	return names[kind];
}

/* A recording is read twice, which a pipe does not allow. */
static int spool_standard_input(char path[PATH_MAX])
{
	int fd = output_open_temporary();
	char buffer[1 << 16];
	ssize_t size = -1;

	while (fd >= 0 &&
	       (size = read(STDIN_FILENO, buffer, sizeof(buffer))) > 0)
		if (write(fd, buffer, size) != size)
			break;
	if (size)
		return fail(
			"cannot keep standard input: %m; set TMPDIR to a directory with room");
	sprintf(path, "/dev/fd/%d", fd);
	return 0;
}

/* perf record --threads writes a directory too. */
static enum input_kind kind_of(const char *path, const struct stat *status)
{
	char inner[PATH_MAX + 8];

	snprintf(inner, sizeof(inner), "%s/data", path);
	return S_ISDIR(status->st_mode) && access(inner, F_OK) ?
		       INPUT_TRACE :
		       INPUT_RECORDING;
}

int inputs_add(struct inputs *inputs, const char *path)
{
	char spooled[PATH_MAX];
	enum input_kind kind;
	struct stat status;

	if (!strcmp(path, "-")) {
		if (spool_standard_input(spooled))
			return -ECANCELED;
		path = spooled;
	}
	if (stat(path, &status))
		return fail(
			"cannot read %s: %m; 'perfctr record' and 'perfctr trace' write what report reads",
			path);
	kind = kind_of(path, &status);
	if (inputs->count && kind != inputs->kind)
		return fail_usage(
			"%s is %s, and %s is %s; give inputs of one kind",
			inputs->all->path, input_kind_name(inputs->kind), path,
			input_kind_name(kind));
	inputs->kind = kind;
	inputs->all = allocated(reallocarray(inputs->all, inputs->count + 1,
					     sizeof(*inputs->all)));
	inputs->all[inputs->count] =
		(struct input){ allocated(strdup(path)), inputs->count };
	inputs->count++;
	return 0;
}

void inputs_free(struct inputs *inputs)
{
	for (unsigned int i = 0; i < inputs->count; i++)
		free(inputs->all[i].path);
	free(inputs->all);
}
