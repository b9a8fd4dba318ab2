/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The layout of perf.data: tools/perf/Documentation/perf.data-file-format.txt
 * in the kernel's source. A header, the events, the records, then a table of
 * "features" and their contents.
 */
#ifndef PERFCTR_SAMPLING_PERF_FILE_H
#define PERFCTR_SAMPLING_PERF_FILE_H

#include <linux/perf_event.h>
#include <perfctr/symbols.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/util/error.h"

#define PERF_FILE_MAGIC 0x32454c4946524550ULL /* "PERFILE2" */
#define PERF_PIPE_HEADER_SIZE 16
#define PERF_BUILD_ID_BYTES 20

#define ORIGIN_VERSION 1

enum perf_feature_id {
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OSRELEASE = 4,
	FEATURE_ARCH = 6,
	FEATURE_NRCPUS = 7,
	FEATURE_CPUDESC = 8,
	FEATURE_CMDLINE = 11,
	FEATURE_EVENT_DESC = 12,
	FEATURE_BRANCH_STACK = 15,
	FEATURE_COMPRESSED = 27,
	FEATURE_ACCOUNTS = 240, /* ours, and far from perf's: see accounts.h */
	FEATURE_LISTINGS = 241, /* ours: see reader_names.c */
	FEATURE_ORIGIN =
		242, /* ours: a 32-bit version, 1, and a struct origin */
	NR_FEATURES = 256
};

/* Records that the tool writes, not the kernel. They have no sample id. */
enum {
	RECORD_FIRST_OF_TOOL = 64,
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_EVENT_UPDATE = 78,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83
};

/*
 * In the config1 of a software event, which has no other use for it: the kernel
 * was sampled too, as user code. Without exclude_kernel, perf would warn of the
 * kernel's missing symbols.
 */
#define CONFIG1_CHARGES_USER 0x72746366726570 /* "perfctr" */

#define EVENT_UPDATE_NAME 2
#define BUILD_ID_HAS_SIZE 0x8000 /* in misc */

struct perf_section {
	uint64_t offset, size;
};

struct perf_file_header {
	uint64_t magic, size, attr_size;
	struct perf_section attrs, data, event_types;
	uint64_t features[NR_FEATURES / 64];
};

/* The fixed fields of records, after their header. A name follows some. */

struct record_mmap {
	uint32_t pid, tid;
	uint64_t start, length, offset;
};

struct record_mmap2 {
	struct record_mmap map;
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode, inode_generation;
		};
		struct { /* with PERF_RECORD_MISC_MMAP_BUILD_ID */
			uint8_t build_id_size, reserved[3];
			uint8_t build_id[PERF_BUILD_ID_BYTES];
		};
	};
	uint32_t prot, flags;
};

struct record_comm {
	uint32_t pid, tid;
};

struct record_fork {
	uint32_t pid, parent_pid, tid, parent_tid;
	uint64_t time;
};

struct record_event_update {
	uint64_t kind, id;
};

struct record_build_id {
	int32_t pid;
	uint8_t bytes[PERF_BUILD_ID_BYTES], size, reserved[3];
};

/* What ends the ring's other records. */
struct ring_sample_id {
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu, reserved;
	uint64_t id;
};

/* What starts the ring's samples. */
struct ring_sample {
	struct perf_event_header header;
	uint64_t id, ip;
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu, reserved;
	uint64_t period;
};

/* A feature is present if it has data, which is from malloc(). */
struct perf_feature {
	char *data;
	size_t size;
};

/* These return 0 or a negative errno, and set no message. -ENODATA is the end of the file. */
int file_read(int fd, void *data, size_t size, uint64_t offset);
int file_write(int fd, const void *data, size_t size, uint64_t offset);
int features_read(int fd, const struct perf_file_header *header,
		  struct perf_feature features[NR_FEATURES]);
int features_write(int fd, struct perf_file_header *header,
		   const struct perf_feature features[NR_FEATURES]);

bool file_starts_with(const char *path, const char *start);
void features_free(struct perf_feature features[NR_FEATURES]);

/* Returns how many bytes it made. */
uint8_t build_id_from_hex(uint8_t bytes[PERF_BUILD_ID_BYTES], const char *hex);
void build_id_to_hex(char hex[PERFCTR_BUILD_ID_SIZE], const uint8_t *bytes,
		     size_t size);

/* Where a symbol of the running kernel is; 0 if that is hidden. */
uint64_t kernel_symbol_address(const char *symbol);

#endif
