/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading the files of a trace, which the tool alone does. */
#ifndef TRACE_FILES_H
#define TRACE_FILES_H

#include "lib/trace/decode.h"
#include "lib/util/error.h"

/* A stretch of a file that holds some of a thread's records. */
struct trace_extent {
	const char *path;
	uint64_t start, end;
	enum {
		EXTENT_FULL, /* they reach the end */
		EXTENT_PADDED, /* zeroes may follow them */
		EXTENT_GROWING /* anything may: it is being written */
	} filling;
};

/* streams.c */
ssize_t trace_read_at(const char *path, void *data, size_t size, off_t offset);
void trace_warn_damaged(struct decoder *decoder, const char *path,
			uint64_t offset);
/* Takes over @extents. With @must_exit, a last record that is none is damage. */
void trace_add_stream(struct trace_thread *thread, struct trace_extent *extents,
		      size_t nr_extents, bool must_exit);

/* sources.c */
/* Adds the next rank's processes. Returns false after the last. */
bool trace_start_next_part(struct decoder *decoder);
void trace_end_this_part(struct decoder *decoder);
void trace_free_files(struct trace_files *files);

/* reader.c */
/* Reads a header of @size that has @magic and @version, or says why not. */
bool trace_read_header(struct decoder *decoder, const char *path,
		       const char *magic, uint32_t version, void *header,
		       size_t size);
/* Matches PREFIX<first>.<second> exactly. */
bool trace_parse_name(const char *name, const char *prefix, unsigned int *first,
		      unsigned int *second);
/* From the file's position up to @end. Returns false if it met damage. */
bool trace_read_definitions(struct trace_sites *sites, FILE *file,
			    const char *path, uint64_t end);

/* version1.c and version2.c. @path is the directory's file "process". */
void trace_add_version_1(struct decoder *decoder, const char *directory,
			 const char *path);
void trace_add_version_2(struct decoder *decoder, const char *path);

#endif
