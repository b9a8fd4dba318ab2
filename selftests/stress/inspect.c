// SPDX-License-Identifier: LGPL-2.1-or-later
#include <linux/perfctr_ring.h>
#include <string.h>
#include <sys/mman.h>

#include "cgroup.h"
#include "chance.h"
#include "deeds.h"
#include "inspect.h"

#define MAX_ROWS 16
#define MAX_RECORDS 64

/* Returns the number of rows whose first event has been enabled. */
static unsigned int read_rows(const struct known_set *set, unsigned int command)
{
	union {
		struct perfctr_set_rows table;
		struct perfctr_cell room[1 + MAX_ROWS * PERFCTR_SET_MAX_EVENTS];
	} reply;
	const struct perfctr_cell *cells =
		(void *)&reply + offsetof(struct perfctr_set_rows, cells);
	unsigned int nr_events = set->config.nr_events, enabled = 0;
	int count;

	reply.table = (struct perfctr_set_rows){ .room = MAX_ROWS };
	count = ioctl(set->fd, command, &reply);
	MUST(count >= 0);
	for (unsigned int i = 0; count <= MAX_ROWS && i < count * nr_events;
	     i++) {
		MUST(cells[i].time_running <= cells[i].time_enabled);
		MUST((int64_t)cells[i].time_enabled >= 0);
		enabled += !(i % nr_events) && cells[i].time_enabled;
	}
	return enabled;
}

static void use_cgroups(const struct known_set *set)
{
	int directory = cgroup_open_any();

	deed_note(DEED_CGROUP_ADD,
		  ioctl(set->fd, PERFCTR_SET_ADD_CGROUP, directory) > 0);
	close(directory);
	deed_note(DEED_CGROUP_COUNT, read_rows(set, PERFCTR_SET_CGROUP_ROWS));
	if (one_in(3))
		deed_note(DEED_CGROUP_DROP,
			  !ioctl(set->fd, PERFCTR_SET_DROP_CGROUP,
				 1 + below(2)));
}

static void note_record(const struct perfctr_set_config *config,
			struct perf_event_header header, const uint64_t *words)
{
	uint64_t event;

	deed_note(DEED_SWITCH_RECORD, header.type == PERFCTR_RECORD_SWITCH);
	deed_note(DEED_SIDEBAND, header.type == PERF_RECORD_MMAP2 ||
					 header.type == PERF_RECORD_COMM ||
					 header.type == PERF_RECORD_FORK);
	if (header.type != PERF_RECORD_SAMPLE ||
	    header.size < 2 * sizeof(*words))
		return;
	event = words[1] - 1;
	if (event >= config->nr_events)
		return;
	deed_note(config->events[event].type == PERF_TYPE_SOFTWARE ?
			  DEED_SOFTWARE_SAMPLE :
			  DEED_HARDWARE_SAMPLE,
		  true);
	/* The last word is the number of bytes that were copied. */
	deed_note(DEED_STACK_COPY,
		  PERFCTR_SAMPLE_STACK_KB(config->sample_flags) &&
			  words[header.size / sizeof(*words) - 1]);
}

/* Others read the same ring, or spoil its tail, so nothing in it can be trusted. */
static void drain(const struct known_set *set)
{
	size_t page = getpagesize(), size = set->config.ring_kb * 1024UL;
	struct perfctr_ring *ring = mmap(NULL, page + size,
					 PROT_READ | PROT_WRITE, MAP_SHARED,
					 set->fd, PERFCTR_PGOFF_RING * page);

	MUST(ring != MAP_FAILED);
	deed_note(DEED_MAP, true);
	for (unsigned int i = 0; i < MAX_RECORDS; i++) {
		uint64_t tail = __atomic_load_n(&ring->tail, __ATOMIC_RELAXED);
		size_t offset = tail % size & -sizeof(uint64_t);
		uint64_t *record = (void *)ring + page + offset;
		uint64_t first = __atomic_load_n(record, __ATOMIC_ACQUIRE);
		struct perf_event_header header;

		memcpy(&header, &first, sizeof(header));
		if (!header.size || header.size > size - offset)
			break;
		note_record(&set->config, header, record);
		memset(record, 0, header.size);
		__atomic_store_n(&ring->tail, tail + header.size,
				 __ATOMIC_RELEASE);
	}
	munmap(ring, page + size);
}

static bool is_read_by_snapshot(const struct perfctr_set_config *config)
{
	return config->nr_events > 1 && !config->ring_kb &&
	       (config->target == PERFCTR_TARGET_CPUS ||
		config->flags & PERFCTR_SET_INHERIT);
}

static bool has_group(const struct perfctr_set_config *config)
{
	return config->events[1].flags & PERFCTR_EVENT_GROUPED &&
	       config->events[0].type == PERF_TYPE_HARDWARE &&
	       config->events[1].type == PERF_TYPE_HARDWARE;
}

struct perfctr_set_state inspect(const struct known_set *set)
{
	const struct perfctr_set_config *config = &set->config;
	struct perfctr_set_state state = set_state(set->fd, 0);
	bool ran = state.counts[0].time_running;

	deed_note(DEED_READ, true);
	deed_note(DEED_SNAPSHOT,
		  ran && !state.ended && is_read_by_snapshot(config));
	deed_note(DEED_GROUP, ran && has_group(config));
	deed_note(DEED_START_ON_EXEC,
		  ran && config->flags & PERFCTR_SET_START_ON_EXEC);
	deed_note(DEED_CUT, state.counts[0].status & PERFCTR_STATUS_CUT);
	read_rows(set, PERFCTR_SET_ROWS);
	set_state(set->fd, 1 + below(state.nr_targets));
	if (config->flags & PERFCTR_SET_BY_CGROUP)
		use_cgroups(set);
	if (config->ring_kb)
		drain(set);
	return state;
}
