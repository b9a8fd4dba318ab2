// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <perfctr/set.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "writer.h"

/* All that is used, and old enough for every reader. */
#define ATTR_SIZE PERF_ATTR_SIZE_VER5

static int latch(struct writer *writer, int error)
{
	if (!writer->error)
		writer->error = error;
	if (!writer->error)
		return 0;
	if (writer->output.published)
		return error_explain(
			-writer->error,
			"cannot write %s: %m; it keeps the first %llu samples",
			writer->output.name,
			(unsigned long long)writer->samples);
	return error_explain(-writer->error,
			     "cannot write %s: %m; name another file",
			     writer->output.name);
}

/* A write may have stopped inside a record. */
static void keep_whole_records(struct writer *writer)
{
	struct perf_section *data = &writer->header.data;
	off_t start = data->offset + data->size;
	const struct perf_event_header *record;
	struct stat st;

	if (fstat(writer->fd, &st))
		st.st_size = 0;
	for (size_t done = 0; done < writer->filled; done += record->size) {
		record = (void *)writer->buffer + done;
		if (start + (off_t)done + record->size <= st.st_size)
			data->size += record->size;
		else if (record->type == PERF_RECORD_SAMPLE)
			writer->samples--;
	}
}

static void write_buffer(struct writer *writer)
{
	struct perf_file_header *header = &writer->header;

	if (writer->error) {
		writer->filled = 0;
		return;
	}
	if (latch(writer, file_write(writer->fd, writer->buffer, writer->filled,
				     header->data.offset + header->data.size)))
		keep_whole_records(writer);
	else
		header->data.size += writer->filled;
	writer->filled = 0;
	latch(writer, file_write(writer->fd, header, sizeof(*header), 0));
}

static void *reserve(struct writer *writer, size_t size)
{
	if (size > sizeof(writer->buffer) - writer->filled)
		write_buffer(writer);
	writer->filled += size;
	return writer->buffer + writer->filled - size;
}

void *writer_copy(struct writer *writer, const struct perf_event_header *record)
{
	void *copy = reserve(writer, record->size);

	writer->samples += !writer->error && record->type == PERF_RECORD_SAMPLE;
	return memcpy(copy, record, record->size);
}

void *writer_reserve_sample(struct writer *writer, size_t size)
{
	void *room = reserve(writer, size);

	writer->samples += !writer->error;
	return room;
}

void *writer_add(struct writer *writer, uint32_t type, uint16_t misc,
		 const void *fixed, size_t fixed_size, const char *name,
		 const struct ring_sample_id *id)
{
	size_t length = name ? strnlen(name, PATH_MAX) : 0;
	size_t name_size = name ? roundup(length + 1, sizeof(uint64_t)) : 0;
	struct perf_event_header header = { type, misc, 0 };
	void *record, *next;

	header.size = sizeof(header) + fixed_size + name_size +
		      (id ? sizeof(*id) : 0);
	record = memset(reserve(writer, header.size), 0, header.size);
	next = mempcpy(record, &header, sizeof(header));
	next = mempcpy(next, fixed, fixed_size);
	if (name)
		memcpy(next, name, length);
	if (id)
		memcpy(next + name_size, id, sizeof(*id));
	return record;
}

int writer_flush(struct writer *writer)
{
	if (writer->filled) {
		/* Without these, perf would queue the whole file to sort it. */
		writer_add(writer, RECORD_FINISHED_ROUND, 0, "", 0, NULL, NULL);
		write_buffer(writer);
	}
	return latch(writer, 0);
}

static void write_events(struct writer *writer)
{
	struct perf_file_header *header = &writer->header;
	struct perf_section ids = { sizeof(*header), sizeof(uint64_t) };

	header->magic = PERF_FILE_MAGIC;
	header->size = sizeof(*header);
	header->attr_size = ATTR_SIZE + sizeof(ids);
	header->attrs.offset = ids.offset + writer->nr_events * ids.size;
	header->attrs.size = writer->nr_events * header->attr_size;
	header->data.offset = header->attrs.offset + header->attrs.size;
	for (unsigned int i = 0; i < writer->nr_events; i++) {
		struct record_event_update name = { EVENT_UPDATE_NAME, i + 1 };
		uint64_t offset = header->attrs.offset + i * header->attr_size;
		struct writer_event *event = &writer->events[i];

		event->attr.size = ATTR_SIZE;
		latch(writer,
		      file_write(writer->fd, &name.id, ids.size, ids.offset));
		latch(writer,
		      file_write(writer->fd, &event->attr, ATTR_SIZE, offset));
		latch(writer, file_write(writer->fd, &ids, sizeof(ids),
					 offset + ATTR_SIZE));
		ids.offset += ids.size;
		/* The features name it too, but only in a finished file. */
		writer_add(writer, RECORD_EVENT_UPDATE, 0, &name, sizeof(name),
			   event->name, NULL);
	}
}

static bool is_recording(const char *path)
{
	return file_starts_with(path, "PERFILE2");
}

static const struct output_kind recording_kind = {
	.name = "a recording",
	.matches = is_recording,
	.private = true,
	.keeps_old = true,
	.seeks = true,
};

static int latch_output(struct writer *writer, int error)
{
	if (!error)
		return 0;
	writer->error = error;
	return error_explain(-error, "%s", writer->output.message);
}

int writer_open(struct writer *writer, const char *path)
{
	int error = output_open(&writer->output, path, &recording_kind, NULL);
	struct stat st;

	if (error)
		return latch_output(writer, error);
	writer->fd = fileno(writer->output.stream);
	writer->regular = !fstat(writer->fd, &st) && S_ISREG(st.st_mode);
	builds_next_round(&writer->spaces.builds);
	origin_find(&writer->origin);
	write_events(writer);
	return writer_flush(writer);
}

int writer_publish(struct writer *writer)
{
	if (writer->error || writer->output.published)
		return latch(writer, 0);
	return latch_output(writer, output_publish(&writer->output));
}

static void put_u32(FILE *out, uint32_t value)
{
	fwrite(&value, sizeof(value), 1, out);
}

static void put_string(FILE *out, const char *string)
{
	size_t length = strlen(string);
	size_t size = roundup(length + 1, sizeof(uint64_t));

	put_u32(out, size);
	for (size_t i = 0; i < size; i++)
		fputc(i < length ? string[i] : 0, out);
}

static void put_command(FILE *out, const char *command)
{
	const char *word, *end = command + sizeof((struct origin){}.command);
	uint32_t count = 0;

	for (word = command; word < end && *word; word += strlen(word) + 1)
		count++;
	put_u32(out, count);
	for (word = command; count--; word += strlen(word) + 1)
		put_string(out, word);
}

static void put_events(FILE *out, const struct writer *writer)
{
	put_u32(out, writer->nr_events);
	put_u32(out, ATTR_SIZE);
	for (uint64_t id = 1; id <= writer->nr_events; id++) {
		fwrite(&writer->events[id - 1].attr, ATTR_SIZE, 1, out);
		put_u32(out, 1);
		put_string(out, writer->events[id - 1].name);
		fwrite(&id, sizeof(id), 1, out);
	}
}

static int make_feature(const struct writer *writer, enum perf_feature_id id,
			struct perf_feature features[NR_FEATURES])
{
	FILE *out = open_memstream(&features[id].data, &features[id].size);
	struct utsname system;

	if (!out)
		return -ENOMEM;
	uname(&system);
	switch (id) {
	case FEATURE_HOSTNAME:
		put_string(out, system.nodename);
		break;
	case FEATURE_OSRELEASE:
		put_string(out, system.release);
		break;
	case FEATURE_ARCH:
		put_string(out, system.machine);
		break;
	case FEATURE_NRCPUS:
		put_u32(out, sysconf(_SC_NPROCESSORS_CONF));
		put_u32(out, sysconf(_SC_NPROCESSORS_ONLN));
		break;
	case FEATURE_CPUDESC:
		put_string(out, writer->origin.cpu_model);
		break;
	case FEATURE_CMDLINE:
		put_command(out, writer->origin.command);
		break;
	case FEATURE_ORIGIN:
		put_u32(out, ORIGIN_VERSION);
		fwrite(&writer->origin, sizeof(writer->origin), 1, out);
		break;
	case FEATURE_EVENT_DESC:
		put_events(out, writer);
		break;
	default: /* its presence says it all */
		break;
	}
	return fclose(out) ? -ENOMEM : 0;
}

int writer_finish(struct writer *writer, struct perf_feature accounts)
{
	static const enum perf_feature_id usual[] = {
		FEATURE_HOSTNAME,   FEATURE_OSRELEASE, FEATURE_ARCH,
		FEATURE_NRCPUS,	    FEATURE_CPUDESC,   FEATURE_CMDLINE,
		FEATURE_EVENT_DESC, FEATURE_ORIGIN
	};
	struct perf_feature features[NR_FEATURES] = {
		[FEATURE_ACCOUNTS] = accounts,
	};

	writer_flush(writer);
	for (size_t i = 0; i < sizeof(usual) / sizeof(*usual); i++)
		latch(writer, make_feature(writer, usual[i], features));
	if (writer->events->attr.branch_sample_type)
		latch(writer,
		      make_feature(writer, FEATURE_BRANCH_STACK, features));
	if (!writer->error)
		latch(writer,
		      features_write(writer->fd, &writer->header, features));
	features_free(features);
	return latch(writer, 0);
}

int writer_deliver(struct writer *writer)
{
	return latch_output(writer, output_close(&writer->output));
}

void writer_close(struct writer *writer)
{
	/* After a failure, a pipe still gets what could be written. */
	if (writer->output.published && writer->output.stream)
		output_close(&writer->output);
	output_discard(&writer->output);
	spaces_free(&writer->spaces);
}
