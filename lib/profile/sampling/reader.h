/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The reader goes through the records twice: when the file is opened, for
 * everything but the samples, and then for the samples.
 */
#ifndef PERFCTR_SAMPLING_READER_H
#define PERFCTR_SAMPLING_READER_H

#include <linux/perfctr_ring.h>
#include <string.h>
#include <sys/stat.h>

#include "history.h"
#include "perf_file.h"

#define READER_BUFFER_SIZE (256 << 10)
#define WORD sizeof(uint64_t)

struct reader_event {
	struct perfctr_recording_event public;
	struct perf_event_attr attr;
};

struct perfctr_recording {
	const char *path;
	int fd;
	struct stat stat;
	struct perf_file_header header;
	struct perf_feature features[NR_FEATURES];
	struct perfctr_recording_info info;
	struct reader_event *events;
	struct pair_table event_ids;
	struct history history;
	struct pair_table caller_rules; /* by the place of a system call */
	const char *kernel_symbol; /* and where it was: */
	uint64_t kernel_address;

	uint64_t offset; /* of the next record, which is at buffer[used] */
	size_t used, filled;
	char buffer[READER_BUFFER_SIZE];

	struct perfctr_sample sample;
	struct perfctr_place *frames[UINT16_MAX / sizeof(uint64_t) + 4 +
				     PERFCTR_RING_ENTRY_WORDS];
};

/* Bytes of the file. Taking too many gives zeroes, and sets overrun. */
struct cursor {
	const char *next, *end;
	bool overrun;
};

static inline const char *cursor_skip(struct cursor *cursor, uint64_t size)
{
	if (size > (uint64_t)(cursor->end - cursor->next)) {
		cursor->overrun = true;
		return NULL;
	}
	cursor->next += size;
	return cursor->next - size;
}

static inline void cursor_take(struct cursor *cursor, void *out, size_t size)
{
	const char *bytes = cursor_skip(cursor, size);

	if (bytes)
		memcpy(out, bytes, size);
	else
		memset(out, 0, size);
}

#define cursor_get(cursor, type)                              \
	({                                                    \
		type _value;                                  \
		cursor_take(cursor, &_value, sizeof(_value)); \
		_value;                                       \
	})

/* The next @size bytes, as a cursor of their own. */
static inline struct cursor cursor_slice(struct cursor *cursor, uint64_t size)
{
	const char *start = cursor_skip(cursor, size);

	if (!start)
		return (struct cursor){ cursor->end, cursor->end, true };
	return (struct cursor){ start, start + size, false };
}

/* The string at the cursor, which stays where it is. */
static inline const char *cursor_string(struct cursor *cursor)
{
	if (cursor->next != cursor->end &&
	    memchr(cursor->next, '\0', cursor->end - cursor->next))
		return cursor->next;
	cursor->overrun = true;
	return "";
}

static inline struct cursor cursor_on(const struct perf_feature *feature)
{
	const char *data = feature->data ?: "";

	return (struct cursor){ data, data + feature->size, false };
}

/* Each PERF_SAMPLE_* field that is of use here takes a word. */
static inline size_t size_of_fields(uint64_t fields)
{
	size_t size = 0;

	for (; fields; fields &= fields - 1)
		size += WORD;
	return size;
}

/* Takes over @fd. If that is -1, it fails with errno. */
struct perfctr_recording *reader_open(int fd, const char *path);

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

#endif
