// SPDX-License-Identifier: LGPL-2.1-or-later
#include "trace_directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "cli/message.h"
#include "lib/trace/switch_format.h"
#include "lib/util/quote.h"
#include "run/launch.h"

#define WALK_DESCRIPTORS 4

static bool is_process_directory(const char *name)
{
	return !fnmatch("+([0-9]).+([0-9])", name, FNM_EXTMATCH);
}

static bool has_magic(const char *path, const char *wanted)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char magic[8];
	bool result;

	if (fd < 0)
		return false;
	result = read(fd, magic, sizeof(magic)) == sizeof(magic) &&
		 !memcmp(magic, wanted, sizeof(magic));
	close(fd);
	return result;
}

static bool is_run(const char *path)
{
	return has_magic(path, TRACE_RUN_MAGIC);
}

static int is_foreign(const char *path, const struct stat *status, int type,
		      struct FTW *walk)
{
	const char *name = path + walk->base;

	(void)status;
	switch (walk->level) {
	case 0:
		return type != FTW_D;
	case 1:
		if (type == FTW_F)
			return strcmp(name, TRACE_METRICS_FILE) &&
			       (strcmp(name, TRACE_SWITCHES_FILE) ||
				!has_magic(path, TRACE_SWITCHES_MAGIC)) &&
			       (strcmp(name, DRIFT_FILE) ||
				!has_magic(path, DRIFT_MAGIC)) &&
			       (strcmp(name, "run") || !is_run(path));
		return type != FTW_D || !is_process_directory(name);
	default:
		return type != FTW_F ||
		       fnmatch("@(process|thread-+([0-9]).+([0-9]))", name,
			       FNM_EXTMATCH);
	}
}

static bool is_trace(const char *path)
{
	return !nftw(path, is_foreign, WALK_DESCRIPTORS, FTW_PHYS);
}

static void seal(int fd, uint64_t size)
{
	void *file =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (file == MAP_FAILED)
		return;
	trace_seal(file, size, true);
	munmap(file, size);
}

/* Returns whether the file is worth keeping. */
static bool tidy_file(int fd, void *data)
{
	struct trace_survey *survey = data;
	struct trace_file_header header;
	struct stat status;
	bool is_done;

	/* Until it has a header, its process may not have locked it. */
	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    header.preamble.version != TRACE_VERSION)
		return true;
	is_done = !flock(fd, LOCK_EX | LOCK_NB);
	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    fstat(fd, &status))
		return true;
	if (is_done && !header.nr_processes && !header.losses.stopped)
		return false;
	/* Trimming dates it, since stores through a mapping may not. */
	if (is_done && (uint64_t)status.st_size > header.end) {
		if (ftruncate(fd, header.end))
			warn_user("cannot trim a file of the trace: %m");
	} else if (is_done && header.ring_seconds &&
		   time(NULL) - status.st_mtime > (time_t)header.ring_seconds) {
		survey->nr_expired++;
		return false;
	}
	if (is_done && survey->seals)
		seal(fd, MIN(header.end, (uint64_t)status.st_size));
	survey->nr_processes += header.nr_processes;
	survey->bytes += header.end;
	trace_losses_add(&survey->losses, &header.losses);
	return true;
}

/* Gives each process's file to @keep, and removes those that it turns down. */
static void for_each_file(const char *path, bool (*keep)(int fd, void *data),
			  void *data)
{
	DIR *directory = opendir(path);
	char name[NAME_MAX + 16];
	struct dirent *entry;
	int fd;

	if (!directory)
		return;
	while ((entry = readdir(directory))) {
		if (!is_process_directory(entry->d_name))
			continue;
		snprintf(name, sizeof(name), "%s/process", entry->d_name);
		fd = openat(dirfd(directory), name,
			    O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
		if (fd < 0)
			continue;
		if (!keep(fd, data)) {
			unlinkat(dirfd(directory), name, 0);
			unlinkat(dirfd(directory), entry->d_name, AT_REMOVEDIR);
		}
		close(fd);
	}
	closedir(directory);
}

struct trace_survey trace_directory_tidy(const char *path, bool seals)
{
	struct trace_survey survey = { .seals = seals };

	for_each_file(path, tidy_file, &survey);
	return survey;
}

static bool note_if_locked(int fd, void *is_locked)
{
	if (flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		*(bool *)is_locked = true;
	return true;
}

static bool is_being_recorded(const char *path)
{
	bool is_locked = false;

	for_each_file(path, note_if_locked, &is_locked);
	return is_locked;
}

const struct output_kind trace_output = {
	.name = "a trace",
	.matches = is_trace,
	.is_in_use = is_being_recorded,
	.private = true,
	.keeps_old = true,
	.directory = true,
};

int trace_directory_give_file(const struct ucred *peer, void *directory)
{
	char path[PATH_MAX];

	if (!launch_has_process(peer->pid))
		return -EPERM;
	return trace_create_file(directory, peer->pid, path);
}

static const struct output_kind run_output = {
	.name = "a file of a trace",
	.matches = is_run,
	.private = true,
};

static int write_file(const char *path, const char *file, const void *data,
		      size_t size)
{
	static struct output output;
	char name[PATH_MAX + 8];

	snprintf(name, sizeof(name), "%s/%s", path, file);
	if (output_open(&output, name, &run_output, NULL))
		return fail("%s", output.message);
	fwrite(data, size, 1, output.stream);
	return output_close(&output) ? fail("%s", output.message) : 0;
}

int trace_directory_write_run(const char *path, struct trace_run *run)
{
	run->checksum =
		trace_checksum(0, run, offsetof(struct trace_run, checksum));
	return write_file(path, "run", run, sizeof(*run));
}

int trace_directory_write_drift(const char *path, struct drift *drift)
{
	return drift->count ?
		       write_file(path, DRIFT_FILE, drift, drift_seal(drift)) :
		       0;
}

static void write_text(FILE *out, const char *key, const char *text)
{
	fprintf(out, ",\n  \"%s\": ", key);
	quote_json(out, text);
}

static int write_metric(FILE *out, const struct perfctr_metric *metric,
			const char *const *events)
{
	const struct perfctr_metric_info *info = perfctr_metric_info(metric);
	char *formula = perfctr_metric_flatten(metric, events), *groups;

	if (!formula)
		return fail_library();
	if (asprintf(&groups, TRACE_METRICS_GROUP ";%s",
		     perfctr_metric_details(metric)->groups) < 0)
		fatal("out of memory");
	fputs("\n {\"FormatVersion\": \"1\"", out);
	write_text(out, "MetricName", info->name);
	write_text(out, "MetricExpr", formula);
	write_text(out, "MetricGroup", groups);
	write_text(out, "ScaleUnit", info->unit);
	fputs("}", out);
	free(groups);
	free(formula);
	return 0;
}

int trace_directory_write_metrics(const char *path,
				  const struct selection *selection)
{
	const struct perfctr_plan_info *info = selection->info;
	char name[PATH_MAX + sizeof(TRACE_METRICS_FILE) + 1];
	static struct output output;
	int error = 0;

	snprintf(name, sizeof(name), "%s/" TRACE_METRICS_FILE, path);
	if (output_open(&output, name, &run_output, NULL))
		return fail("%s", output.message);
	fputs("[{\"FormatVersion\": \"1\"}", output.stream);
	for (unsigned int i = 0; !error && i < info->nr_metrics; i++) {
		/* One that is not supported has no events. */
		if (!perfctr_metric_event(info->metrics[i], 0, NULL))
			continue;
		fputc(',', output.stream);
		error = write_metric(output.stream, info->metrics[i],
				     perfctr_event_list_names(info->events));
	}
	fputs("\n]\n", output.stream);
	if (error) {
		output_discard(&output);
		return error;
	}
	return output_close(&output) ? fail("%s", output.message) : 0;
}
