// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The names and mappings from before sampling began. They are dated 0, so what
 * the ring says later wins. A process that is gone or hidden is left out.
 */
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "../symbols/object.h"
#include "writer.h"

static void add_name(struct writer *writer, int pid, int tid, const char *name)
{
	const struct ring_sample_id id = { .pid = pid, .tid = tid, .id = 1 };
	const struct record_comm record = { pid, tid };

	writer_add(writer, PERF_RECORD_COMM, 0, &record, sizeof(record), name,
		   &id);
}

static FILE *open_in_thread(int pid, int tid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", pid, tid, name);
	return fopen(path, "re");
}

static void snapshot_name(struct writer *writer, int pid, int tid)
{
	FILE *file = open_in_thread(pid, tid, "comm");
	char name[17];
	size_t size;

	if (!file)
		return;
	size = fread(name, 1, sizeof(name) - 1, file);
	fclose(file);
	if (!size)
		return;
	name[size - 1] = '\0'; /* the newline, or what a record cannot hold */
	add_name(writer, pid, tid, name);
}

static void add_mapping(struct writer *writer, int pid, char *line)
{
	const struct ring_sample_id id = { .pid = pid, .tid = pid, .id = 1 };
	struct record_mmap2 record = { .map = { .pid = pid, .tid = pid } };
	char mode[5];
	uint64_t end;
	int name;

	line[strcspn(line, "\n")] = '\0';
	if (sscanf(line,
		   "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64
		   " %n",
		   &record.map.start, &end, mode, &record.map.offset,
		   &record.major, &record.minor, &record.inode, &name) != 7 ||
	    mode[2] != 'x')
		return;
	record.map.length = end - record.map.start;
	record.prot = (mode[0] == 'r' ? PROT_READ : 0) |
		      (mode[1] == 'w' ? PROT_WRITE : 0) | PROT_EXEC;
	record.flags = mode[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	spaces_note(&writer->spaces,
		    writer_add(writer, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER,
			       &record, sizeof(record),
			       line[name] ? line + name : "//anon", &id));
}

/* Returns false for a thread that has exited, as even the first one may. */
static bool snapshot_mappings(struct writer *writer, int pid, int tid)
{
	FILE *file = open_in_thread(pid, tid, "maps");
	bool found = false;
	char *line = NULL;
	size_t room;

	if (!file)
		return false;
	for (; getline(&line, &room, file) > 0; found = true)
		add_mapping(writer, pid, line);
	free(line);
	fclose(file);
	return found;
}

/* Returns the next entry that is a number; or 0, having closed @directory. */
static int next_id(DIR *directory)
{
	struct dirent *entry;

	if (!directory)
		return 0;
	while ((entry = readdir(directory)))
		if (atoi(entry->d_name) > 0)
			return atoi(entry->d_name);
	closedir(directory);
	return 0;
}

void snapshot_process(struct writer *writer, int pid)
{
	bool mapped = false;
	char path[32];
	DIR *threads;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	threads = opendir(path);
	for (int tid; (tid = next_id(threads));) {
		snapshot_name(writer, pid, tid);
		mapped = mapped || snapshot_mappings(writer, pid, tid);
	}
}

void snapshot_all_processes(struct writer *writer)
{
	DIR *processes = opendir("/proc");

	add_name(writer, 0, 0, "swapper");
	for (int pid; (pid = next_id(processes));)
		snapshot_process(writer, pid);
}

struct kernel_module {
	uint64_t start, size;
	char name[64];
};

static void add_kernel_mapping(struct writer *writer, uint64_t start,
			       uint64_t length, const char *name)
{
	const struct ring_sample_id id = { .pid = -1, .id = 1 };
	const struct record_mmap record = { -1, 0, start, length, start };

	writer_add(writer, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, &record,
		   sizeof(record), name, &id);
}

static int lower_first(const void *left, const void *right)
{
	const struct kernel_module *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

/* A size includes the module's data, so each must come after the one below it. */
static void snapshot_kernel_modules(struct writer *writer)
{
	struct kernel_module module = { .name = "[" }, *all = NULL;
	FILE *file = fopen("/proc/modules", "re"), *list;
	size_t size = 0;

	if (!file)
		return;
	list = open_memstream((char **)&all, &size);
	while (list &&
	       fscanf(file, "%60s %" SCNu64 " %*s %*s %*s %" SCNx64 "%*[^\n]",
		      module.name + 1, &module.size, &module.start) == 3) {
		strcat(module.name, "]");
		if (module.start)
			fwrite(&module, sizeof(module), 1, list);
	}
	fclose(file);
	if (!list || fclose(list))
		return;
	qsort(all, size / sizeof(module), sizeof(module), lower_first);
	for (size_t i = 0; i < size / sizeof(module); i++)
		add_kernel_mapping(writer, all[i].start, all[i].size,
				   all[i].name);
	free(all);
}

void snapshot_kernel(struct writer *writer)
{
	uint64_t start = kernel_symbol_address(KERNEL_START);

	add_kernel_mapping(writer, start, UINT64_MAX - start,
			   KERNEL_NAME KERNEL_START);
	snapshot_kernel_modules(writer);
}
