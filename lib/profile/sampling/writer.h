/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Writes perf.data so that it opens at any moment: the header's data size
 * follows the records, and only ever covers whole ones.
 *
 * The first failure is latched, later records are dropped, and each call that
 * returns an int gives it as a negative errno, with a message.
 */
#ifndef PERFCTR_SAMPLING_WRITER_H
#define PERFCTR_SAMPLING_WRITER_H

#include <linux/perfctr_set.h>

#include "lib/util/origin.h"
#include "lib/util/output.h"
#include "spaces.h"

struct writer_event {
	struct perf_event_attr attr;
	const char *name;
};

struct writer {
	struct output output;
	int fd, error;
	bool regular; /* what is at @fd, which may be a spool */
	struct perf_file_header header;
	struct writer_event events[PERFCTR_SET_MAX_EVENTS];
	unsigned int nr_events;
	struct origin origin;
	struct spaces spaces;
	uint64_t samples; /* in the file or the buffer */
	size_t filled;
	_Alignas(uint64_t) char buffer[256 << 10];
};

/* @writer is zero but for its events, whose ids are their positions from 1. */
int writer_open(struct writer *writer, const char *path);
int writer_publish(struct writer *writer);

/* Returns the copy of @record, which may be changed until the next call. */
void *writer_copy(struct writer *writer,
		  const struct perf_event_header *record);

/* Room for a sample that the caller makes. */
void *writer_reserve_sample(struct writer *writer, size_t size);

/* As writer_copy(), for a record of these fields. @name and @id may be NULL. */
void *writer_add(struct writer *writer, uint32_t type, uint16_t misc,
		 const void *fixed, size_t fixed_size, const char *name,
		 const struct ring_sample_id *id);

int writer_flush(struct writer *writer);
/* Adds the features. It takes over @accounts. */
int writer_finish(struct writer *writer, struct perf_feature accounts);
/* Lets go of the file, and sends it on if the output is a pipe. */
int writer_deliver(struct writer *writer);
void writer_close(struct writer *writer);

/* These add, from /proc, what existed before sampling began. */
void snapshot_process(struct writer *writer, int pid);
void snapshot_all_processes(struct writer *writer);
void snapshot_kernel(struct writer *writer);

#endif
