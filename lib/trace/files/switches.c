// SPDX-License-Identifier: LGPL-2.1-or-later
/* Checks the file "switches", and makes an index of its blocks. */
#include "lib/trace/switches.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"

struct scan {
	struct decoder *decoder;
	struct trace_switches *switches;
	struct trace_switch_mark mark; /* the latest */
	uint64_t nr_lost;
};

static void add_gap(struct scan *scan, uint64_t to)
{
	struct trace_switches *switches = scan->switches;
	struct trace_gap *gaps = trace_grow(scan->decoder, switches->gaps,
					    switches->nr_gaps, sizeof(*gaps));

	if (!gaps)
		return;
	switches->gaps = gaps;
	gaps[switches->nr_gaps++] = (struct trace_gap){ scan->mark.ticks, to };
}

static void add_block(struct scan *scan, const struct trace_switch_block *block)
{
	struct trace_switches *switches = scan->switches;
	const struct trace_switch_block **blocks =
		trace_grow(scan->decoder, switches->blocks, switches->nr_blocks,
			   sizeof(*blocks));

	if (!blocks)
		return;
	switches->blocks = blocks;
	blocks[switches->nr_blocks++] = block;
}

static bool take_block(struct scan *scan,
		       const struct trace_switch_block *block, size_t room)
{
	const struct trace_switch_mark *mark = (const void *)block->words;

	if (room < sizeof(*block) || !block->nr_words ||
	    block->nr_words > (room - sizeof(*block)) / sizeof(uint64_t) ||
	    block->checksum != trace_switch_checksum(block))
		return false;
	if (block->own_tid) {
		add_block(scan, block);
		return true;
	}
	if (block->nr_words * sizeof(uint64_t) < sizeof(*mark))
		return false;
	if (mark->nr_lost)
		add_gap(scan, mark->lost_before);
	scan->nr_lost += mark->nr_lost;
	scan->mark = *mark;
	return true;
}

static int compare_blocks(const void *left, const void *right)
{
	const struct trace_switch_block *const *first = left, *const *second =
								      right;
	const struct trace_switch_block *a = *first, *b = *second;

	if (a->own_tid != b->own_tid)
		return a->own_tid < b->own_tid ? -1 : 1;
	if (a->tid != b->tid)
		return a->tid < b->tid ? -1 : 1;
	return (a > b) - (a < b);
}

static void index_blocks(struct decoder *decoder,
			 struct trace_switches *switches, const char *path,
			 size_t offset, bool is_growing)
{
	struct scan scan = { .decoder = decoder, .switches = switches };

	while (offset < switches->size) {
		const struct trace_switch_block *block =
			(void *)((char *)switches->file + offset);

		if (!take_block(&scan, block, switches->size - offset))
			break;
		offset += sizeof(*block) + block->nr_words * sizeof(uint64_t);
	}
	if (!scan.mark.is_last && !is_growing)
		trace_warn_damaged(decoder, path, offset);
	if (scan.nr_lost)
		trace_lack(decoder, "switches that were lost: %" PRIu64,
			   scan.nr_lost);
	add_gap(&scan, UINT64_MAX);
	if (switches->blocks)
		qsort(switches->blocks, switches->nr_blocks,
		      sizeof(*switches->blocks), compare_blocks);
}

static bool map_file(struct trace_switches *switches, const char *path,
		     bool *is_growing)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	void *file = MAP_FAILED;
	struct stat status;

	if (fd < 0)
		return false;
	*is_growing = flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
	if (!fstat(fd, &status))
		file = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd,
			    0);
	close(fd);
	if (file == MAP_FAILED)
		return false;
	switches->file = file;
	switches->size = status.st_size;
	return true;
}

static void name_sites(struct decoder *decoder, struct trace_switches *switches)
{
	static const char *const names[TRACE_NR_OFF_CPU] = {
		[TRACE_WAITING] = "waiting for a CPU",
		[TRACE_SLEEPING] = "sleeping",
	};

	for (int i = 0; i < TRACE_NR_OFF_CPU; i++)
		switches->sites[i] = (struct trace_site){
			trace_name_of(decoder, TRACE_SWITCH_DOMAIN, names[i]),
			"", 0
		};
}

struct trace_switches *trace_open_switches(struct decoder *decoder,
					   const char *directory)
{
	struct trace_switches_header header;
	struct trace_switches *switches;
	char path[PATH_MAX];
	bool is_growing;

	snprintf(path, sizeof(path), "%s/" TRACE_SWITCHES_FILE, directory);
	if (access(path, F_OK) ||
	    !trace_read_header(decoder, path, TRACE_SWITCHES_MAGIC,
			       TRACE_VERSION, &header, sizeof(header)))
		return NULL;
	if (header.preamble.size % sizeof(uint64_t) ||
	    header.checksum !=
		    trace_checksum(0, &header,
				   offsetof(typeof(header), checksum))) {
		trace_warn_damaged(decoder, path, 0);
		return NULL;
	}
	switches = trace_allocate(decoder, sizeof(*switches));
	if (!switches)
		return NULL;
	switches->boot_id = header.boot_id;
	switches->first_ticks = header.first_ticks;
	if (map_file(switches, path, &is_growing)) {
		index_blocks(decoder, switches, path, header.preamble.size,
			     is_growing);
		name_sites(decoder, switches);
	} else {
		trace_lack(decoder, "leaving out %s: %m", path);
	}
	if (!switches->file || decoder->error) {
		trace_close_switches(switches);
		return NULL;
	}
	decoder->trace.has_switches = true;
	return switches;
}

void trace_close_switches(struct trace_switches *switches)
{
	if (!switches)
		return;
	if (switches->file)
		munmap(switches->file, switches->size);
	free(switches->blocks);
	free(switches->gaps);
	free(switches);
}
