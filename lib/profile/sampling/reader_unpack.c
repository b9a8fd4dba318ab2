// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * perf also writes a stream for pipes, a directory with a file for each of its
 * threads, and records within compressed records. The reader goes through its records
 * twice, so these are first made into one temporary file of plain ones.
 */
#include <fcntl.h>
#include <unistd.h>

#include "lib/util/output.h"
#include "reader.h"
#include "zstd.h"

/* Even a copy of 64 KB of stack takes 7 bytes. Made-up records would fill the disk. */
#define MAX_RATIO 10000
#define SLACK (8 << 20)

struct unpacker {
	struct perfctr_recording *recording;
	FILE *out;
	const struct zstd_calls *zstd;
	void *stream;
	uint64_t all_packed, all_expanded;
	/* A record may begin in one compressed record, and end in the next. */
	size_t nr_expanded;
	char expanded[2 * (UINT16_MAX + 1)];
	char body[UINT16_MAX];
};

static int write_expanded(struct unpacker *unpacker)
{
	struct perf_event_header header;
	size_t done = 0;

	while (unpacker->nr_expanded - done >= sizeof(header)) {
		memcpy(&header, unpacker->expanded + done, sizeof(header));
		if (header.size < sizeof(header))
			return -EBADMSG;
		if (header.size > unpacker->nr_expanded - done)
			break;
		done += header.size;
	}
	fwrite(unpacker->expanded, 1, done, unpacker->out);
	unpacker->nr_expanded -= done;
	memmove(unpacker->expanded, unpacker->expanded + done,
		unpacker->nr_expanded);
	return 0;
}

static int expand(struct unpacker *unpacker, struct cursor packed)
{
	long size;

	if (!unpacker->zstd &&
	    plugin_load(PLUGIN_ZSTD, (const void **)&unpacker->zstd))
		return -ELIBACC;
	if (!unpacker->stream)
		unpacker->stream = unpacker->zstd->open();
	if (!unpacker->stream)
		return reader_no_memory(unpacker->recording);
	unpacker->all_packed += packed.end - packed.next;
	do {
		size = unpacker->zstd->expand(
			unpacker->stream, &packed.next, packed.end,
			unpacker->expanded + unpacker->nr_expanded,
			sizeof(unpacker->expanded) - unpacker->nr_expanded);
		if (size < 0)
			return -EBADMSG;
		unpacker->nr_expanded += size;
		unpacker->all_expanded += size;
		if (unpacker->all_expanded >
		    SLACK + MAX_RATIO * (unpacker->all_packed -
					 (packed.end - packed.next)))
			return error_explain(
				E2BIG,
				"%s expands more than %d times; if it is not damaged, read it with perf report",
				unpacker->recording->path, MAX_RATIO);
		if (write_expanded(unpacker))
			return -EBADMSG;
	} while ((size || packed.next < packed.end) && !ferror(unpacker->out));
	return 0;
}

static int take_event(struct perfctr_recording *recording, struct cursor body)
{
	struct cursor start = body;
	uint32_t size;
	const char *attr;
	int error;

	cursor_skip(&start, offsetof(struct perf_event_attr, size));
	size = cursor_get(&start, uint32_t);
	attr = cursor_skip(&body, size);
	if (!attr || size < PERF_ATTR_SIZE_VER0)
		return -EBADMSG;
	error = reader_add_event(recording, attr, size);
	while (!error && body.end - body.next >= (long)WORD)
		error = reader_add_event_id(recording,
					    cursor_get(&body, uint64_t));
	return error;
}

static int take_feature(struct perfctr_recording *recording, struct cursor body)
{
	uint64_t id = cursor_get(&body, uint64_t);
	struct perf_feature *feature = &recording->features[id % NR_FEATURES];

	if (id >= NR_FEATURES || feature->data)
		return 0;
	feature->data = malloc(body.end - body.next + 1);
	if (!feature->data)
		return reader_no_memory(recording);
	feature->size = body.end - body.next;
	memcpy(feature->data, body.next, feature->size);
	return 0;
}

static int take_record(struct unpacker *unpacker,
		       const struct perf_event_header *header, FILE *in)
{
	size_t size = header->size - sizeof(*header);
	struct cursor body = { unpacker->body, unpacker->body + size, false };

	switch (header->type) {
	case RECORD_ATTR:
		return take_event(unpacker->recording, body);
	case RECORD_FEATURE:
		return take_feature(unpacker->recording, body);
	case RECORD_TRACING_DATA:
		fseek(in, cursor_get(&body, uint32_t), SEEK_CUR);
		return 0;
	case RECORD_COMPRESSED:
		return expand(unpacker, body);
	case RECORD_COMPRESSED2:
		return expand(unpacker, cursor_array(&body, 1));
	default:
		fwrite(header, sizeof(*header), 1, unpacker->out);
		fwrite(unpacker->body, 1, size, unpacker->out);
		return 0;
	}
}

/* Takes over @fd. What is damaged or cut short only sets the recording's state. */
static int unpack_file(struct unpacker *unpacker, int fd, off_t start,
		       off_t end)
{
	unsigned int *state = &unpacker->recording->info.state;
	FILE *in = fdopen(fd, "r");
	struct perf_event_header header;
	int error = 0;

	if (!in)
		return error_explain(errno, "cannot read %s: %m",
				     unpacker->recording->path);
	fseeko(in, start, SEEK_SET);
	while (!error && ftello(in) < end && !ferror(unpacker->out)) {
		if (fread(&header, sizeof(header), 1, in) != 1)
			error = -ENODATA;
		else if (header.size < sizeof(header))
			error = -EBADMSG;
		else if (header.size > sizeof(header) &&
			 fread(unpacker->body, header.size - sizeof(header), 1,
			       in) != 1)
			error = -ENODATA;
		else
			error = take_record(unpacker, &header, in);
	}
	fclose(in);
	if (unpacker->stream)
		unpacker->zstd->close(unpacker->stream);
	unpacker->stream = NULL;
	if (error == -EBADMSG)
		*state = PERFCTR_RECORDING_DAMAGED;
	else if (error && error != -ENODATA)
		return error;
	else if ((error || unpacker->nr_expanded) && !*state)
		*state = PERFCTR_RECORDING_TRUNCATED;
	unpacker->nr_expanded = 0;
	return 0;
}

static int unpack_all(struct unpacker *unpacker)
{
	struct perfctr_recording *recording = unpacker->recording;
	int fd, error = unpack_file(unpacker,
				    fcntl(recording->fd, F_DUPFD_CLOEXEC, 0),
				    recording->header.data.offset,
				    recording->info.data_end);
	struct stat status;
	char name[32];

	for (int i = 0; !error && recording->directory >= 0; i++) {
		sprintf(name, "data.%d", i);
		if (fstatat(recording->directory, name, &status, 0) ||
		    !S_ISREG(status.st_mode))
			break;
		fd = openat(recording->directory, name, O_RDONLY | O_CLOEXEC);
		error = unpack_file(unpacker, fd, 0, status.st_size);
	}
	return error;
}

int reader_unpack(struct perfctr_recording *recording)
{
	struct unpacker *unpacker = calloc(1, sizeof(*unpacker));
	int error = 0, fd = output_open_temporary();
	FILE *out = fd < 0 ? NULL : fdopen(fd, "w");

	if (!unpacker) {
		error = reader_no_memory(recording);
	} else if (out) {
		unpacker->recording = recording;
		unpacker->out = out;
		error = unpack_all(unpacker);
	}
	if (!error && (!out || fflush(out) || ferror(out) ||
		       dup3(fd, recording->fd, O_CLOEXEC) < 0))
		error = error_explain(
			fd < 0 ? -fd : errno,
			"cannot unpack %s: %m; set TMPDIR to a directory with room",
			recording->path);
	recording->is_unpacked = true;
	recording->header.data.offset = 0;
	recording->info.data_end = out ? ftello(out) : 0;
	if (out)
		fclose(out);
	free(unpacker);
	return error;
}
