// SPDX-License-Identifier: LGPL-2.1-or-later
#include "catalog.h"

#include <limits.h>
#include <perfctr/metrics.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/util/pair_table.h"
#include "lib/util/text.h"

static struct {
	struct definition_list all;
	/* Of struct definition *, by kind and the hash of the name. */
	struct pair_table names;
	unsigned int nr_sources;
	bool knows_cpu;
	/* What came of reading the default files. */
	_Atomic bool is_loaded;
	int error;
	char message[PATH_MAX];
} catalog;

static uint64_t hash_of(const char *name)
{
	uint64_t hash = 0xcbf29ce484222325;

	while (*name)
		hash = (hash ^ (unsigned char)text_lower(*name++)) *
		       0x100000001b3;
	return hash;
}

static struct definition **chain_of(enum definition_kind kind, const char *name)
{
	return pair_table_get(&catalog.names, kind, hash_of(name));
}

const struct definition *catalog_find(enum definition_kind kind,
				      const char *name)
{
	struct definition **chain = chain_of(kind, name);

	return chain && *chain && text_equal((*chain)->texts[TEXT_NAME], name) ?
		       *chain :
		       NULL;
}

const struct definition *catalog_first(void)
{
	return catalog.all.first;
}

const char *definition_core_type(const struct definition *definition)
{
	const char *pmu = definition->texts[TEXT_PMU];

	return pmu && !strncmp(pmu, "cpu_", 4) ? pmu : NULL;
}

bool core_type_equal(const char *a, const char *b)
{
	return text_equal(a ?: "", b ?: "");
}

bool definition_is_visible(const struct definition *definition)
{
	const struct definition *first =
		catalog_find(definition->kind, definition->texts[TEXT_NAME]);
	const char *type = definition_core_type(definition);

	for (; first && first != definition; first = first->same_name)
		if (core_type_equal(definition_core_type(first), type) ||
		    (first->rank > definition->rank &&
		     !definition_core_type(first)))
			return false;
	return true;
}

/* Within a source the last comes first, but P-cores before other types. */
static void link_by_name(struct definition *definition)
{
	struct definition **chain =
		chain_of(definition->kind, definition->texts[TEXT_NAME]);

	if (!core_type_equal(definition_core_type(definition), "cpu_core"))
		while (*chain && (*chain)->rank == definition->rank &&
		       core_type_equal(definition_core_type(*chain),
				       "cpu_core"))
			chain = &(*chain)->same_name;
	definition->same_name = *chain;
	*chain = definition;
}

static int add_source(const char *path)
{
	struct definition_list list = {};
	int error = definitions_read(path, &list);
	struct definition *each;

	for (each = list.first; !error && each; each = each->next) {
		const char *name = each->texts[TEXT_NAME];

		if (!chain_of(each->kind, name) &&
		    !pair_table_add(&catalog.names, each->kind, hash_of(name),
				    sizeof(each)))
			error = error_explain(ENOMEM, "cannot read %s: %m",
					      path);
	}
	if (error || !list.first) {
		definitions_free(&list);
		return error;
	}
	catalog.nr_sources++;
	for (each = list.first; each; each = each->next) {
		each->rank = catalog.nr_sources;
		link_by_name(each);
	}
	*(catalog.all.last ? &catalog.all.last->next : &catalog.all.first) =
		list.first;
	catalog.all.last = list.last;
	return 0;
}

static int add_if_present(const char *directory, const char *name)
{
	char path[PATH_MAX];

	if (!directory || !*directory ||
	    snprintf(path, sizeof(path), "%s/%s", directory, name) >=
		    PATH_MAX ||
	    access(path, F_OK))
		return 0;
	return add_source(path);
}

static int add_configured(void)
{
	const char *config = secure_getenv("XDG_CONFIG_HOME");
	char *list = strdupa(secure_getenv("PERFCTR_DEFINITIONS") ?: ""), *path;
	int error = add_if_present("/etc", "perfctr/definitions");

	if (error)
		return error;
	if (config && *config)
		error = add_if_present(config, "perfctr/definitions");
	else
		error = add_if_present(secure_getenv("HOME"),
				       ".config/perfctr/definitions");
	while (!error && (path = strsep(&list, ":")))
		if (*path)
			error = add_source(path);
	return error;
}

static int add_defaults(const char *installed)
{
	int error = add_if_present(installed, "pmu-events");

	if (error)
		return error;
	error = add_if_present(installed, "definitions");
	if (error)
		return error;
	catalog.knows_cpu = catalog.nr_sources;
	return add_configured();
}

int catalog_load(void)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	if (!catalog.is_loaded) {
		char installed[PATH_MAX];
		const void *unused;

		/* Both take the loader's lock, so not under ours. */
		plugin_directory(installed);
		plugin_load(PLUGIN_JSON, &unused);
		pthread_mutex_lock(&lock);
		if (!catalog.is_loaded) {
			catalog.error = add_defaults(installed);
			snprintf(catalog.message, sizeof(catalog.message), "%s",
				 perfctr_error_message());
			catalog.is_loaded = true;
		}
		pthread_mutex_unlock(&lock);
	}
	/* One errno, since a file that is missing is no event that is unknown. */
	return catalog.error ? error_explain(EILSEQ, "%s", catalog.message) : 0;
}

int perfctr_definitions_load(const char *path)
{
	unsigned int nr_sources;
	int error = catalog_load();

	nr_sources = catalog.nr_sources;
	if (!error)
		error = add_source(path);
	if (!error && nr_sources == catalog.nr_sources)
		error = error_explain(
			ENODATA,
			"%s defines nothing for this CPU, %s; name a JSON file, or the directory of a model",
			path, cpu_identifier());
	return error_to_public(error);
}

const char *perfctr_definitions_cpu(int *is_known)
{
	*is_known = !catalog_load() && catalog.knows_cpu;
	return cpu_identifier();
}
