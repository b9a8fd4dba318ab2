// SPDX-License-Identifier: LGPL-2.1-or-later
/* What the reader, the writer and perfctr_recording_bind() have in common. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perf_file.h"

int file_read(int fd, void *data, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t got =
			pread(fd, data + done, size - done, offset + done);

		if (!got || (got < 0 && errno == EINVAL))
			return -ENODATA;
		if (got < 0)
			return -errno;
		done += got;
	}
	return 0;
}

int file_write(int fd, const void *data, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t put =
			pwrite(fd, data + done, size - done, offset + done);

		if (put < 0)
			return -errno;
		done += put;
	}
	return 0;
}

bool file_starts_with(const char *path, const char *start)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char found[strlen(start)];
	bool same;

	if (fd < 0)
		return false;
	same = !file_read(fd, found, sizeof(found), 0) &&
	       !memcmp(found, start, sizeof(found));
	close(fd);
	return same;
}

int features_read(int fd, const struct perf_file_header *header,
		  struct perf_feature features[NR_FEATURES])
{
	uint64_t entry = header->data.offset + header->data.size;
	struct perf_section section;
	uint64_t room; /* sections do not overlap, so all fit in the file */
	struct stat st;

	if (fstat(fd, &st))
		return -errno;
	room = st.st_size;
	for (int i = 0; i < NR_FEATURES; i++) {
		char *data;
		int error;

		if (!(header->features[i / 64] >> i % 64 & 1))
			continue;
		error = file_read(fd, &section, sizeof(section), entry);
		if (error)
			return error;
		entry += sizeof(section);
		if (section.size > room)
			return -ENODATA;
		room -= section.size;
		data = malloc(section.size + 1);
		if (!data)
			return -ENOMEM;
		error = file_read(fd, data, section.size, section.offset);
		if (error) {
			free(data);
			return error;
		}
		features[i] = (struct perf_feature){ data, section.size };
	}
	return 0;
}

/* The header names no feature until all are written, so the file always opens. */
int features_write(int fd, struct perf_file_header *header,
		   const struct perf_feature features[NR_FEATURES])
{
	uint64_t entry = header->data.offset + header->data.size;
	struct perf_section section = { entry, 0 };
	int error;

	memset(header->features, 0, sizeof(header->features));
	error = file_write(fd, header, sizeof(*header), 0);
	if (error)
		return error;
	for (int i = 0; i < NR_FEATURES; i++)
		if (features[i].data)
			section.offset += sizeof(section);
	for (int i = 0; i < NR_FEATURES; i++) {
		if (!features[i].data)
			continue;
		section.size = features[i].size;
		error = file_write(fd, &section, sizeof(section), entry);
		if (error)
			return error;
		error = file_write(fd, features[i].data, section.size,
				   section.offset);
		if (error)
			return error;
		header->features[i / 64] |= 1ULL << i % 64;
		entry += sizeof(section);
		section.offset += section.size;
	}
	return file_write(fd, header, sizeof(*header), 0);
}

void features_free(struct perf_feature features[NR_FEATURES])
{
	for (int i = 0; i < NR_FEATURES; i++)
		free(features[i].data);
}

uint8_t build_id_from_hex(uint8_t bytes[PERF_BUILD_ID_BYTES], const char *hex)
{
	uint8_t size = strlen(hex) / 2;

	memset(bytes, 0, PERF_BUILD_ID_BYTES);
	for (int i = 0; i < size; i++)
		sscanf(hex + 2 * i, "%2" SCNx8, &bytes[i]);
	return size;
}

void build_id_to_hex(char hex[PERFCTR_BUILD_ID_SIZE], const uint8_t *bytes,
		     size_t size)
{
	hex[0] = '\0';
	for (size_t i = 0; i < size && i < PERF_BUILD_ID_BYTES; i++)
		sprintf(hex + 2 * i, "%02x", bytes[i]);
}

uint64_t kernel_symbol_address(const char *symbol)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	uint64_t address, found = 0;
	char name[16];

	if (!file)
		return 0;
	while (fscanf(file, "%" SCNx64 " %*c %15s%*[^\n]", &address, name) == 2)
		if (!strcmp(name, symbol)) {
			found = address;
			break;
		}
	fclose(file);
	return found;
}
