// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finding an ELF file by its build id. */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <perfctr/symbols.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "calls.h"
#include "kept.h"
#include "lib/util/error.h"
#include "object.h"

/* Every process of one ABI has the same vDSO, so ours will do. */
static int open_vdso(void)
{
	const ElfW(Ehdr) *image = (void *)getauxval(AT_SYSINFO_EHDR);
	ssize_t size;
	int fd;

	if (!image)
		return -ENOENT;
	size = image->e_shoff + image->e_shnum * image->e_shentsize;
	fd = memfd_create("vdso", MFD_CLOEXEC);
	if (fd < 0)
		return -errno;
	if (pwrite(fd, image, size, 0) == size)
		return fd;
	close(fd);
	return -ENOSPC;
}

/* The name comes from a recording, and may be a FIFO by now. */
static int open_file(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	return fd < 0 ? -errno : fd;
}

static int read_build_id(int fd, char build_id[PERFCTR_BUILD_ID_SIZE])
{
	const void *bytes;
	struct stat st;
	ssize_t size;
	Elf *elf;

	if (fstat(fd, &st) || !S_ISREG(st.st_mode))
		return -ENOEXEC;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	if (elf_kind(elf) != ELF_K_ELF) {
		elf_end(elf);
		return -ENOEXEC;
	}
	size = dwelf_elf_gnu_build_id(elf, &bytes);
	for (ssize_t i = 0; i < size && i < PERFCTR_BUILD_ID_SIZE / 2; i++)
		sprintf(build_id + 2 * i, "%02x", ((const uint8_t *)bytes)[i]);
	elf_end(elf);
	return 0;
}

static int open_elf(const char *path, char build_id[PERFCTR_BUILD_ID_SIZE])
{
	int fd = strcmp(path, VDSO_NAME) ? open_file(path) : open_vdso();

	build_id[0] = '\0';
	if (fd < 0)
		return error_explain(-fd, "cannot read %s: %s", path,
				     strerror(-fd));
	if (read_build_id(fd, build_id)) {
		close(fd);
		return error_explain(ENOEXEC, "%s is not an ELF file", path);
	}
	return fd;
}

static int open_build(const char *path, const char *wanted)
{
	char found[PERFCTR_BUILD_ID_SIZE];
	int fd = open_elf(path, found);

	if (fd < 0 || !wanted || !*wanted || !strcasecmp(found, wanted))
		return fd;
	close(fd);
	return error_explain(
		ESTALE,
		"%s has been rebuilt since it was recorded; put build %s back, or record again",
		path, wanted);
}

int perfctr_object_open(const char *path, const char *build_id)
{
	char copy[PATH_MAX];
	int fd = -1;

	if (build_id && !perfctr_kept_name(copy, path, build_id))
		fd = open_build(copy, build_id);
	return fd >= 0 ? fd : open_build(path, build_id);
}

uint64_t perfctr_object_address(Elf *elf, uint64_t offset)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD &&
		    offset - segment.p_offset < segment.p_filesz)
			return segment.p_vaddr + offset - segment.p_offset;
	return UINT64_MAX;
}

int object_build_id(const char *path, char build_id[PERFCTR_BUILD_ID_SIZE])
{
	int fd = open_elf(path, build_id);

	if (fd < 0)
		return fd;
	close(fd);
	return 0;
}

int object_keep(const char *path, const char *build_id)
{
	char copy[PATH_MAX];
	int fd, ret = perfctr_kept_name(copy, path, build_id);

	if (ret)
		return ret;
	fd = open_build(copy, build_id);
	if (fd >= 0) {
		perfctr_kept_renew(copy);
		close(fd);
		return 0;
	}
	fd = open_build(path, build_id);
	if (fd < 0)
		return fd;
	ret = perfctr_kept_add(copy, fd, path);
	close(fd);
	return ret;
}
