// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Names and places in code, each kept once and given a number. They are found
 * without a lock, and never freed.
 */
#include <errno.h>
#include <search.h>
#include <stdlib.h>

#include "tracer.h"

#define NR_BUCKETS 65536

struct site {
	struct perfctr_site public;
	uint64_t offset; /* in an ELF file, plus 1; 0 for a name */
	bool wanted;
	struct track *track;
	struct site *next_in_bucket;
	struct trace_site_record record;
};

static struct site *buckets[NR_BUCKETS];
static void *domains;

size_t tracer_text_length(const char *text, size_t most)
{
	size_t length =
		strnlen(text, most < TRACE_MAX_TEXT ? most : TRACE_MAX_TEXT);

	if (length < TRACE_MAX_TEXT)
		return length;
	tracer_lose(TRACE_LOSS_TEXT);
	return TRACE_MAX_TEXT - 1;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
	for (size_t i = 0; text[i] && i < TRACE_MAX_TEXT - 1; i++)
		hash = (hash ^ (unsigned char)text[i]) * 0x100000001b3;
	return hash;
}

static struct site **bucket_of(const struct perfctr_site *key, uint64_t offset)
{
	uint64_t hash = hash_text(offset + key->line, key->name);

	hash = hash_text(hash, key->domain) * 0x9e3779b97f4a7c15;
	return &buckets[(hash >> 32) % NR_BUCKETS];
}

static bool same_text(const char *a, const char *b)
{
	return !strncmp(a, b, TRACE_MAX_TEXT - 1);
}

static struct site *search(struct site **bucket, const struct perfctr_site *key,
			   uint64_t offset)
{
	struct site *site = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);

	while (site &&
	       !(site->offset == offset && site->public.line == key->line &&
		 same_text(site->public.name, key->name) &&
		 same_text(site->public.domain, key->domain) &&
		 same_text(site->public.file, key->file)))
		site = site->next_in_bucket;
	return site;
}

/* Code has its build id for a name, and its ELF file for a source file. */
static struct site *new_site(const struct perfctr_site *key, uint64_t offset,
			     const char *function)
{
	const char *strings[] = { key->domain, key->name, key->file, function };
	size_t count = offset ? 4 : 3, lengths[4], size = 0;
	struct site *site;
	char *next;

	for (size_t i = 0; i < count; i++) {
		lengths[i] = tracer_text_length(strings[i], SIZE_MAX);
		size += lengths[i] + 1;
	}
	site = calloc(1, sizeof(*site) + words_for(size) * sizeof(uint64_t));
	if (!site)
		return NULL;
	site->offset = offset;
	site->record.head.type = offset ? TRACE_CODE_SITE : TRACE_SITE;
	site->record.head.words = words_for(sizeof(site->record) + size);
	site->record.place = offset ? offset - 1 : key->line;
	next = site->record.strings;
	for (size_t i = 0; i < count; i++) {
		strings[i] = memcpy(next, strings[i], lengths[i]);
		next += lengths[i] + 1;
	}
	site->public = (struct perfctr_site){ .domain = strings[0],
					      .name = strings[1],
					      .file = strings[2],
					      .line = key->line };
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
	tracer_define(&site->record.head);
	site->public.number = site_code(site->record.head.site);
	site->public.known = &site->public;
	site->wanted = settings_want_domain(site->public.domain);
	site->next_in_bucket = *bucket;
	__atomic_store_n(bucket, site, __ATOMIC_RELEASE);
}

static struct perfctr_site *find(const struct perfctr_site *key,
				 uint64_t offset, const char *function)
{
	struct site **bucket = bucket_of(key, offset);
	struct site *site = search(bucket, key, offset), *fresh;
	struct tracer_hold hold;

	if (site)
		return &site->public;
	tracer_hold(&hold);
	/* Not under our lock: the allocator may be the program's, with its own. */
	fresh = new_site(key, offset, function);
	pthread_mutex_lock(&tracer.lock);
	site = search(bucket, key, offset);
	if (!site && fresh)
		publish(bucket, site = fresh);
	pthread_mutex_unlock(&tracer.lock);
	if (site != fresh)
		free(fresh);
	if (!site)
		tracer_stop(-ENOMEM);
	tracer_release(&hold);
	return site ? &site->public : NULL;
}

struct perfctr_site *site_find(const struct perfctr_site *like)
{
	return find(&(struct perfctr_site){ .domain = like->domain ?: "",
					    .name = like->name ?: "",
					    .file = like->file ?: "",
					    .line = like->line },
		    0, NULL);
}

struct perfctr_site *site_of_code(uint64_t offset, const char *const strings[4])
{
	return find(&(struct perfctr_site){ .domain = strings[0],
					    .name = strings[1],
					    .file = strings[2] },
		    offset + 1, strings[3]);
}

bool site_is_wanted(const struct perfctr_site *known)
{
	return ((const struct site *)known)->wanted;
}

struct track *perfctr_tracer_track(const char *group, const char *name)
{
	const struct perfctr_site key = { .domain = group, .name = name };
	struct tracer_thread *thread = call_begin();
	struct track *track = NULL;
	struct site *site;

	if (!thread)
		return NULL;
	site = (struct site *)site_find(&key);
	if (site) {
		struct tracer_hold hold;

		tracer_hold(&hold);
		pthread_mutex_lock(&tracer.lock);
		if (!site->track) {
			site->track = calloc(1, sizeof(*site->track));
			if (site->track) {
				site->track->site = &site->public;
				nesting_set_depth(&site->track->nesting, 0);
			}
		}
		track = site->track;
		pthread_mutex_unlock(&tracer.lock);
		tracer_release(&hold);
	}
	call_end(thread);
	return track;
}
