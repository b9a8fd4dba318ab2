// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Which code an address stands for. That is read from what is loaded there now,
 * since the file on disk may be another, and so may the next library to come.
 */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <perfctr/symbols.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "tracer.h"

#define NR_BUCKETS 16384

/* They are found without a lock, and never freed. */
struct known_address {
	const void *address;
	struct perfctr_site *site;
	uint64_t generation; /* in which @site was right; it is stored last */
	struct known_address *next;
};

struct code_place {
	uintptr_t address;
	uint64_t offset;
	char build_id[MAX(PERFCTR_BUILD_ID_SIZE, TRACE_STAMP_SIZE)];
	char path[PATH_MAX];
};

static struct known_address *buckets[NR_BUCKETS];

static int count_unloads(struct dl_phdr_info *object, size_t size, void *count)
{
	(void)size;
	*(uint64_t *)count = object->dlpi_subs;
	return 1;
}

uint64_t code_generation(void)
{
	uint64_t count = 0;

	dl_iterate_phdr(count_unloads, &count);
	return count;
}

static void find_build_id(const struct dl_phdr_info *object,
			  const ElfW(Phdr) * segment, char *build_id)
{
	const char *next = (char *)object->dlpi_addr + segment->p_vaddr;
	const char *end = next + segment->p_memsz;
	size_t alignment = segment->p_align == 8 ? 8 : 4;

	while (next + sizeof(ElfW(Nhdr)) <= end) {
		const ElfW(Nhdr) *note = (const void *)next;
		const char *bytes =
			next +
			roundup(sizeof(*note) + note->n_namesz, alignment);
		size_t size = MIN(note->n_descsz, PERFCTR_BUILD_ID_SIZE / 2);

		next = bytes + roundup(note->n_descsz, alignment);
		if (bytes + note->n_descsz > end ||
		    note->n_type != NT_GNU_BUILD_ID ||
		    note->n_namesz != sizeof(ELF_NOTE_GNU) ||
		    strcmp((const char *)(note + 1), ELF_NOTE_GNU))
			continue;
		for (size_t i = 0; i < size; i++)
			sprintf(build_id + 2 * i, "%02x", (uint8_t)bytes[i]);
	}
}

/*
 * The kernel's name for the mapping holds whatever the working directory is now,
 * and leads nowhere if another file has taken its place.
 */
static void find_path(const struct dl_phdr_info *object,
		      const ElfW(Phdr) * segment, char path[PATH_MAX])
{
	uintptr_t start = object->dlpi_addr + segment->p_vaddr;
	uintptr_t page_size = getpagesize();
	const char *name = *object->dlpi_name ? object->dlpi_name :
						"/proc/thread-self/exe";
	char link[96];
	ssize_t length;

	snprintf(link, sizeof(link), "/proc/self/map_files/%lx-%lx",
		 start - start % page_size,
		 roundup(start + segment->p_filesz, page_size));
	length = readlink(link, path, PATH_MAX - 1);
	if (length > 0)
		path[length] = '\0';
	else if (!realpath(name, path))
		snprintf(path, PATH_MAX, "%s",
			 *object->dlpi_name ? name : store->header.name);
}

static int find_in_object(struct dl_phdr_info *object, size_t size, void *data)
{
	const ElfW(Phdr) * segment,
		*end = object->dlpi_phdr + object->dlpi_phnum;
	struct code_place *place = data;
	uintptr_t within = 0;

	(void)size;
	for (segment = object->dlpi_phdr; segment < end; segment++) {
		within = place->address - object->dlpi_addr - segment->p_vaddr;
		if (segment->p_type == PT_LOAD && within < segment->p_memsz)
			break;
	}
	if (segment == end)
		return 0;
	place->offset = segment->p_offset + within;
	find_path(object, segment, place->path);
	for (segment = object->dlpi_phdr; segment < end; segment++)
		if (segment->p_type == PT_NOTE)
			find_build_id(object, segment, place->build_id);
	if (!*place->build_id)
		trace_stamp(place->path, place->build_id);
	return 1;
}

/* Not under our lock: the loader holds its own around constructors. */
static struct perfctr_site *identify(const char *domain, const void *address)
{
	struct code_place place = { .address = (uintptr_t)address,
				    .offset = (uintptr_t)address };
	const char *function = "";
	Dl_info symbol;

	dl_iterate_phdr(find_in_object, &place);
	if (dladdr(address, &symbol) && symbol.dli_sname &&
	    strlen(symbol.dli_sname) < TRACE_MAX_TEXT)
		function = symbol.dli_sname;
	return site_of_code(place.offset,
			    (const char *[]){ domain, place.build_id,
					      place.path, function });
}

struct perfctr_site *code_find(const char *domain, const void *address,
			       uint64_t generation)
{
	struct known_address **bucket =
		&buckets[((uintptr_t)address * 0x9e3779b97f4a7c15 >> 32) %
			 NR_BUCKETS];
	struct known_address *known = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
	struct perfctr_site *site;

	for (; known; known = known->next) {
		uint64_t checked =
			__atomic_load_n(&known->generation, __ATOMIC_ACQUIRE);

		site = __atomic_load_n(&known->site, __ATOMIC_RELAXED);
		if (known->address != address ||
		    strncmp(site->domain, domain, TRACE_MAX_TEXT - 1))
			continue;
		if (checked >= generation)
			return site;
		break;
	}
	site = identify(domain, address);
	if (site && known) {
		__atomic_store_n(&known->site, site, __ATOMIC_RELAXED);
		__atomic_store_n(&known->generation, generation,
				 __ATOMIC_RELEASE);
	} else if (site && (known = malloc(sizeof(*known)))) {
		*known = (struct known_address){ address, site, generation,
						 NULL };
		while (!__atomic_compare_exchange_n(bucket, &known->next, known,
						    true, __ATOMIC_RELEASE,
						    __ATOMIC_RELAXED))
			;
	}
	return site;
}
