// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <fcntl.h>
#include <perfctr/set.h>
#include <sys/param.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "../symbols/object.h"
#include "reader.h"

int reader_no_memory(const struct perfctr_recording *recording)
{
	return error_explain(ENOMEM, "no memory to read %s", recording->path);
}

int reader_read(const struct perfctr_recording *recording, void *data,
		size_t size, uint64_t offset)
{
	int error = file_read(recording->fd, data, size, offset);

	return error ? error_explain(-error, "cannot read %s: %m",
				     recording->path) :
		       0;
}

static void rewind_records(struct perfctr_recording *recording)
{
	recording->offset = recording->header.data.offset;
	recording->used = recording->filled = 0;
}

/* Buffers the next record, unless the records end before it does. */
static int refill(struct perfctr_recording *recording)
{
	uint64_t left = recording->info.data_end - recording->offset;

	if (recording->filled - recording->used >= MIN(left, UINT16_MAX))
		return 0;
	recording->used = 0;
	recording->filled = MIN(left, sizeof(recording->buffer));
	return reader_read(recording, recording->buffer, recording->filled,
			   recording->offset);
}

/* Returns 1, 0 if no whole record is left, or a negative errno. */
static int next_record(struct perfctr_recording *recording,
		       struct perf_event_header *header, struct cursor *body)
{
	struct cursor rest = {};
	int error = refill(recording);

	if (error)
		return error;
	rest.next = recording->buffer + recording->used;
	rest.end = recording->buffer + recording->filled;
	*header = cursor_get(&rest, struct perf_event_header);
	*body = cursor_slice(&rest, header->size - sizeof(*header));
	if (rest.overrun)
		return 0;
	recording->used += header->size;
	recording->offset += header->size;
	return 1;
}

static int load_history(struct perfctr_recording *recording)
{
	struct perfctr_recording_info *info = &recording->info;
	struct perf_event_header header;
	struct cursor body;
	uint64_t good_end;
	int ret;

	rewind_records(recording);
	do {
		good_end = recording->offset;
		ret = next_record(recording, &header, &body);
		if (ret <= 0)
			break;
		ret = reader_note_record(recording, &header, body);
	} while (!ret);
	if (ret && ret != -EBADMSG)
		return ret;
	/* A file that ends early may well end inside a record. */
	if (ret || info->data_end - good_end > UINT16_MAX ||
	    (good_end != info->data_end &&
	     info->state == PERFCTR_RECORDING_COMPLETE))
		info->state = PERFCTR_RECORDING_DAMAGED;
	info->data_end = good_end;
	if (history_seal(&recording->history) ||
	    reader_apply_build_ids(recording))
		return reader_no_memory(recording);
	rewind_records(recording);
	return 0;
}

static int load(struct perfctr_recording *recording, const char *path)
{
	int error;

	recording->path = path;
	if (recording->fd < 0 || fstat(recording->fd, &recording->stat))
		return error_explain(errno, "cannot read %s: %m", path);
	if (S_ISDIR(recording->stat.st_mode)) {
		recording->directory = recording->fd;
		recording->fd = openat(recording->directory, "data",
				       O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		if (recording->fd >= 0)
			fstat(recording->fd, &recording->stat);
	}
	if (!S_ISREG(recording->stat.st_mode))
		return error_explain(
			EINVAL,
			"%s is not a regular file; name one that perfctr record wrote",
			path);
	path = history_string(&recording->history, path);
	if (!path || history_init(&recording->history))
		return reader_no_memory(recording);
	recording->path = path;
	error = reader_load_header(recording);
	if (error)
		return error;
	return load_history(recording);
}

struct perfctr_recording *reader_open(int fd, const char *path,
				      const struct jit_maps *held_maps)
{
	int error = errno;
	struct perfctr_recording *recording = calloc(1, sizeof(*recording));

	if (!recording) {
		if (fd >= 0)
			close(fd);
		perfctr_error_set(ENOMEM, "no memory to read %s", path);
		return NULL;
	}
	recording->fd = fd;
	recording->directory = -1;
	recording->held_maps = held_maps;
	errno = error;
	if (!load(recording, path))
		return recording;
	error = errno;
	perfctr_recording_close(recording);
	errno = error;
	return NULL;
}

struct perfctr_recording *perfctr_recording_open(const char *path)
{
	return reader_open(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), path,
			   NULL);
}

void perfctr_recording_close(struct perfctr_recording *recording)
{
	if (!recording)
		return;
	if (recording->fd >= 0)
		close(recording->fd);
	if (recording->directory >= 0)
		close(recording->directory);
	features_free(recording->features);
	pair_table_free(&recording->event_ids, NULL);
	pair_table_free(&recording->jit_maps, NULL);
	history_free(&recording->history);
	free(recording->events);
	free(recording);
}

const struct perfctr_recording_info *
perfctr_recording_info(const struct perfctr_recording *recording)
{
	return &recording->info;
}

const struct perfctr_recording_event *
perfctr_recording_event(const struct perfctr_recording *recording,
			unsigned int event)
{
	return event < recording->info.nr_events ?
		       &recording->events[event].public :
		       NULL;
}

int perfctr_recording_next(struct perfctr_recording *recording,
			   const struct perfctr_sample **sample)
{
	struct perf_event_header header;
	struct cursor body;
	int ret;

	do
		ret = next_record(recording, &header, &body);
	while (ret > 0 && header.type != PERF_RECORD_SAMPLE);
	if (ret <= 0)
		return ret ? -1 : 0;
	ret = reader_load_sample(recording, &header, body);
	if (ret == -EBADMSG)
		return perfctr_error_set(EBADMSG,
					 "%s changed while it was being read",
					 recording->path);
	*sample = &recording->sample;
	return ret ? -1 : 1;
}

/* Its addresses differ from boot to boot. */
static bool is_running_kernel(const struct perfctr_recording *recording)
{
	struct cursor release =
		cursor_on(&recording->features[FEATURE_OSRELEASE]);
	struct utsname system;
	uint64_t address;

	if (!recording->kernel_symbol)
		return false;
	uname(&system);
	cursor_skip(&release, sizeof(uint32_t));
	if (!release.overrun && strcmp(cursor_string(&release), system.release))
		return false;
	address = kernel_symbol_address(recording->kernel_symbol);
	/* If the addresses are hidden, loading the symbols says so. */
	return !address || address == recording->kernel_address;
}

/* All there is to go by without a build id. */
static bool seems_replaced(const struct perfctr_recording *recording,
			   const struct history_module *module)
{
	const struct timespec *recorded = &recording->stat.st_mtim;
	struct stat st;

	if (stat(module->public.path, &st))
		return false;
	return (module->inode && module->inode != st.st_ino) ||
	       st.st_mtim.tv_sec > recorded->tv_sec ||
	       (st.st_mtim.tv_sec == recorded->tv_sec &&
		st.st_mtim.tv_nsec > recorded->tv_nsec);
}

int reader_check_module(const struct perfctr_recording *recording,
			const struct history_module *module)
{
	const char *path = module->public.path;

	if (module->kind == MODULE_KERNEL) {
		if (is_running_kernel(recording))
			return 0;
		return error_explain(
			ESTALE,
			"the kernel in %s is not the running one; report on the machine that recorded it, before a reboot",
			recording->path);
	}
	if (*module->public.build_id)
		return 0;
	if (module->kind == MODULE_JIT || path[0] != '/' || path[1] == '/' ||
	    !strncmp(path, "/memfd:", 7))
		return error_explain(ENODATA, "%s is not a file", path);
	if (seems_replaced(recording, module))
		return error_explain(
			ESTALE,
			"%s has changed since it was recorded; link it with -Wl,--build-id, and record again",
			path);
	return 0;
}

struct perfctr_symbols *
perfctr_recording_symbols(const struct perfctr_recording *recording,
			  const struct perfctr_module *module)
{
	const struct history_module *whole = (const void *)module;
	struct perfctr_symbols *symbols = NULL;

	if (whole->kind != MODULE_FILE) {
		error_to_public(reader_open_listed(recording, whole, &symbols));
		return symbols;
	}
	if (reader_check_module(recording, whole))
		return NULL;
	return perfctr_symbols_open(module->path, module->build_id);
}
