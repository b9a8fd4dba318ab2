// SPDX-License-Identifier: LGPL-2.1-or-later
/* What the readers of each version share. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "files.h"

bool trace_read_header(struct decoder *decoder, const char *path,
		       const char *magic, uint32_t version, void *header,
		       size_t size)
{
	ssize_t got = trace_read_at(path, header, size, 0);
	struct trace_preamble start;

	if (got < 0) {
		trace_lack(decoder, "leaving out %s: %m", path);
		return false;
	}
	if (!got) {
		trace_lack(decoder, "%s is empty: its process could not record",
			   path);
		return false;
	}
	memcpy(&start, header, sizeof(start));
	if ((size_t)got < sizeof(start) ||
	    memcmp(start.magic, magic, sizeof(start.magic)) ||
	    (start.version == version &&
	     ((size_t)got < size || start.size < size))) {
		trace_warn_damaged(decoder, path, 0);
		return false;
	}
	if (start.version != version)
		trace_lack(
			decoder,
			"leaving out %s: it has format %u, and this perfctr reads up to %d",
			path, start.version, TRACE_VERSION);
	return start.version == version;
}

bool trace_parse_name(const char *name, const char *prefix, unsigned int *first,
		      unsigned int *second)
{
	size_t skip = strlen(prefix);
	int end = 0;

	return !strncmp(name, prefix, skip) &&
	       sscanf(name + skip, "%9u.%9u%n", first, second, &end) == 2 &&
	       !name[skip + end];
}

static int read_definition(struct trace_sites *sites, FILE *file, uint64_t room,
			   union trace_head *record)
{
	size_t size;

	if (!fread(record, sizeof(*record), 1, file))
		return -EINVAL;
	size = record->words * sizeof(*record);
	if (record->words < 2 || size > TRACE_MAX_DEFINITION || size > room ||
	    !fread(record + 1, size - sizeof(*record), 1, file))
		return -EINVAL;
	return trace_define(sites->dictionary, record);
}

bool trace_read_definitions(struct trace_sites *sites, FILE *file,
			    const char *path, uint64_t end)
{
	union trace_head record[TRACE_MAX_DEFINITION / sizeof(union trace_head)];
	uint64_t offset = ftell(file);
	int error = 0;

	for (; offset < end; offset += record->words * sizeof(*record)) {
		error = read_definition(sites, file, end - offset, record);
		if (error)
			break;
	}
	if (error == -ENOMEM)
		sites->decoder->error = error;
	if (error)
		trace_warn_damaged(sites->decoder, path, offset);
	return !error;
}
