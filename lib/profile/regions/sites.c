// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Names and code addresses, each kept once and given a number. They are found
 * without a lock, and never freed.
 */
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <perfctr/symbols.h>
#include <search.h>
#include <stdlib.h>

#include "recorder.h"

#define NR_BUCKETS 65536

struct site {
	struct perfctr_site public;
	const void *address;
	bool wanted;
	struct track *track;
	struct site *next_in_bucket;
	struct site *next_defined;
	struct trace_site_record record;
};

static struct site *buckets[NR_BUCKETS];
static struct site *first_defined, **last_defined = &first_defined;
static uint32_t nr_sites;
static void *domains;

size_t recorder_text_length(const char *text, size_t most)
{
	size_t length =
		strnlen(text, most < TRACE_MAX_TEXT ? most : TRACE_MAX_TEXT);

	if (length < TRACE_MAX_TEXT)
		return length;
	recorder_warn_once("cutting names and values at %d bytes: %.40s...",
			   TRACE_MAX_TEXT - 1, text);
	return TRACE_MAX_TEXT - 1;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
	for (size_t i = 0; text[i] && i < TRACE_MAX_TEXT - 1; i++)
		hash = (hash ^ (unsigned char)text[i]) * 0x100000001b3;
	return hash;
}

static struct site **bucket_of(const struct perfctr_site *key,
			       const void *address)
{
	uint64_t hash = hash_text((uintptr_t)address + key->line, key->name);

	hash = hash_text(hash, key->domain) * 0x9e3779b97f4a7c15;
	return &buckets[(hash >> 32) % NR_BUCKETS];
}

static bool same_text(const char *a, const char *b)
{
	return !strncmp(a, b, TRACE_MAX_TEXT - 1);
}

static struct site *search(struct site **bucket, const struct perfctr_site *key,
			   const void *address)
{
	struct site *site = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);

	while (site &&
	       !(site->address == address && site->public.line == key->line &&
		 same_text(site->public.name, key->name) &&
		 same_text(site->public.domain, key->domain) &&
		 same_text(site->public.file, key->file)))
		site = site->next_in_bucket;
	return site;
}

static struct site *new_site(enum trace_type type, uint64_t place,
			     const char *const strings[3],
			     const char *copies[3])
{
	size_t lengths[3], size = 0;
	struct site *site;
	char *next;

	for (int i = 0; i < 3; i++) {
		lengths[i] = recorder_text_length(strings[i], SIZE_MAX);
		size += lengths[i] + 1;
	}
	site = calloc(1, sizeof(*site) + words_for(size) * sizeof(uint64_t));
	if (!site)
		return NULL;
	site->record.head.type = type;
	site->record.head.words = words_for(sizeof(site->record) + size);
	site->record.place = place;
	next = site->record.strings;
	for (int i = 0; i < 3; i++) {
		copies[i] = memcpy(next, strings[i], lengths[i]);
		next += lengths[i] + 1;
	}
	return site;
}

static struct site *new_named_site(const struct perfctr_site *key)
{
	const char *strings[] = { key->domain, key->name, key->file };
	const char *copies[3];
	struct site *site = new_site(TRACE_SITE, key->line, strings, copies);

	if (site)
		site->public = (struct perfctr_site){ .domain = copies[0],
						      .name = copies[1],
						      .file = copies[2],
						      .line = key->line };
	return site;
}

struct code_place {
	uintptr_t address;
	uint64_t offset;
	const char *path;
};

static int find_in_object(struct dl_phdr_info *object, size_t size, void *data)
{
	struct code_place *place = data;

	(void)size;
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		uintptr_t within =
			place->address - object->dlpi_addr - segment->p_vaddr;

		if (segment->p_type == PT_LOAD && within < segment->p_memsz) {
			place->offset = segment->p_offset + within;
			place->path = *object->dlpi_name ? object->dlpi_name :
							   "/proc/self/exe";
			return 1;
		}
	}
	return 0;
}

static struct site *new_code_site(const char *domain, const void *address)
{
	struct code_place place = { .address = (uintptr_t)address,
				    .offset = (uintptr_t)address };
	char build_id[PERFCTR_BUILD_ID_SIZE] = "", *path = NULL;
	const char *copies[3];
	struct site *site;

	if (dl_iterate_phdr(find_in_object, &place)) {
		path = realpath(place.path, NULL);
		perfctr_symbols_build_id(place.path, build_id);
	}
	site = new_site(TRACE_CODE_SITE, place.offset,
			(const char *[]){ domain, build_id, path ?: "" },
			copies);
	free(path);
	if (site) {
		site->public = (struct perfctr_site){ .domain = copies[0],
						      .name = "",
						      .file = "" };
		site->address = address;
	}
	return site;
}

static int compare_domains(const void *a, const void *b)
{
	return strcmp(a, b);
}

static void publish(struct site **bucket, struct site *site)
{
	const char **domain =
		tsearch(site->public.domain, &domains, compare_domains);

	/* Equal domains are one pointer, which adapters can compare. */
	if (domain)
		site->public.domain = *domain;
	site->public.number = site->record.head.site = ++nr_sites;
	site->public.known = &site->public;
	site->wanted = settings_want_domain(site->public.domain);
	*last_defined = site;
	last_defined = &site->next_defined;
	if (recorder.started)
		recorder_define(&site->record.head);
	site->next_in_bucket = *bucket;
	__atomic_store_n(bucket, site, __ATOMIC_RELEASE);
}

struct perfctr_site *site_find(const struct perfctr_site *like,
			       const void *address)
{
	const struct perfctr_site key = { .domain = like->domain ?: "",
					  .name = like->name ?: "",
					  .file = like->file ?: "",
					  .line = like->line };
	struct site **bucket = bucket_of(&key, address);
	struct site *site = search(bucket, &key, address), *fresh;

	if (site)
		return &site->public;
	/* Not under our lock: the loader holds its own around constructors. */
	fresh = address ? new_code_site(key.domain, address) :
			  new_named_site(&key);
	if (!fresh) {
		recorder_stop(ENOMEM);
		return NULL;
	}
	pthread_mutex_lock(&recorder.lock);
	site = search(bucket, &key, address);
	if (site) {
		free(fresh);
	} else {
		site = fresh;
		publish(bucket, site);
	}
	pthread_mutex_unlock(&recorder.lock);
	return &site->public;
}

bool site_is_wanted(const struct perfctr_site *known)
{
	return ((const struct site *)known)->wanted;
}

void sites_define_all(void)
{
	for (struct site *site = first_defined; site; site = site->next_defined)
		recorder_define(&site->record.head);
}

struct track *perfctr_recorder_track(const char *group, const char *name)
{
	const struct perfctr_site key = { .domain = group, .name = name };
	struct recorder_thread *thread = call_begin();
	struct track *track = NULL;
	struct site *site;

	if (!thread)
		return NULL;
	site = (struct site *)site_find(&key, NULL);
	if (site) {
		pthread_mutex_lock(&recorder.lock);
		if (!site->track) {
			site->track = calloc(1, sizeof(*site->track));
			if (site->track)
				site->track->site = &site->public;
		}
		track = site->track;
		pthread_mutex_unlock(&recorder.lock);
	}
	call_end(thread);
	return track;
}
