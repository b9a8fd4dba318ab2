// SPDX-License-Identifier: LGPL-2.1-or-later
/* Version 2, where a process and its forked children share one file of chunks. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>

#include "files.h"

/* What is kept of a thread's chunk, or of an exit, which has no thread. */
struct place {
	uint64_t process, thread, sequence;
	uint64_t offset;
	uint32_t size, used;
};

struct file {
	struct decoder *decoder;
	const char *path;
	FILE *stream;
	struct trace_file_header header;
	struct trace_sites *sites;
	struct place *places;
	size_t nr_places;
	uint64_t nr_threads;
	bool is_growing, is_damaged;
};

static bool read_at(struct file *file, uint64_t offset, void *data, size_t size)
{
	return !fseek(file->stream, offset, SEEK_SET) &&
	       fread(data, size, 1, file->stream);
}

static void note_damage(struct file *file, uint64_t offset)
{
	if (!file->is_damaged)
		trace_warn_damaged(file->decoder, file->path, offset);
	file->is_damaged = true;
}

static bool makes_sense(const struct trace_chunk *chunk)
{
	return !memcmp(chunk->magic, TRACE_CHUNK_MAGIC, sizeof(chunk->magic)) &&
	       chunk->size >= sizeof(*chunk) &&
	       !(chunk->size % TRACE_CHUNK_ALIGNMENT) &&
	       (!chunk->used ||
		(chunk->used >= sizeof(*chunk) && chunk->used <= chunk->size));
}

/* One that the file has only a part of is damaged in a way that shows by itself. */
static bool is_intact(struct file *file, const struct trace_chunk *chunk,
		      uint64_t offset)
{
	uint64_t words[8192], sum,
		left = (chunk->sealed - sizeof(*chunk)) & ~7UL;

	if (!chunk->sealed || chunk->kind == TRACE_CHUNK_FREE ||
	    file->is_growing)
		return true;
	if (chunk->sealed < sizeof(*chunk) || chunk->sealed > chunk->size ||
	    (chunk->used && chunk->used < chunk->sealed))
		return false;
	sum = trace_start_checksum(chunk, chunk->sealed);
	for (size_t size; (size = MIN(left, sizeof(words))); left -= size) {
		if (!fread(words, size, 1, file->stream))
			return true;
		sum = trace_checksum(sum, words, size);
	}
	return sum == chunk->checksum &&
	       !fseek(file->stream, offset + sizeof(*chunk), SEEK_SET);
}

static void add_place(struct file *file, const struct trace_chunk *chunk,
		      uint64_t offset)
{
	const struct trace_writer *writer = &chunk->writer;
	struct place *places = trace_grow(file->decoder, file->places,
					  file->nr_places, sizeof(*places));

	if (!places)
		return;
	file->places = places;
	places[file->nr_places++] = (struct place){
		writer->process,
		chunk->kind == TRACE_CHUNK_EXIT ? 0 : writer->thread,
		writer->sequence,
		offset,
		chunk->size,
		chunk->used
	};
}

/* Other threads' chunks may be whole beyond some damage, so it looks on. */
static void find_chunks(struct file *file)
{
	uint64_t offset = file->header.preamble.size;
	bool can_define = true;
	struct trace_chunk chunk;

	while (offset < file->header.end) {
		if (!read_at(file, offset, &chunk, sizeof(chunk))) {
			if (!file->is_growing)
				note_damage(file, offset);
			return;
		}
		if (!makes_sense(&chunk)) {
			if (!file->is_growing)
				note_damage(file, offset);
			offset += TRACE_CHUNK_ALIGNMENT;
			continue;
		}
		if (!is_intact(file, &chunk, offset)) {
			note_damage(file, offset);
			can_define &= chunk.kind != TRACE_CHUNK_DEFINITIONS;
		} else if (chunk.kind == TRACE_CHUNK_DEFINITIONS &&
			   can_define) {
			can_define = trace_read_definitions(
				file->sites, file->stream, file->path,
				offset + chunk.used);
		} else if (chunk.kind == TRACE_CHUNK_THREAD ||
			   chunk.kind == TRACE_CHUNK_EXIT) {
			add_place(file, &chunk, offset);
		}
		offset += chunk.size;
	}
}

static int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_places(const void *a, const void *b)
{
	const struct place *left = a, *right = b;

	if (left->process != right->process)
		return compare_numbers(left->process, right->process);
	if (left->thread != right->thread)
		return compare_numbers(left->thread, right->thread);
	return compare_numbers(left->sequence, right->sequence);
}

static struct trace_extent extent_of(const struct file *file,
				     const struct place *place)
{
	return (struct trace_extent){
		file->path, place->offset + sizeof(struct trace_chunk),
		place->offset + (place->used ?: place->size),
		place->used	 ? EXTENT_FULL :
		file->is_growing ? EXTENT_GROWING :
				   EXTENT_PADDED
	};
}

/* Narrows the chunks to those that follow on. A ring loses its first ones. */
static void find_run(struct file *file, const struct place **first,
		     const struct place **last)
{
	const struct place *place;

	if (file->header.ring_seconds) {
		for (place = *last; place > *first; place--)
			if (place[-1].sequence + 1 != place->sequence)
				break;
		*first = place;
		file->decoder->account.has_expired |= place->sequence > 0;
		return;
	}
	for (place = *first; place <= *last; place++)
		if (place->sequence != (uint64_t)(place - *first))
			break;
	if (place <= *last)
		note_damage(file, place->offset);
	*last = place - 1;
}

static void add_thread(struct file *file, struct trace_process *process,
		       const struct place *first, const struct place *last)
{
	struct trace_extent *extents;
	struct trace_thread *thread;
	struct trace_chunk chunk;
	size_t count;

	file->nr_threads++;
	find_run(file, &first, &last);
	if (last < first || !read_at(file, last->offset, &chunk, sizeof(chunk)))
		return;
	chunk.writer.name[TRACE_NAME_SIZE - 1] = '\0';
	count = last - first + 1;
	extents = trace_allocate(file->decoder, count * sizeof(*extents));
	thread = extents ? trace_add_thread(process, &chunk.writer) : NULL;
	if (!thread) {
		if (!file->is_growing)
			note_damage(file, last->offset);
		free(extents);
		return;
	}
	for (size_t i = 0; i < count; i++)
		extents[i] = extent_of(file, &first[i]);
	trace_add_stream(thread, extents, count,
			 !process->stopped && !file->is_growing &&
				 !file->is_damaged);
}

static void add_exit(struct file *file, struct trace_process *process,
		     const struct place *place)
{
	struct trace_cpu_time cpu;

	if (place->used &&
	    read_at(file, place->offset + sizeof(struct trace_chunk), &cpu,
		    sizeof(cpu)))
		trace_note_exit(process, &cpu);
}

static struct trace_process *add_process(struct file *file,
					 const struct place *place)
{
	struct trace_chunk chunk = { 0 };
	struct trace_process *process;

	read_at(file, place->offset, &chunk, sizeof(chunk));
	process = trace_add_process(file->sites, chunk.writer.pid,
				    file->header.name);
	if (process)
		process->stopped = file->header.losses.stopped;
	return process;
}

static void add_processes(struct file *file)
{
	const struct place *first = file->places, *last, *end;
	struct trace_process *process = NULL;

	if (!first)
		return;
	qsort(file->places, file->nr_places, sizeof(*first), compare_places);
	for (end = first + file->nr_places; first < end; first = last + 1) {
		if (!process || first->process != first[-1].process)
			process = add_process(file, first);
		if (!process)
			return;
		for (last = first; last + 1 < end; last++)
			if (last[1].process != first->process ||
			    last[1].thread != first->thread)
				break;
		if (first->thread)
			add_thread(file, process, first, last);
		else
			add_exit(file, process, first);
	}
}

static void check_threads(struct file *file)
{
	if (file->nr_threads >= file->header.nr_threads)
		return;
	if (file->header.ring_seconds)
		file->decoder->account.has_expired = true;
	else if (!file->is_growing && !file->header.losses.stopped)
		trace_lack(file->decoder,
			   "%s lacks %" PRIu64 " of its %" PRIu64 " threads",
			   file->path,
			   file->header.nr_threads - file->nr_threads,
			   file->header.nr_threads);
}

void trace_add_version_2(struct decoder *decoder, const char *path)
{
	struct file file = { .decoder = decoder,
			     .path = trace_string(decoder, path) };

	if (!trace_read_header(decoder, path, TRACE_PROCESS_MAGIC, 2,
			       &file.header, sizeof(file.header)))
		return;
	if (file.header.checksum != trace_header_checksum(&file.header))
		trace_lack(
			decoder,
			"%s has a damaged header; its program's name, its origin and its times beside other machines' may be wrong",
			path);
	file.header.name[TRACE_NAME_SIZE - 1] = '\0';
	trace_losses_add(&decoder->trace.losses, &file.header.losses);
	file.stream = fopen(path, "re");
	if (!file.stream) {
		trace_lack(decoder, "leaving out %s: %m", path);
		return;
	}
	file.is_growing = flock(fileno(file.stream), LOCK_EX | LOCK_NB) &&
			  errno == EWOULDBLOCK;
	flock(fileno(file.stream), LOCK_UN);
	file.sites = trace_add_sites(&decoder->trace, NULL);
	if (file.sites) {
		find_chunks(&file);
		for (uint32_t i = 0; i < file.sites->own.nr_setups; i++)
			file.sites->own.setups[i]->clock.ns +=
				decoder->source.shift;
		trace_resolve_sites(file.sites);
		add_processes(&file);
		check_threads(&file);
	}
	fclose(file.stream);
	free(file.places);
}
