// SPDX-License-Identifier: LGPL-2.1-or-later
#include "spool.h"

#include <errno.h>
#include <unistd.h>

#include "cli/message.h"
#include "lib/util/output.h"

/* A pipe may give less than it will have. Returns the bytes read, or -1. */
static ssize_t fill(int from, char *buffer, size_t room)
{
	size_t filled = 0;
	ssize_t size = 0;

	while (filled < room &&
	       (size = read(from, buffer + filled, room - filled)) > 0)
		filled += size;
	return size < 0 ? -1 : (ssize_t)filled;
}

static int copy(int from, int to, const char *name, spool_bound_fn *bound)
{
	char buffer[1 << 16];
	uint64_t most = 0;
	ssize_t size = sizeof(buffer);

	for (uint64_t done = 0; done <= most && size == sizeof(buffer);
	     done += size) {
		size = fill(from, buffer, sizeof(buffer));
		if (size < 0)
			return fail("cannot read %s: %m", name);
		if (!done)
			most = bound(buffer, size);
		errno = ENOSPC; /* which a short write does not set */
		if (pwrite(to, buffer, size, done) != size)
			return fail(
				"cannot keep a copy of %s: %m; point TMPDIR to a directory with room",
				name);
	}
	return 0;
}

int spool(int from, const char *name, spool_bound_fn *bound)
{
	int to = output_open_temporary();

	if (to < 0)
		return fail(
			"cannot keep a copy of %s: %m; point TMPDIR to a directory with room",
			name);
	if (!copy(from, to, name, bound))
		return to;
	close(to);
	return -ECANCELED;
}
