// SPDX-License-Identifier: LGPL-2.1-or-later
/* Lists a file's build ids in its header, and copies those builds to ~/.debug. */
#include <errno.h>
#include <fcntl.h>
#include <perfctr/set.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/param.h>
#include <unistd.h>

#include "../symbols/calls.h"
#include "bind.h"
#include "reader.h"

#define NAME_ALIGN 64

struct build_list {
	FILE *out;
	const struct builds *held;
	int error; /* the first, with its message */
	char message[512];
};

static void note_failure(struct build_list *builds)
{
	if (builds->error)
		return;
	builds->error = errno;
	snprintf(builds->message, sizeof(builds->message), "%s",
		 perfctr_error_message());
}

static void list_module(FILE *list, const struct perfctr_module *module)
{
	static const char zeroes[NAME_ALIGN];
	struct record_build_id id = { .pid = -1 };
	size_t length = strlen(module->path);
	size_t padded = roundup(length + 1, NAME_ALIGN);
	struct perf_event_header header = {
		.misc = PERF_RECORD_MISC_USER | BUILD_ID_HAS_SIZE,
		.size = sizeof(header) + sizeof(id) + padded,
	};

	id.size = build_id_from_hex(id.bytes, module->build_id);
	fwrite(&header, sizeof(header), 1, list);
	fwrite(&id, sizeof(id), 1, list);
	fputs(module->path, list);
	fwrite(zeroes, 1, padded - length, list);
}

static int keep(const char *path, const char *build_id,
		const struct builds *held)
{
	int fd, error = perfctr_symbols_keep(path, build_id);

	if (!error || !held || (fd = builds_open_held(held, build_id)) < 0)
		return error;
	error = symbols_plugin()->keep(path, build_id, fd);
	close(fd);
	return error_to_public(error);
}

static void bind_module(struct perfctr_recording *recording,
			struct history_module *module,
			struct build_list *builds)
{
	const char *path = module->public.path;
	char *build_id = module->public.build_id;
	int error;

	if (!module->has_samples || module->kind != MODULE_FILE)
		return;
	error = reader_check_module(recording, module);
	if (error) {
		if (error != -ENODATA)
			note_failure(builds);
		return;
	}
	if ((!*build_id && perfctr_symbols_build_id(path, build_id)) ||
	    keep(path, build_id, builds->held))
		note_failure(builds);
	if (*build_id && strlen(path) < PATH_MAX)
		list_module(builds->out, &module->public);
}

static int bind_recording(struct perfctr_recording *recording, int fd,
			  const struct builds *held)
{
	struct perf_feature *list = &recording->features[FEATURE_BUILD_ID];
	struct pair_table *modules = &recording->history.modules;
	const struct perfctr_sample *sample;
	struct build_list builds = { .held = held };
	int ret;

	if (recording->is_unpacked)
		return error_explain(
			ENOTSUP,
			"cannot keep the programs of %s: it is compressed, or a stream; use perf buildid-cache",
			recording->path);
	if (recording->info.state > PERFCTR_RECORDING_UNFINISHED ||
	    !recording->header.data.size)
		return error_explain(
			EBADMSG,
			"cannot keep the programs of %s: it is truncated or damaged; record again",
			recording->path);
	/* This finds the modules that have samples. */
	while ((ret = perfctr_recording_next(recording, &sample)))
		if (ret < 0)
			return -errno;

	free(list->data);
	list->data = NULL;
	builds.out = open_memstream(&list->data, &list->size);
	if (!builds.out)
		return reader_no_memory(recording);
	for (size_t i = 0; i < modules->room; i++)
		if (modules->slots[i].value)
			bind_module(recording, modules->slots[i].value,
				    &builds);
	if (fclose(builds.out))
		return reader_no_memory(recording);
	if (reader_keep_listed(recording))
		return -ENOMEM;
	ret = features_write(fd, &recording->header, recording->features);
	if (ret)
		return error_explain(-ret, "cannot keep the programs of %s: %m",
				     recording->path);
	if (builds.error)
		return error_explain(builds.error, "%s", builds.message);
	return 0;
}

int recording_bind_fd(int fd, const char *name, const struct spaces *held)
{
	struct perfctr_recording *recording =
		reader_open(fcntl(fd, F_DUPFD_CLOEXEC, 0), name,
			    held ? &held->jit_maps : NULL);
	int ret = recording ? bind_recording(recording, fd,
					     held ? &held->builds : NULL) :
			      -errno;

	perfctr_recording_close(recording);
	return ret;
}

int perfctr_recording_bind(const char *path)
{
	int fd = open(path, O_RDWR | O_CLOEXEC);
	int ret;

	if (fd < 0)
		return perfctr_error_set(
			errno, "cannot keep the programs of %s: %m", path);
	if (flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
		close(fd);
		return perfctr_error_set(
			EBUSY,
			"cannot keep the programs of %s: it is being recorded; stop sampling first",
			path);
	}
	ret = recording_bind_fd(fd, path, NULL);
	close(fd);
	return ret ? -1 : 0;
}
