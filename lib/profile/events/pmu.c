// SPDX-License-Identifier: LGPL-2.1-or-later
#include "pmu.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/util/number.h"
#include "lib/util/text.h"
#include "lib/util/pattern.h"

#define PMU_ROOT "/sys/bus/event_source/devices"

/* The value that an alias gives to a term which the user must set. */
#define TO_BE_GIVEN "?"

static bool read_text(const char *pmu, const char *directory, const char *name,
		      const char *suffix, char text[PMU_TEXT_SIZE])
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), PMU_ROOT "/%s/%s/%s%s", pmu, directory,
		 name, suffix);
	return text_read_line(path, text, PMU_TEXT_SIZE);
}

/* Leaves out NAME.scale and the like, along with "." and "..". */
static int has_no_dot(const struct dirent *entry)
{
	return !strchr(entry->d_name, '.');
}

struct names {
	struct dirent **entries;
	int count;
};

static struct names list_names(const char *pmu, const char *directory)
{
	struct names names = {};
	char path[PATH_MAX];

	snprintf(path, sizeof(path), PMU_ROOT "/%s/%s", pmu, directory);
	names.count = scandir(path, &names.entries, has_no_dot, versionsort);
	return names;
}

static void free_names(struct names *names)
{
	while (names->count > 0)
		free(names->entries[--names->count]);
	free(names->entries);
}

static bool find_name(const struct pmu *pmu, const char *directory,
		      const char *typed, char name[NAME_MAX + 1])
{
	struct names names = list_names(pmu->name, directory);
	bool found = false;
	int i;

	for (i = 0; !found && i < names.count; i++) {
		strcpy(name, names.entries[i]->d_name);
		found = !strcasecmp(name, typed);
	}
	free_names(&names);
	return found;
}

/* A comma stands for a number and an underscore, as in hisi_sccl,l3c. */
bool pmu_is_of(const char *name, const char *unit)
{
	int head = strcspn(unit, ",");
	char pattern[2 * NAME_MAX];

	snprintf(pattern, sizeof(pattern),
		 "?(uncore_)%.*s%s%s?(_+([0-9a-f])|+([0-9]))", head, unit,
		 unit[head] ? "*([0-9])_" : "", unit + head + !!unit[head]);
	return !strpbrk(unit, "*?[(|") &&
	       !fnmatch(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD);
}

bool pmu_is_compatible(const struct pmu *pmu, const char *pattern)
{
	char identifier[PMU_TEXT_SIZE];

	return read_text(pmu->name, ".", "identifier", "", identifier) &&
	       pattern_match(pattern, "", identifier) > 0;
}

int pmu_for_each(int (*visit)(const struct pmu *pmu, void *data), void *data)
{
	return pmu_for_each_of(NULL, visit, data);
}

int pmu_for_each_of(const char *unit,
		    int (*visit)(const struct pmu *pmu, void *data), void *data)
{
	struct names names = list_names(".", ".");
	char text[PMU_TEXT_SIZE];
	int i, result = 0;
	struct pmu pmu;

	for (i = 0; !result && i < names.count; i++) {
		strcpy(pmu.name, names.entries[i]->d_name);
		/* The module's own PMU is only reached through "tsc". */
		if (!strcmp(pmu.name, "perfctr") ||
		    (unit && !pmu_is_of(pmu.name, unit)) ||
		    !read_text(pmu.name, ".", "type", "", text))
			continue;
		pmu.type = strtoul(text, NULL, 10);
		pmu.is_system_wide =
			read_text(pmu.name, ".", "cpumask", "", text);
		pmu.is_core = !pmu.is_system_wide &&
			      (pmu.type == PERF_TYPE_RAW ||
			       read_text(pmu.name, ".", "cpus", "", text));
		result = visit(&pmu, data);
	}
	free_names(&names);
	return result;
}

int pmu_for_each_alias(const struct pmu *pmu,
		       int (*visit)(const struct pmu *pmu, const char *alias,
				    const char *terms, void *data),
		       void *data)
{
	struct names names = list_names(pmu->name, "events");
	char terms[PMU_TEXT_SIZE];
	int i, result = 0;

	for (i = 0; !result && i < names.count; i++) {
		const char *alias = names.entries[i]->d_name;

		if (read_text(pmu->name, "events", alias, "", terms))
			result = visit(pmu, alias, terms, data);
	}
	free_names(&names);
	return result;
}

/* Takes a word's name, like "config1", off @text. */
static __u64 *take_word(const char **text, struct perfctr_set_event *event)
{
	if (strncasecmp(*text, "config", strlen("config")))
		return NULL;
	*text += strlen("config");
	if (**text == '1' || **text == '2')
		return *(*text)++ == '1' ? &event->config1 : &event->config2;
	return &event->config;
}

/* Spreads a value over the bits of a format like "config:0-7,32-35". */
static int deposit(const char *format, const char *term, uint64_t value,
		   struct named_event *named)
{
	__u64 *word = take_word(&format, &named->event);
	unsigned int width = 0;

	if (!word || *format != ':')
		return event_fail(
			named->name, EOPNOTSUPP,
			"the term '%s' lies outside config, config1 and config2; leave it out",
			term);
	while (*format == ':' || *format == ',') {
		unsigned long bit, last;
		char *end;

		bit = strtoul(format + 1, &end, 10);
		last = *end == '-' ? strtoul(end + 1, &end, 10) : bit;
		for (; bit <= last && bit < 64; bit++, width++, value >>= 1)
			*word = (*word & ~(1ULL << bit)) | (value & 1) << bit;
		format = end;
	}
	if (value)
		return event_fail(
			named->name, EINVAL,
			"the value of '%s' is too large; its maximum is %#llx",
			term, (1ULL << width) - 1);
	return 0;
}

static int offer_alias(const struct pmu *pmu, const char *alias,
		       const char *terms, void *suggestion)
{
	(void)pmu, (void)terms;
	offer_same_cache(suggestion, alias);
	return 0;
}

static int fail_unknown_term(const struct pmu *pmu, const char *term,
			     const struct named_event *named)
{
	struct names names = list_names(pmu->name, "format");
	struct suggestion suggestion = { .typed = term };
	int i;

	for (i = 0; i < names.count; i++)
		suggestion_offer(&suggestion, names.entries[i]->d_name);
	free_names(&names);
	pmu_for_each_alias(pmu, offer_alias, &suggestion);
	if (suggestion.best[0])
		return error_explain(
			ENOENT, "unknown term '%s' in %s; did you mean '%s'?",
			term, named->name, suggestion.best);
	return error_explain(ENOENT,
			     "unknown term '%s' in %s; see " PMU_ROOT
			     "/%s/format and events",
			     term, named->name, pmu->name);
}

/* Sets a field of the PMU's format, or a whole word. */
static int apply_field(const struct pmu *pmu, const char *term,
		       const char *text, struct named_event *named)
{
	char name[NAME_MAX + 1], format[PMU_TEXT_SIZE];
	const char *rest = term;
	uint64_t value = 1;

	if (take_word(&rest, &named->event) && !*rest)
		snprintf(format, sizeof(format), "%s:0-63", term);
	else if (!find_name(pmu, "format", term, name) ||
		 !read_text(pmu->name, "format", name, "", format))
		return NOT_MINE;
	if (text && event_parse_number(named->name, term, text, &value))
		return -EINVAL;
	return deposit(format, term, value, named);
}

static bool user_gives(const char *term, const struct named_event *named)
{
	char pattern[PMU_TEXT_SIZE + 1];

	snprintf(pattern, sizeof(pattern), "%s=", term);
	return strcasestr(named->name, pattern);
}

int pmu_apply_alias(const struct pmu *pmu, const char *alias,
		    struct named_event *named)
{
	char name[NAME_MAX + 1], text[PMU_TEXT_SIZE], *list = text;
	char *term, *value;
	int result = 0;

	if (!find_name(pmu, "events", alias, name) ||
	    !read_text(pmu->name, "events", name, "", text))
		return NOT_MINE;
	while (!result && (term = event_next_term(&list, &value))) {
		if (!value || strcmp(value, TO_BE_GIVEN))
			result = apply_field(pmu, term, value, named);
		else if (!user_gives(term, named))
			return event_fail(named->name, EINVAL,
					  "it needs a value: %s/%s,%s=N/",
					  pmu->name, name, term);
	}
	if (result)
		return result == NOT_MINE ?
			       fail_unknown_term(pmu, term, named) :
			       result;
	if (read_text(pmu->name, "events", name, ".scale", text))
		named->scale = number_parse(text, NULL) ?: 1;
	if (read_text(pmu->name, "events", name, ".unit", text))
		snprintf(named->unit, sizeof(named->unit), "%.31s", text);
	return refuse_topdown_metric(name, named);
}

/* As in cpu_core/cycles/ and cpu/r1a8/. */
static int apply_generic(const struct pmu *pmu, const char *term,
			 struct named_event *named)
{
	struct perfctr_set_event event;

	if (strchr(term, ':') || perfctr_event_parse(term, &event))
		return NOT_MINE;
	if (event.type == PERF_TYPE_RAW) {
		named->event.config = event.config;
		return 0;
	}
	if (!pmu->is_core || (event.type != PERF_TYPE_HARDWARE &&
			      event.type != PERF_TYPE_HW_CACHE))
		return NOT_MINE;
	if (named->event.type != PERF_TYPE_RAW ||
	    named->event.flags & PERFCTR_EVENT_ONE_PMU)
		event.config |= (__u64)pmu->type << PERF_PMU_TYPE_SHIFT;
	named->event.type = event.type;
	named->event.config = event.config;
	return 0;
}

static int apply_term(const struct pmu *pmu, const char *term,
		      const char *value, struct named_event *named)
{
	int result = apply_field(pmu, term, value, named);

	if (result == NOT_MINE && !value)
		result = pmu_apply_alias(pmu, term, named);
	if (result == NOT_MINE && !value)
		result = apply_generic(pmu, term, named);
	if (result == NOT_MINE && !value)
		result = defined_apply(pmu, term, named);
	return result == NOT_MINE ? fail_unknown_term(pmu, term, named) :
				    result;
}

int pmu_apply_terms(const struct pmu *pmu, const char *terms,
		    struct named_event *named)
{
	char copy[EVENT_NAME_SIZE], *list = copy, *term, *value;
	unsigned int type = named->event.type, count = 0;

	snprintf(copy, sizeof(copy), "%s", terms);
	while ((term = event_next_term(&list, &value))) {
		int error = apply_term(pmu, term, value, named);

		if (error)
			return error;
		count++;
	}
	if (!count)
		return event_fail(named->name, EINVAL,
				  "it has no terms; write %s/event=N/",
				  pmu->name);
	if (count > 1 && named->event.type != type)
		return event_fail(
			named->name, EINVAL,
			"a generic event takes no other terms; use event=N");
	return 0;
}
