// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds the files of a trace, and merges its threads in order of time. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "decode.h"

#define BUFFER_SIZE (2 * TRACE_MAX_RECORD)

/* A thread's files. There may be thousands, so none is kept open. */
struct stream {
	struct trace_thread *thread;
	char *stem;
	unsigned int segment, last_segment;
	uint64_t offset; /* of the next record */
	char *buffer;
	size_t start, end;
	uint64_t next_ns;
};

static ssize_t read_at(const char *path, void *data, size_t size, off_t offset)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	ssize_t got;

	if (fd < 0)
		return -1;
	got = pread(fd, data, size, offset);
	close(fd);
	return got;
}

static void warn_damaged(struct decoder *decoder, const char *path,
			 uint64_t offset)
{
	if (!decoder->error)
		trace_warn(decoder,
			   "%s is damaged at byte %" PRIu64
			   "; the rest of it is left out",
			   path, offset);
}

/* Both kinds of header start alike, and end with a name. */
static bool read_header(struct decoder *decoder, const char *path,
			const char *magic, void *header, size_t size)
{
	ssize_t got = read_at(path, header, size, 0);
	struct {
		char magic[8];
		uint32_t version, size;
	} start;

	if (got < 0) {
		trace_warn(decoder, "leaving out %s: %m", path);
		return false;
	}
	memcpy(&start, header, sizeof(start));
	((char *)header)[size - 1] = '\0';
	if ((size_t)got < size ||
	    memcmp(start.magic, magic, sizeof(start.magic)) ||
	    (start.version == TRACE_VERSION && start.size < size)) {
		warn_damaged(decoder, path, 0);
		return false;
	}
	if (start.version != TRACE_VERSION)
		trace_warn(
			decoder,
			"leaving out %s: it has format %u, and this perfctr reads %d",
			path, start.version, TRACE_VERSION);
	return start.version == TRACE_VERSION;
}

static void segment_path(const struct stream *stream, unsigned int segment,
			 char path[PATH_MAX])
{
	snprintf(path, PATH_MAX, "%s.%u", stream->stem, segment);
}

static bool read_thread_header(struct decoder *decoder,
			       const struct stream *stream,
			       unsigned int segment,
			       struct trace_thread_header *header)
{
	char path[PATH_MAX];

	segment_path(stream, segment, path);
	if (!read_header(decoder, path, TRACE_THREAD_MAGIC, header,
			 sizeof(*header)))
		return false;
	if (header->nr_events > TRACE_MAX_EVENTS)
		warn_damaged(decoder, path, 0);
	return header->nr_events <= TRACE_MAX_EVENTS;
}

static void stream_damaged(struct decoder *decoder, const struct stream *stream)
{
	char path[PATH_MAX];

	segment_path(stream, stream->segment, path);
	warn_damaged(decoder, path, stream->offset);
}

/* Returns how many bytes are in the buffer, starting from @offset. */
static size_t fill(struct decoder *decoder, struct stream *stream,
		   uint64_t offset)
{
	char path[PATH_MAX];
	ssize_t got;

	segment_path(stream, stream->segment, path);
	got = read_at(path, stream->buffer, BUFFER_SIZE, offset);
	if (got < 0)
		trace_warn(decoder, "leaving out the rest of %s: %m", path);
	stream->start = 0;
	stream->end = got < 0 ? 0 : got;
	return stream->end;
}

/* After the last record there is at most an unfinished one, and then zeroes. */
static bool only_zeroes_follow(struct decoder *decoder, struct stream *stream)
{
	uint64_t offset = stream->offset + TRACE_MAX_RECORD;
	size_t size;

	for (; (size = fill(decoder, stream, offset)); offset += size)
		if (stream->buffer[0] ||
		    memcmp(stream->buffer, stream->buffer + 1, size - 1))
			return false;
	return true;
}

static const union trace_head *buffered_record(const struct stream *stream)
{
	const union trace_head *head =
		(const void *)(stream->buffer + stream->start);
	size_t words = (stream->end - stream->start) / sizeof(*head);

	return words && trace_words(head) && trace_words(head) <= words ? head :
									  NULL;
}

/* A thread's last file ends with its exit, or else with room that it had left. */
static bool is_cut_short(const struct stream *stream)
{
	return stream->segment == stream->last_segment &&
	       !stream->thread->has_exited && !stream->thread->process->stopped;
}

/* Returns the next record without taking it, or NULL at the thread's end. */
static const union trace_head *peek(struct decoder *decoder,
				    struct stream *stream)
{
	const union trace_head *record;
	struct trace_thread_header header;

	if (!stream->buffer)
		stream->buffer = trace_allocate(decoder, BUFFER_SIZE);
	if (!stream->buffer)
		return NULL;
	while (!(record = buffered_record(stream))) {
		size_t size = fill(decoder, stream, stream->offset);

		if (buffered_record(stream))
			continue;
		if (!size ? is_cut_short(stream) :
			    size < sizeof(*record) ||
				    *(const uint64_t *)stream->buffer ||
				    !only_zeroes_follow(decoder, stream)) {
			stream_damaged(decoder, stream);
			return NULL;
		}
		if (stream->segment == stream->last_segment ||
		    !read_thread_header(decoder, stream, ++stream->segment,
					&header))
			return NULL;
		stream->offset = header.size;
		stream->start = stream->end = 0;
		stream->thread->knows_open_tasks = true;
	}
	return record;
}

static void drop_buffer(struct stream *stream)
{
	free(stream->buffer);
	stream->buffer = NULL;
	stream->start = stream->end = 0;
}

/* Returns 0 for a record that belongs with the one before it. */
static uint64_t ticks_of(const struct stream *stream,
			 const union trace_head *record)
{
	uint64_t reading[4];

	if (trace_is_short(record)) {
		trace_lengthen(record, stream->thread->counts, reading);
		return reading[1];
	}
	if (record->type > TRACE_EXIT || record->type == TRACE_RETURN ||
	    record->words < 2)
		return 0;
	return record[1].word;
}

/* Decodes what comes before @until. Returns false at the thread's end. */
static bool run(struct decoder *decoder, struct stream *stream, uint64_t until,
		uint64_t *done)
{
	const struct trace_clock *clock = &stream->thread->process->clock;
	const union trace_head *record;

	while (!decoder->error && (record = peek(decoder, stream))) {
		size_t size = trace_words(record) * sizeof(*record);
		uint64_t ticks = ticks_of(stream, record);

		if (until != UINT64_MAX && ticks) {
			stream->next_ns = trace_clock_ns(clock, ticks);
			if (stream->next_ns > until)
				return true;
		}
		if (!trace_decode(stream->thread, record)) {
			stream_damaged(decoder, stream);
			break;
		}
		stream->start += size;
		stream->offset += size;
		if (*done % BUFFER_SIZE + size >= BUFFER_SIZE &&
		    decoder->options.progress)
			decoder->options.progress(*done);
		*done += size;
	}
	return false;
}

static void sift_down(struct stream *heap, size_t count, size_t parent)
{
	for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
		struct stream swapped = heap[parent];

		if (child + 1 < count &&
		    heap[child + 1].next_ns < heap[child].next_ns)
			child++;
		if (swapped.next_ns <= heap[child].next_ns)
			return;
		heap[parent] = heap[child];
		heap[child] = swapped;
	}
}

static void close_stream(struct stream *stream)
{
	trace_remove_thread(stream->thread);
	drop_buffer(stream);
	free(stream->stem);
}

int perfctr_trace_read(struct trace *trace)
{
	struct decoder *decoder = decoder_of(trace);
	struct stream *heap = decoder->streams;
	uint64_t done = 0;
	int error;

	/* Every next_ns starts at 0, which is a valid heap. */
	while (decoder->nr_streams) {
		uint64_t until = UINT64_MAX, before = done;

		for (size_t i = 1; i < 3 && i < decoder->nr_streams; i++)
			if (heap[i].next_ns < until)
				until = heap[i].next_ns;
		if (!run(decoder, heap, until, &done)) {
			close_stream(heap);
			*heap = heap[--decoder->nr_streams];
		} else if (done == before) {
			/* It has only shown when it starts. */
			drop_buffer(heap);
		}
		sift_down(heap, decoder->nr_streams, 0);
	}
	error = trace_finish(trace);
	return error ? perfctr_error_set(error, "cannot read the trace: %s",
					 strerror(error)) :
		       0;
}

void trace_free_streams(struct decoder *decoder)
{
	while (decoder->nr_streams)
		close_stream(&decoder->streams[--decoder->nr_streams]);
	free(decoder->streams);
}

/* Matches PREFIX<first>.<second> exactly. */
static bool parse_name(const char *name, const char *prefix,
		       unsigned int *first, unsigned int *second)
{
	size_t skip = strlen(prefix);
	int end = 0;

	return !strncmp(name, prefix, skip) &&
	       sscanf(name + skip, "%9u.%9u%n", first, second, &end) == 2 &&
	       !name[skip + end];
}

static void add_stream(struct trace_process *process, const char *directory,
		       unsigned int serial, unsigned int first,
		       unsigned int last)
{
	struct stream stream = { .segment = first, .last_segment = last };
	struct decoder *decoder = process->decoder;
	struct trace_thread_header header, latest;
	struct stream *streams;
	char path[PATH_MAX];

	streams = trace_grow(decoder, decoder->streams, decoder->nr_streams,
			     sizeof(*streams));
	if (!streams)
		return;
	decoder->streams = streams;
	if (asprintf(&stream.stem, "%s/thread-%u", directory, serial) < 0) {
		decoder->error = ENOMEM;
		return;
	}
	if (read_thread_header(decoder, &stream, first, &header)) {
		/* The thread may have been given a name since. */
		segment_path(&stream, last, path);
		if (read_at(path, &latest, sizeof(latest), 0) == sizeof(latest))
			memcpy(header.name, latest.name, TRACE_NAME_SIZE - 1);
		stream.offset = header.size;
		stream.thread = trace_add_thread(process, &header);
	}
	if (stream.thread)
		streams[decoder->nr_streams++] = stream;
	else
		free(stream.stem);
}

static void add_threads(struct trace_process *process, const char *directory)
{
	unsigned int serial, segment, current = 0, first = 0, last = 0;
	struct dirent **entries;
	int count = scandir(directory, &entries, NULL, versionsort);
	char path[PATH_MAX];
	bool found = false;
	struct stat status;

	if (count < 0) {
		trace_warn(process->decoder, "leaving out %s: %m", directory);
		return;
	}
	for (int i = 0; i < count; free(entries[i++])) {
		if (!parse_name(entries[i]->d_name, "thread-", &serial,
				&segment))
			continue;
		if (found && serial != current)
			add_stream(process, directory, current, first, last);
		if (serial > current + found && !process->stopped)
			trace_warn(
				process->decoder,
				"%s is damaged: the file of thread %u is missing",
				directory, current + found);
		if (!found || serial != current)
			first = segment;
		found = true;
		current = serial;
		last = segment;
		snprintf(path, sizeof(path), "%s/%s", directory,
			 entries[i]->d_name);
		if (!stat(path, &status))
			process->decoder->trace.bytes += status.st_size;
	}
	free(entries);
	if (found)
		add_stream(process, directory, current, first, last);
}

static void read_definitions(struct trace_process *process, const char *path,
			     uint64_t offset)
{
	struct decoder *decoder = process->decoder;
	union trace_head *record = trace_allocate(decoder, TRACE_MAX_RECORD);
	FILE *file = fopen(path, "re");
	size_t got;

	if (!record || !file || fseek(file, offset, SEEK_SET)) {
		trace_warn(decoder, "leaving out %s: %m", path);
		goto out;
	}
	while ((got = fread(record, 1, sizeof(*record), file))) {
		if (got < sizeof(*record) || record->words < 2 ||
		    record->words * sizeof(*record) > TRACE_MAX_RECORD ||
		    !fread(record + 1, (record->words - 1) * sizeof(*record), 1,
			   file) ||
		    !trace_define(process, record)) {
			warn_damaged(decoder, path, offset);
			break;
		}
		offset += record->words * sizeof(*record);
	}
out:
	if (file)
		fclose(file);
	free(record);
}

static void add_process(struct decoder *decoder, const char *parent,
			const char *name)
{
	char directory[PATH_MAX - NAME_MAX - 1], path[PATH_MAX];
	struct trace_process_header header;
	struct trace_process *process;

	snprintf(directory, sizeof(directory), "%s/%s", parent, name);
	snprintf(path, sizeof(path), "%s/process", directory);
	if (!read_header(decoder, path, TRACE_PROCESS_MAGIC, &header,
			 sizeof(header)))
		return;
	if (!header.clock.hz) {
		warn_damaged(decoder, path, 0);
		return;
	}
	if (header.stopped)
		trace_warn(decoder,
			   "the recording of process %u stopped early: %s",
			   header.pid, strerror(header.stopped));
	process = trace_add_process(&decoder->trace, &header);
	if (process) {
		read_definitions(process, path, header.size);
		add_threads(process, directory);
	}
}

struct trace *perfctr_trace_open(const char *directory,
				 const struct trace_options *options)
{
	struct dirent **entries;
	int count = scandir(directory, &entries, NULL, versionsort);
	unsigned int pid, life;
	struct trace *trace;

	if (count < 0) {
		perfctr_error_set(
			errno,
			"cannot read %s: %m; name a directory that perfctr trace wrote",
			directory);
		return NULL;
	}
	trace = trace_new(options);
	for (int i = 0; i < count; free(entries[i++]))
		if (trace && parse_name(entries[i]->d_name, "", &pid, &life))
			add_process(decoder_of(trace), directory,
				    entries[i]->d_name);
	free(entries);
	if (!trace || decoder_of(trace)->error)
		perfctr_error_set(ENOMEM, "cannot read %s: out of memory",
				  directory);
	else if (!decoder_of(trace)->processes)
		perfctr_error_set(
			ENODATA,
			"%s holds no readable trace; record one with perfctr trace, of a program that has regions or ITT tasks",
			directory);
	else
		return trace;
	perfctr_trace_free(trace);
	return NULL;
}
