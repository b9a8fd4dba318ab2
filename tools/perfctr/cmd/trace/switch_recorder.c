// SPDX-License-Identifier: LGPL-2.1-or-later
#include "switch_recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <perfctr/set.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/message.h"
#include "lib/trace/clock.h"
#include "lib/trace/switch_format.h"

#define RING_KB 4096
/* So many records are sorted by thread at a time. */
#define BATCH_SIZE 32768
#define NR_BUCKETS 4096

struct entry {
	uint32_t tid, own_tid;
	uint64_t word;
};

struct switch_recorder {
	struct perfctr_set *set;
	struct perfctr_ring *ring; /* NULL once the recording is over */
	char *data;
	size_t size;
	char path[PATH_MAX + sizeof(TRACE_SWITCHES_FILE) + 1];
	FILE *file;
	int error;
	uint64_t first_ticks, nr_lost;
	struct trace_switch_block *block;
	size_t nr_entries;
	struct entry entries[BATCH_SIZE], sorted[BATCH_SIZE];
};

static void put(struct switch_recorder *recorder, const void *data, size_t size)
{
	if (!recorder->error && !fwrite(data, size, 1, recorder->file))
		recorder->error = errno;
}

struct switch_recorder *switch_recorder_new(const char *directory)
{
	struct switch_recorder *recorder = calloc(1, sizeof(*recorder));
	struct trace_switches_header header = {
		.preamble = { TRACE_SWITCHES_MAGIC, TRACE_VERSION,
			      sizeof(header) },
		.boot_id = trace_boot_id(),
		.first_ticks = trace_ticks(),
	};
	int fd;

	if (recorder)
		recorder->block = malloc(sizeof(*recorder->block) +
					 BATCH_SIZE * sizeof(uint64_t));
	if (!recorder || !recorder->block)
		fatal("out of memory");
	snprintf(recorder->path, sizeof(recorder->path),
		 "%s/" TRACE_SWITCHES_FILE, directory);
	fd = open(recorder->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		  0600);
	recorder->file = fd < 0 ? NULL : fdopen(fd, "w");
	if (!recorder->file) {
		fail("cannot create %s: %m", recorder->path);
		free(recorder->block);
		free(recorder);
		return NULL;
	}
	/* By this a reader tells a file that grows from one that was cut short. */
	flock(fd, LOCK_EX | LOCK_NB);
	recorder->first_ticks = header.first_ticks;
	header.checksum =
		trace_checksum(0, &header, offsetof(typeof(header), checksum));
	put(recorder, &header, sizeof(header));
	fflush(recorder->file);
	return recorder;
}

static uint64_t since_start(const struct switch_recorder *recorder,
			    uint64_t ticks)
{
	/* Another CPU's clock may be a little behind. */
	return MAX(ticks, recorder->first_ticks) - recorder->first_ticks;
}

static void put_block(struct switch_recorder *recorder)
{
	struct trace_switch_block *block = recorder->block;

	block->checksum = trace_switch_checksum(block);
	put(recorder, block,
	    sizeof(*block) + block->nr_words * sizeof(*block->words));
}

/* Keeps each thread's order. Threads that share a bucket only make more blocks. */
static void sort_entries(struct switch_recorder *recorder)
{
	const struct entry *entries = recorder->entries;
	unsigned int starts[NR_BUCKETS + 1] = { 0 };

	for (size_t i = 0; i < recorder->nr_entries; i++)
		starts[entries[i].tid % NR_BUCKETS + 1]++;
	for (size_t i = 1; i < NR_BUCKETS; i++)
		starts[i] += starts[i - 1];
	for (size_t i = 0; i < recorder->nr_entries; i++)
		recorder->sorted[starts[entries[i].tid % NR_BUCKETS]++] =
			entries[i];
}

static void put_entries(struct switch_recorder *recorder)
{
	const struct entry *entry = recorder->sorted;
	const struct entry *end = entry + recorder->nr_entries;
	struct trace_switch_block *block = recorder->block;

	sort_entries(recorder);
	while (entry < end) {
		*block = (struct trace_switch_block){
			.tid = entry->tid, .own_tid = entry->own_tid
		};
		for (; entry < end && entry->tid == block->tid &&
		       entry->own_tid == block->own_tid;
		     entry++)
			block->words[block->nr_words++] = entry->word;
		put_block(recorder);
	}
	recorder->nr_entries = 0;
}

static void add_entry(struct switch_recorder *recorder,
		      const struct perfctr_ring_switch *record)
{
	if (recorder->nr_entries == BATCH_SIZE)
		put_entries(recorder);
	recorder->entries[recorder->nr_entries] =
		(struct entry){ record->tid, record->own_tid,
				since_start(recorder, record->ticks)
						<< TRACE_SWITCH_KIND_BITS |
					record->header.misc };
	recorder->nr_entries++;
}

/* The kernel will say nothing of this thread until it is switched. */
static void add_own_start(struct switch_recorder *recorder)
{
	struct perfctr_ring_switch record = { .header.misc =
						      PERFCTR_SWITCH_BORN,
					      .tid = gettid(),
					      .own_tid = gettid() };

	add_entry(recorder, &record);
	record.header.misc = PERFCTR_SWITCH_IN;
	add_entry(recorder, &record);
}

int switch_recorder_attach(struct switch_recorder *recorder)
{
	const struct perfctr_set_event event = {
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY
	};
	struct perfctr_set_options options = {
		.size = sizeof(options),
		.flags = PERFCTR_SET_INHERIT,
		.kernel_reads = 1,
		.ring_kb = RING_KB,
		.sample_flags = PERFCTR_SAMPLE_SWITCHES,
	};
	const char *name = "switches";
	size_t page = getpagesize();
	void *ring;

	/* The ranks of a job share one user's allowance. */
	while (!(recorder->set =
			 perfctr_set_open_events(&event, &name, 1, &options)) &&
	       perfctr_error_refusal()->reason == PERFCTR_REASON_MAX_RING_KB &&
	       options.ring_kb > PERFCTR_RING_MIN_KB)
		options.ring_kb /= 2;
	if (!recorder->set)
		return fail("cannot record switches: %s",
			    perfctr_error_message());
	recorder->size = options.ring_kb * 1024;
	ring = mmap(NULL, page + recorder->size, PROT_READ | PROT_WRITE,
		    MAP_SHARED, perfctr_set_fd(recorder->set),
		    PERFCTR_PGOFF_RING * page);
	if (ring == MAP_FAILED)
		return fail("cannot map the ring for --switches: %m");
	recorder->ring = ring;
	recorder->data = (char *)ring + page;
	add_own_start(recorder);
	return 0;
}

int switch_recorder_fd(const struct switch_recorder *recorder)
{
	return recorder->ring ? perfctr_set_fd(recorder->set) : -1;
}

/* One turn of the ring has all that was there at the start, and surely ends. */
static void take_records(struct switch_recorder *recorder)
{
	uint64_t tail = recorder->ring->tail, end = tail + recorder->size;

	while (tail < end) {
		struct perfctr_ring_switch *record =
			(void *)(recorder->data +
				 (tail & (recorder->size - 1)));

		if (!__atomic_load_n((uint64_t *)record, __ATOMIC_ACQUIRE))
			return;
		if (record->header.type == PERFCTR_RECORD_SWITCH)
			add_entry(recorder, record);
		tail += record->header.size;
		memset(record, 0, record->header.size);
		__atomic_store_n(&recorder->ring->tail, tail, __ATOMIC_RELEASE);
	}
}

/* Returns whether that was the last. */
static bool put_records_and_mark(struct switch_recorder *recorder, bool is_last)
{
	struct trace_switch_mark mark = { .ticks = since_start(recorder,
							       trace_ticks()) };
	struct perfctr_set_state state;

	take_records(recorder);
	if (perfctr_set_state(recorder->set, 0, &state)) {
		recorder->error = errno;
		return true;
	}
	mark.nr_lost = state.records_lost - recorder->nr_lost;
	mark.lost_before = since_start(recorder, trace_ticks());
	mark.is_last = is_last || state.ended;
	recorder->nr_lost = state.records_lost;
	/* Its last threads may have run until just now. */
	if (state.ended) {
		take_records(recorder);
		mark.ticks = mark.lost_before;
	}
	put_entries(recorder);
	*recorder->block =
		(struct trace_switch_block){ .nr_words = sizeof(mark) /
							 sizeof(uint64_t) };
	memcpy(recorder->block->words, &mark, sizeof(mark));
	put_block(recorder);
	if (fflush(recorder->file))
		recorder->error = recorder->error ?: errno;
	return mark.is_last || recorder->error;
}

static void drain(struct switch_recorder *recorder, bool is_last)
{
	if (!recorder->ring || !put_records_and_mark(recorder, is_last))
		return;
	munmap(recorder->ring, getpagesize() + recorder->size);
	recorder->ring = NULL;
}

void switch_recorder_drain(struct switch_recorder *recorder)
{
	drain(recorder, false);
}

void switch_recorder_discard(struct switch_recorder *recorder)
{
	if (recorder)
		unlink(recorder->path);
	switch_recorder_close(recorder);
}

int switch_recorder_close(struct switch_recorder *recorder)
{
	int error;

	if (!recorder)
		return 0;
	drain(recorder, true);
	perfctr_set_close(recorder->set);
	error = fclose(recorder->file) ? errno : 0;
	error = recorder->error ?: error;
	if (recorder->nr_lost && !error)
		warn_user("switches that were lost: %" PRIu64
			  "; perfctr could not keep up, so leave it a CPU",
			  recorder->nr_lost);
	free(recorder->block);
	free(recorder);
	return error ? fail("the recording of switches stopped early: %s",
			    strerror(error)) :
		       0;
}
