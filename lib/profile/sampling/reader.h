/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The reader goes through the records twice: when the file is opened, for
 * everything but the samples, and then for the samples.
 */
#ifndef PERFCTR_SAMPLING_READER_H
#define PERFCTR_SAMPLING_READER_H

#include <linux/perfctr_ring.h>
#include <sys/stat.h>

#include "cursor.h"
#include "history.h"
#include "jit_maps.h"
#include "lib/util/origin.h"

#define READER_BUFFER_SIZE (256 << 10)

struct reader_event {
	struct perfctr_recording_event public;
	struct perf_event_attr attr;
};

struct perfctr_recording {
	const char *path;
	int fd;
	int directory; /* of perf record --threads, or -1 */
	struct stat stat;
	struct perf_file_header header;
	struct perf_feature features[NR_FEATURES];
	struct perfctr_recording_info info;
	struct origin origin;
	struct reader_event *events;
	struct pair_table event_ids;
	struct history history;
	bool is_arm64;
	/* The records were unpacked into a file of their own, which is now @fd. */
	bool is_unpacked;
	struct pair_table jit_maps; /* by pid: a struct history_module */
	const struct jit_maps *held_maps; /* the recorder's, or NULL */
	const char *kernel_symbol; /* and where it was: */
	uint64_t kernel_address;

	uint64_t offset; /* of the next record, which is at buffer[used] */
	size_t used, filled;
	char buffer[READER_BUFFER_SIZE];

	struct perfctr_sample sample;
	struct perfctr_place
		*frames[UINT16_MAX / sizeof(uint64_t) + 4 + UNWIND_MAX_FRAMES +
			PERFCTR_RING_ENTRY_WORDS];
};

/* Takes over @fd. If that is -1, it fails with errno. */
struct perfctr_recording *reader_open(int fd, const char *path,
				      const struct jit_maps *held_maps);

/* file_read(), with a message. */
int reader_read(const struct perfctr_recording *recording, void *data,
		size_t size, uint64_t offset);
int reader_no_memory(const struct perfctr_recording *recording);
/* Fails like perfctr_recording_symbols() for a module that has no symbols. */
int reader_check_module(const struct perfctr_recording *recording,
			const struct history_module *module);

/* These and the rest return 0 or a negative errno, with a message. */
/* Reads the header, the events and the features. */
int reader_load_header(struct perfctr_recording *recording);
/* Adds an event, whose attributes have @size bytes. */
int reader_add_event(struct perfctr_recording *recording, const void *attr,
		     size_t size);
int reader_add_event_id(struct perfctr_recording *recording, uint64_t id);
/* Makes plain records of a pipe, a directory or a compressed file. */
int reader_unpack(struct perfctr_recording *recording);
void reader_load_accounts(struct perfctr_recording *recording);
/* Gives the modules that lack one the build id that the features list. */
int reader_apply_build_ids(struct perfctr_recording *recording);

/* These three give -EBADMSG, with no message, if the record makes no sense. */
int reader_note_record(struct perfctr_recording *recording,
		       const struct perf_event_header *header,
		       struct cursor body);
int reader_count_sample(struct perfctr_recording *recording,
			struct cursor body);
/* Fills in the recording's sample. */
int reader_load_sample(struct perfctr_recording *recording,
		       const struct perf_event_header *header,
		       struct cursor body);

/* reader_stacks.c. The fields of a sample that say who called, and their use. */
struct sample_stacks {
	uint64_t ip;
	bool in_kernel;
	struct cursor chain, raw;
	struct unwind_input user;
	bool has_regs, has_copy;
	bool is_unwound; /* by our recorder, and so not by frame pointers */
};
int reader_load_frames(struct perfctr_recording *recording,
		       struct sample_stacks *stacks);

/* reader_names.c: functions that are listed, and not in an ELF file. */
/* The module for a process's code from a JIT compiler, if it has listed that. */
struct history_module *reader_jit_module(struct perfctr_recording *recording,
					 uint32_t pid);
int reader_open_listed(const struct perfctr_recording *recording,
		       const struct history_module *module,
		       struct perfctr_symbols **symbols);
/* Puts the names of the sampled ones among the features. */
int reader_keep_listed(struct perfctr_recording *recording);

#endif
