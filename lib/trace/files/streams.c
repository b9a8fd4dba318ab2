// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads the records of each thread, and merges the threads in order of time. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "files.h"

#define BUFFER_SIZE (2 * TRACE_MAX_RECORD)

/* A thread's records. There may be thousands, so no file is kept open. */
struct stream {
	struct trace_thread *thread;
	struct trace_extent *extents, *extent, *last_extent;
	bool must_exit;
	uint64_t offset; /* of the next record */
	char *buffer;
	size_t start, end;
	uint64_t next_ns;
};

ssize_t trace_read_at(const char *path, void *data, size_t size, off_t offset)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	ssize_t got;

	if (fd < 0)
		return -1;
	got = pread(fd, data, size, offset);
	close(fd);
	return got;
}

void trace_warn_damaged(struct decoder *decoder, const char *path,
			uint64_t offset)
{
	if (!decoder->error)
		trace_lack(decoder,
			   "%s is damaged at byte %" PRIu64
			   "; the rest of it is left out",
			   path, offset);
}

static void stream_damaged(struct decoder *decoder, const struct stream *stream)
{
	trace_warn_damaged(decoder, stream->extent->path, stream->offset);
}

/* Returns how many bytes are in the buffer, starting from @offset. */
static size_t fill(struct decoder *decoder, struct stream *stream,
		   uint64_t offset)
{
	const struct trace_extent *extent = stream->extent;
	ssize_t got = 0;

	if (offset < extent->end)
		got = trace_read_at(extent->path, stream->buffer,
				    MIN(BUFFER_SIZE, extent->end - offset),
				    offset);
	if (got < 0)
		trace_lack(decoder, "leaving out the rest of %s: %m",
			   extent->path);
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

static inline const union trace_head *
buffered_record(const struct stream *stream)
{
	const union trace_head *head =
		(const void *)(stream->buffer + stream->start);
	size_t words = (stream->end - stream->start) / sizeof(*head);

	return words && trace_words(head) && trace_words(head) <= words ? head :
									  NULL;
}

/* There is no record in the buffer. Is that where the extent ought to end? */
static bool ends_well(struct decoder *decoder, struct stream *stream)
{
	const struct trace_extent *extent = stream->extent;

	if (extent->filling == EXTENT_GROWING)
		return true;
	if (extent->filling == EXTENT_FULL && stream->offset != extent->end)
		return false;
	/* A thread's records end with its exit, or else with room that it had left. */
	if (!stream->end)
		return extent != stream->last_extent || !stream->must_exit ||
		       stream->thread->has_exited;
	return stream->end >= sizeof(uint64_t) &&
	       !*(const uint64_t *)stream->buffer &&
	       only_zeroes_follow(decoder, stream);
}

static const union trace_head *refill(struct decoder *decoder,
				      struct stream *stream)
{
	if (!stream->buffer)
		stream->buffer = trace_allocate(decoder, BUFFER_SIZE);
	if (!stream->buffer)
		return NULL;
	for (;;) {
		fill(decoder, stream, stream->offset);
		if (buffered_record(stream))
			return buffered_record(stream);
		if (!ends_well(decoder, stream)) {
			stream_damaged(decoder, stream);
			return NULL;
		}
		if (stream->extent == stream->last_extent)
			return NULL;
		stream->extent++;
		stream->offset = stream->extent->start;
		stream->thread->knows_open_tasks = true;
	}
}

/* Returns the next record without taking it, or NULL at the thread's end. */
static const union trace_head *peek(struct decoder *decoder,
				    struct stream *stream)
{
	return (stream->buffer ? buffered_record(stream) : NULL) ?:
		       refill(decoder, stream);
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

	if (trace_is_packed(record)) {
		trace_unpack(record->word, stream->thread->last_long, reading);
		return reading[1];
	}
	if (trace_is_short(record)) {
		trace_lengthen(record, stream->thread->counts, reading);
		return reading[1];
	}
	if (record->type > TRACE_LOOKUP || record->type == TRACE_RETURN ||
	    record->words < 2)
		return 0;
	return record[1].word;
}

/* Decodes what comes before @until. Returns false at the thread's end. */
static bool run(struct decoder *decoder, struct stream *stream, uint64_t until,
		uint64_t *done)
{
	const struct trace_clock *clock = &stream->thread->setup->clock;
	const union trace_head *record;

	while (!decoder->error && (record = peek(decoder, stream))) {
		size_t size = trace_words(record) * sizeof(*record);
		uint64_t ticks = until == UINT64_MAX ? 0 :
						       ticks_of(stream, record);

		if (ticks) {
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
	free(stream->extents);
}

static void read_part(struct decoder *decoder, uint64_t *done)
{
	struct stream *heap = decoder->streams;

	/* Every next_ns starts at 0, which is a valid heap. */
	while (decoder->nr_streams) {
		uint64_t until = UINT64_MAX, before = *done;

		for (size_t i = 1; i < 3 && i < decoder->nr_streams; i++)
			if (heap[i].next_ns < until)
				until = heap[i].next_ns;
		if (!run(decoder, heap, until, done)) {
			close_stream(heap);
			*heap = heap[--decoder->nr_streams];
		} else if (*done == before) {
			/* It has only shown when it starts. */
			drop_buffer(heap);
		}
		sift_down(heap, decoder->nr_streams, 0);
	}
}

int trace_read(struct trace *trace)
{
	struct decoder *decoder = decoder_of(trace);
	uint64_t done = 0;
	int error;

	do {
		read_part(decoder, &done);
		trace_end_this_part(decoder);
	} while (trace_start_next_part(decoder));
	error = trace_finish(trace);
	return error ? error_explain(-error, "cannot read the trace: %m") : 0;
}

static bool has_relation(struct decoder *decoder, struct stream *stream)
{
	const union trace_head *record;

	while ((record = peek(decoder, stream))) {
		size_t size = trace_words(record) * sizeof(*record);

		if (!trace_is_packed(record) && record->type == TRACE_RELATION)
			return true;
		stream->start += size;
		stream->offset += size;
	}
	return false;
}

bool trace_has_relations(struct trace *trace)
{
	struct decoder *decoder = decoder_of(trace);

	do {
		for (; decoder->nr_streams; decoder->nr_streams--) {
			struct stream *last =
				&decoder->streams[decoder->nr_streams - 1];

			if (has_relation(decoder, last))
				return true;
			close_stream(last);
		}
		trace_end_this_part(decoder);
	} while (trace_start_next_part(decoder));
	return false;
}

void trace_close(struct trace *trace)
{
	struct decoder *decoder = decoder_of(trace);

	if (!trace)
		return;
	/* Or the visitor would be shown what is still open. */
	decoder->error = -ECANCELED;
	while (decoder->nr_streams)
		close_stream(&decoder->streams[--decoder->nr_streams]);
	free(decoder->streams);
	/* They point into the file of switches. */
	trace_close_threads(decoder);
	trace_free_files(decoder->files);
	trace_free(trace);
}

void trace_add_stream(struct trace_thread *thread, struct trace_extent *extents,
		      size_t nr_extents, bool must_exit)
{
	struct decoder *decoder = thread->process->decoder;
	struct stream stream = { .thread = thread,
				 .extents = extents,
				 .extent = extents,
				 .last_extent = extents + nr_extents - 1,
				 .must_exit = must_exit,
				 .offset = extents->start };
	struct stream *streams = trace_grow(
		decoder, decoder->streams, decoder->nr_streams, sizeof(stream));

	if (!streams) {
		close_stream(&stream);
		return;
	}
	decoder->streams = streams;
	streams[decoder->nr_streams++] = stream;
}
