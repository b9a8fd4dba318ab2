// SPDX-License-Identifier: LGPL-2.1-or-later
/* What comes before and after the records of a file. */
#include <byteswap.h>
#include <errno.h>
#include <perfctr/set.h>
#include <stdio.h>
#include <sys/param.h>

#include "reader.h"

#define MAX_EVENTS 4096

static int bad_header(const struct perfctr_recording *recording)
{
	return error_explain(
		EBADMSG,
		"%s is damaged: its header makes no sense; record again",
		recording->path);
}

static int too_many_events(const struct perfctr_recording *recording)
{
	return error_explain(
		E2BIG,
		"%s claims more than %d events; if it is not damaged, read it with perf report",
		recording->path, MAX_EVENTS);
}

static int read_header(const struct perfctr_recording *recording, void *data,
		       size_t size, uint64_t offset)
{
	int error = reader_read(recording, data, size, offset);

	if (error != -ENODATA)
		return error;
	return error_explain(
		EBADMSG,
		"%s is truncated: it ends inside its header; copy it again, or record again",
		recording->path);
}

static int check_magic(struct perfctr_recording *recording)
{
	const uint64_t magic = PERF_FILE_MAGIC;
	size_t size = MIN((uint64_t)recording->stat.st_size, sizeof(magic));
	uint64_t found = 0;
	int error;

	if (!size)
		return error_explain(EBADMSG, "%s is empty; record again",
				     recording->path);
	error = read_header(recording, &found, size, 0);
	if (error)
		return error;
	if (found == bswap_64(magic))
		return error_explain(
			ENOTSUP,
			"%s was recorded in the other byte order; read it with perf report",
			recording->path);
	if (memcmp(&found, &magic, size))
		return error_explain(
			EBADMSG,
			"%s is not a perf.data file; name one that perfctr record wrote",
			recording->path);
	return 0;
}

static int name_event(struct perfctr_recording *recording,
		      struct reader_event *event, const char *name)
{
	event->public.name = history_string(&recording->history, name);
	return event->public.name ? 0 : reader_no_memory(recording);
}

/* The array never moves, since ids point into it. */
int reader_add_event(struct perfctr_recording *recording, const void *attr,
		     size_t size)
{
	struct reader_event *event;
	char name[48];

	if (recording->info.nr_events == MAX_EVENTS)
		return too_many_events(recording);
	if (!recording->events)
		recording->events = calloc(MAX_EVENTS, sizeof(*event));
	if (!recording->events)
		return reader_no_memory(recording);
	event = &recording->events[recording->info.nr_events++];
	memcpy(&event->attr, attr, MIN(size, sizeof(event->attr)));
	if (event->attr.sample_type & PERF_SAMPLE_READ)
		return error_explain(
			ENOTSUP,
			"%s has counter values in its samples; read it with perf report",
			recording->path);
	event->public.user_mode = !event->attr.exclude_user;
	event->public.kernel_mode = !event->attr.exclude_kernel ||
				    event->attr.config1 == CONFIG1_CHARGES_USER;
	snprintf(name, sizeof(name), "type %u, config %#llx", event->attr.type,
		 event->attr.config);
	return name_event(recording, event, name);
}

int reader_add_event_id(struct perfctr_recording *recording, uint64_t id)
{
	if (pair_table_get(&recording->event_ids, id, 0))
		return bad_header(recording);
	if (!pair_table_put(&recording->event_ids, id, 0,
			    &recording->events[recording->info.nr_events - 1]))
		return reader_no_memory(recording);
	return 0;
}

static int load_event(struct perfctr_recording *recording, uint64_t offset)
{
	struct perf_section ids = {};
	size_t attr_size = recording->header.attr_size - sizeof(ids);
	struct perf_event_attr attr = {};
	int error = read_header(recording, &attr, MIN(attr_size, sizeof(attr)),
				offset);

	if (!error)
		error = read_header(recording, &ids, sizeof(ids),
				    offset + attr_size);
	if (!error)
		error = reader_add_event(recording, &attr, sizeof(attr));
	for (uint64_t i = 0, id; !error && i < ids.size / sizeof(id); i++)
		error = read_header(recording, &id, sizeof(id), ids.offset + i * sizeof(id)) ?:
				reader_add_event_id(recording, id);
	return error;
}

static int load_events(struct perfctr_recording *recording)
{
	const struct perf_file_header *header = &recording->header;
	uint64_t count;
	int error = 0;

	if (header->attr_size <
	    PERF_ATTR_SIZE_VER0 + sizeof(struct perf_section))
		return bad_header(recording);
	count = header->attrs.size / header->attr_size;
	if (count > MAX_EVENTS)
		return too_many_events(recording);
	for (uint64_t i = 0; !error && i < count; i++)
		error = load_event(recording, header->attrs.offset +
						      i * header->attr_size);
	return error;
}

static int load_event_names(struct perfctr_recording *recording)
{
	struct cursor all = cursor_on(&recording->features[FEATURE_EVENT_DESC]);
	uint32_t count = cursor_get(&all, uint32_t);
	uint32_t attr_size = cursor_get(&all, uint32_t);

	for (uint32_t i = 0; i < MIN(count, recording->info.nr_events); i++) {
		struct cursor text;
		const char *name;
		uint32_t nr_ids;

		cursor_skip(&all, attr_size);
		nr_ids = cursor_get(&all, uint32_t);
		text = cursor_slice(&all, cursor_get(&all, uint32_t));
		cursor_skip(&all, nr_ids * sizeof(uint64_t));
		name = cursor_string(&text);
		if (*name && name_event(recording, &recording->events[i], name))
			return -ENOMEM;
	}
	return 0;
}

/* Decides where the records end, and whether that is where they should. */
static int load_features(struct perfctr_recording *recording)
{
	const struct perf_section *data = &recording->header.data;
	struct perfctr_recording_info *info = &recording->info;
	uint64_t file_size = recording->stat.st_size;
	int error;

	info->data_end = MAX(file_size, data->offset);
	if (!data->size) { /* as perf leaves it until the end */
		info->state = PERFCTR_RECORDING_UNFINISHED;
		return 0;
	}
	if (data->size > info->data_end - data->offset) {
		info->state = PERFCTR_RECORDING_TRUNCATED;
		return 0;
	}
	info->data_end = data->offset + data->size;
	error = features_read(recording->fd, &recording->header,
			      recording->features);
	if (error == -ENODATA)
		info->state = PERFCTR_RECORDING_TRUNCATED;
	else if (error)
		return error_explain(-error, "cannot read %s: %m",
				     recording->path);
	else if (!recording->features[FEATURE_EVENT_DESC].data)
		info->state = PERFCTR_RECORDING_UNFINISHED;
	return 0;
}

static int load_file_header(struct perfctr_recording *recording)
{
	struct perf_file_header *header = &recording->header;
	int error;

	if (header->size != sizeof(*header))
		return bad_header(recording);
	error = read_header(recording, header, sizeof(*header), 0);
	if (error)
		return error;
	/* A recorder may have added to the file before it wrote this header. */
	if (fstat(recording->fd, &recording->stat))
		return error_explain(errno, "cannot read %s: %m",
				     recording->path);
	error = load_events(recording) ?: load_features(recording);
	if (error || (recording->directory < 0 &&
		      !(header->features[0] >> FEATURE_COMPRESSED & 1)))
		return error;
	return reader_unpack(recording);
}

static bool is_from_arm64(const struct perfctr_recording *recording)
{
	struct cursor arch = cursor_on(&recording->features[FEATURE_ARCH]);

	cursor_skip(&arch, sizeof(uint32_t));
	if (arch.overrun)
		return PERFCTR_RING_NR_REGS > 32;
	return !strcmp(cursor_string(&arch), "aarch64");
}

int reader_load_header(struct perfctr_recording *recording)
{
	struct perf_file_header *header = &recording->header;
	int error = check_magic(recording) ?:
					     read_header(recording, header,
							 PERF_PIPE_HEADER_SIZE, 0);

	if (error)
		return error;
	if (header->size == PERF_PIPE_HEADER_SIZE) {
		header->data.offset = header->size;
		recording->info.data_end = recording->stat.st_size;
		error = reader_unpack(recording);
	} else {
		error = load_file_header(recording);
	}
	if (error)
		return error;
	if (!recording->info.nr_events)
		return bad_header(recording);
	recording->is_arm64 = is_from_arm64(recording);
	reader_load_accounts(recording);
	return load_event_names(recording);
}

/* Fills @by_path with the build ids in hex. The first for a path counts. */
static int list_build_ids(struct perfctr_recording *recording,
			  struct pair_table *by_path)
{
	struct cursor all = cursor_on(&recording->features[FEATURE_BUILD_ID]);
	char hex[PERFCTR_BUILD_ID_SIZE];

	while (all.next != all.end && !all.overrun) {
		struct perf_event_header header =
			cursor_get(&all, struct perf_event_header);
		struct cursor entry =
			cursor_slice(&all, header.size - sizeof(header));
		struct record_build_id id =
			cursor_get(&entry, struct record_build_id);
		uintptr_t path = (uintptr_t)history_string(
			&recording->history, cursor_string(&entry));

		if (!path)
			return -ENOMEM;
		build_id_to_hex(hex, id.bytes,
				header.misc & BUILD_ID_HAS_SIZE ?
					id.size :
					PERF_BUILD_ID_BYTES);
		if (!pair_table_get(by_path, path, 0) &&
		    !pair_table_put(by_path, path, 0,
				    (void *)history_string(&recording->history,
							   hex)))
			return -ENOMEM;
	}
	return 0;
}

int reader_apply_build_ids(struct perfctr_recording *recording)
{
	const struct pair_table *modules = &recording->history.modules;
	struct pair_table by_path = {};
	int ret = list_build_ids(recording, &by_path);

	for (size_t i = 0; i < modules->room; i++) {
		struct perfctr_module *module = modules->slots[i].value;
		const char *listed =
			module && !*module->build_id ?
				pair_table_get(&by_path,
					       (uintptr_t)module->path, 0) :
				NULL;

		/* If mappings name that build, this one was another. */
		if (listed && !pair_table_get(modules, (uintptr_t)module->path,
					      (uintptr_t)listed))
			strcpy(module->build_id, listed);
	}
	pair_table_free(&by_path, NULL);
	return ret;
}
