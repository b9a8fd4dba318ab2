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
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kept.h"
#include "lib/util/error.h"
#include "object.h"

#define DEBUG_ROOT "/usr/lib/debug"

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

/* The name comes from a recording, and may be a FIFO or a device by now. */
static int open_file(const char *path)
{
	struct stat status;
	int fd;

	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return -ENOEXEC;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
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
	if (fd == -ENOEXEC)
		return error_explain(ENOEXEC, "%s is not an ELF file", path);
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

static const char *role_of(const char *path)
{
	return strcmp(path, VDSO_NAME) ? "elf" : "vdso";
}

static int open_kept(const char *path, const char *build_id, const char *role)
{
	char copy[PATH_MAX];

	if (!build_id || perfctr_kept_name(copy, path, build_id, role))
		return -1;
	return open_build(copy, build_id);
}

int perfctr_object_open(const char *path, const char *build_id)
{
	int fd = open_kept(path, build_id, role_of(path));

	return fd >= 0 ? fd : open_build(path, build_id);
}

int object_open_kept_debug(const char *path, const char *build_id)
{
	return MAX(open_kept(path, build_id, "debug"), -1);
}

Elf_Scn *object_next_section(Elf *elf, Elf_Scn *section, GElf_Shdr *header,
			     const char **name)
{
	size_t strings;

	section = elf_nextscn(elf, section);
	if (!section || !gelf_getshdr(section, header) ||
	    elf_getshdrstrndx(elf, &strings))
		return NULL;
	*name = elf_strptr(elf, strings, header->sh_name) ?: "";
	return section;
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

/* Where a debugger looks, but never on the network: this is part of recording. */
static int open_debug_file(int fd, const char *path, const char *build_id)
{
	static const char *const forms[] = { "%.*s/%s", "%.*s/.debug/%s",
					     DEBUG_ROOT "%.*s/%s" };
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	const char *slash = strrchr(path, '/'), *link;
	char name[PATH_MAX];
	GElf_Word unused;
	int found;

	snprintf(name, sizeof(name), DEBUG_ROOT "/.build-id/%.2s/%s.debug",
		 build_id, build_id + 2);
	found = open_build(name, build_id);
	link = slash ? dwelf_elf_gnu_debuglink(elf, &unused) : NULL;
	for (int i = 0; found < 0 && link && i < 3; i++) {
		snprintf(name, sizeof(name), forms[i], (int)(slash - path),
			 path, link);
		if (strcmp(name, path))
			found = open_build(name, build_id);
	}
	elf_end(elf);
	return found;
}

/* Returns a descriptor for the copy, which is renewed, or a negative errno. */
static int renew(const char *path, const char *build_id, const char *role,
		 char copy[PATH_MAX])
{
	int fd = perfctr_kept_name(copy, path, build_id, role);

	if (!fd)
		fd = open_build(copy, build_id);
	if (fd >= 0)
		perfctr_kept_renew(copy, path);
	return fd;
}

static int keep_debug_file(int program, const char *path, const char *build_id)
{
	char copy[PATH_MAX];
	int error = 0, fd = renew(path, build_id, "debug", copy);

	if (fd < 0 && (fd = open_debug_file(program, path, build_id)) >= 0)
		error = perfctr_kept_add(copy, fd, path);
	if (fd >= 0)
		close(fd);
	return error;
}

int object_keep(const char *path, const char *build_id, int held)
{
	char copy[PATH_MAX], source[48];
	int fd, error = perfctr_kept_name(copy, path, build_id, role_of(path));

	if (error)
		return error;
	fd = renew(path, build_id, role_of(path), copy);
	if (fd < 0) {
		sprintf(source, "/proc/thread-self/fd/%d", held);
		fd = open_build(held < 0 ? path : source, build_id);
		if (fd < 0)
			return fd;
		error = perfctr_kept_add(copy, fd, path);
	}
	if (!error)
		error = keep_debug_file(fd, path, build_id);
	close(fd);
	return error;
}
