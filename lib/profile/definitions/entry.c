// SPDX-License-Identifier: LGPL-2.1-or-later
/* From the keys of perf's pmu-events to a definition. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "../events/resolve.h"
#include "../metrics/expression.h"
#include "catalog.h"
#include "lib/util/pattern.h"
#include "lib/util/text.h"

#define FORMAT_VERSION "1"
#define SAMPLE_WITH "Sample with: "
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

struct pair {
	const char *key, *value;
};

/* A definition, before its texts are copied. */
struct draft {
	const struct json_entry *entry;
	const char *texts[NR_DEFINITION_TEXTS];
	char pmu[64], terms[EVENT_NAME_SIZE], sample_with[128];
};

/* clang-format off */
static const struct pair units[] = {
	{ "core", NULL }, { "cpu", NULL },
	{ "CBO", "cbox" }, { "SBO", "sbox" }, { "iMPH-U", "arb" },
	{ "QPI LL", "qpi" }, { "UPI LL", "upi" },
	{ "L3PMC", "amd_l3" }, { "DFPMC", "amd_df" }, { "UMCPMC", "amd_umc" },
}, fields[] = {
	{ "UMask", "umask" }, { "CounterMask", "cmask" }, { "Invert", "inv" },
	{ "EdgeDetect", "edge" }, { "AnyThread", "any" },
	{ "PortMask", "ch_mask" }, { "FCMask", "fc_mask" },
	{ "NodeType", "type" }, { "RdWrMask", "rdwrmask" },
	{ "EnAllCores", "enallcores" }, { "EnAllSlices", "enallslices" },
	{ "SliceId", "sliceid" }, { "ThreadMask", "threadmask" },
}, fixed_events[] = {
	/* Intel gives these a fixed counter's number. Linux wants their codes. */
	{ "INST_RETIRED.ANY", "event=0xc0" },
	{ "CPU_CLK_UNHALTED.THREAD", "event=0x3c" },
	{ "CPU_CLK_UNHALTED.CORE", "event=0x3c" },
	{ "CPU_CLK_UNHALTED.THREAD_ANY", "event=0x3c,any=0x1" },
	{ "CPU_CLK_UNHALTED.REF", "event=0x0,umask=0x3" },
};
/* clang-format on */

static const char *look_up(const struct pair *pairs, size_t count,
			   const char *key, const char *otherwise)
{
	for (size_t i = 0; i < count; i++)
		if (text_equal(pairs[i].key, key))
			return pairs[i].value;
	return otherwise;
}

static const char *get(const struct draft *draft, const char *key)
{
	const char *text = draft->entry->get(draft->entry, key);

	return text && *text ? text : NULL;
}

static int fail_entry(const struct draft *draft, const char *key,
		      const char *what)
{
	return error_explain(EINVAL, "%s:%u: %s %s", draft->entry->path,
			     draft->entry->line, key, what);
}

/* Of a list, such as the two codes of an off-core event, the first serves. */
static int get_number(const struct draft *draft, const char *key,
		      unsigned long long *number)
{
	const char *text = text_skip_spaces(get(draft, key) ?: "0");
	char *end;

	errno = 0;
	*number = strtoull(text, &end, strpbrk(text, "xX") ? 16 : 10);
	end = text_skip_spaces(end);
	if (isdigit((unsigned char)*text) && !errno && (!*end || *end == ','))
		return 0;
	return fail_entry(
		draft, key,
		"is no number; write it in decimal, or in hex after 0x");
}

static int add_term(struct draft *draft, const char *key, const char *term)
{
	size_t length = strlen(draft->terms);
	unsigned long long number;

	if (get_number(draft, key, &number))
		return -EINVAL;
	if (number || !length)
		snprintf(draft->terms + length, sizeof(draft->terms) - length,
			 "%s%s=0x%llx", length ? "," : "", term, number);
	return 0;
}

static int add_register_term(struct draft *draft)
{
	unsigned long long address;

	if (get_number(draft, "MSRIndex", &address))
		return -EINVAL;
	switch (address) {
	case 0:
		return 0;
	case 0x1a6:
	case 0x1a7:
		return add_term(draft, "MSRValue", "offcore_rsp");
	case 0x3f6:
		return add_term(draft, "MSRValue", "ldlat");
	case 0x3f7:
		return add_term(draft, "MSRValue", "frontend");
	}
	return add_term(draft, "MSRValue", "config1");
}

static int add_code(struct draft *draft)
{
	unsigned long long code, extension;

	if (get(draft, "ConfigCode"))
		return add_term(draft, "ConfigCode", "config");
	if (get(draft, "EventidCode"))
		return add_term(draft, "EventidCode", "eventid");
	if (!get(draft, "EventCode") && !get(draft, "UMask") &&
	    !get(draft, "Counter") && !get(draft, "Unit"))
		return fail_entry(draft, "EventCode",
				  "is missing; an event needs one");
	if (get_number(draft, "EventCode", &code) ||
	    get_number(draft, "ExtSel", &extension))
		return -EINVAL;
	sprintf(draft->terms, "event=0x%llx", code | extension << 8);
	return 0;
}

static int draft_event(struct draft *draft)
{
	const char *filter = get(draft, "Filter");
	int error;

	if (draft->texts[TEXT_TERMS])
		return 0;
	draft->texts[TEXT_TERMS] =
		look_up(fixed_events, ARRAY_SIZE(fixed_events),
			draft->texts[TEXT_NAME], draft->terms);
	if (draft->texts[TEXT_TERMS] != draft->terms)
		return 0;
	error = add_code(draft);
	for (size_t i = 0; !error && i < ARRAY_SIZE(fields); i++)
		error = add_term(draft, fields[i].key, fields[i].value);
	if (!error)
		error = add_register_term(draft);
	if (error || !filter)
		return error;
	if (strlen(draft->terms) + strlen(filter) + 2 > sizeof(draft->terms))
		return fail_entry(draft, "Filter", "is too long; shorten it");
	strcat(strcat(draft->terms, ","), filter);
	return 0;
}

static void take(struct draft *draft, enum definition_text text,
		 const char *key)
{
	draft->texts[text] = get(draft, key) ?: draft->texts[text];
}

/* The name of a precise event ends in _PS, and the plain one serves here. */
static void take_sample_with(struct draft *draft)
{
	const char *start =
		strstr(get(draft, "PublicDescription") ?: "", SAMPLE_WITH);
	int length;

	if (!start)
		return;
	start += strlen(SAMPLE_WITH);
	length = strcspn(start, ";, ");
	length -= length && start[length - 1] == '.';
	if (length > 3 && !strncmp(start + length - 3, "_PS", 3))
		length -= 3;
	snprintf(draft->sample_with, sizeof(draft->sample_with), "%.*s", length,
		 start);
	draft->texts[TEXT_SAMPLE_WITH] = draft->sample_with;
}

static int draft_metric(struct draft *draft)
{
	const char *const *texts = draft->texts;

	take(draft, TEXT_EXPRESSION, "MetricExpr");
	take(draft, TEXT_THRESHOLD, "MetricThreshold");
	take(draft, TEXT_GROUPS, "MetricGroup");
	take_sample_with(draft);
	if (!texts[TEXT_EXPRESSION])
		return fail_entry(draft, "MetricExpr",
				  "is missing; a metric needs one");
	if (expression_check(texts[TEXT_EXPRESSION]) ||
	    (texts[TEXT_THRESHOLD] && expression_check(texts[TEXT_THRESHOLD])))
		return error_explain(EINVAL, "%s:%u: metric %s: %s",
				     draft->entry->path, draft->entry->line,
				     texts[TEXT_NAME], perfctr_error_message());
	return 0;
}

static int keep(struct draft *draft, enum definition_kind kind,
		struct definition_list *list)
{
	char place[strlen(draft->entry->path) + 16], *end;
	struct definition *definition;
	size_t size = sizeof(*definition);

	sprintf(place, "%s:%u", draft->entry->path, draft->entry->line);
	draft->texts[TEXT_PLACE] = kind == DEFINES_METRIC ? place : NULL;
	for (int i = 0; i < NR_DEFINITION_TEXTS; i++)
		size += draft->texts[i] ? strlen(draft->texts[i]) + 1 : 0;
	definition = calloc(1, size);
	if (!definition)
		return error_explain(ENOMEM, "%s: %m", place);
	definition->kind = kind;
	end = definition->storage;
	for (int i = 0; i < NR_DEFINITION_TEXTS; i++) {
		if (!draft->texts[i])
			continue;
		definition->texts[i] = end;
		end = stpcpy(end, draft->texts[i]) + 1;
	}
	draft->texts[TEXT_PLACE] = NULL;
	*(list->last ? &list->last->next : &list->first) = definition;
	list->last = definition;
	return 0;
}

static const struct definition *
find_standard(const struct definition_source *source, const char *name)
{
	const struct definition *found =
		source->standard ? source->standard->first : NULL;

	while (found && !text_equal(found->texts[TEXT_NAME], name))
		found = found->next;
	return found;
}

static void take_common(struct draft *draft, const char *core_type)
{
	const char *unit = get(draft, "Unit");

	take(draft, TEXT_COMPAT, "Compat");
	take(draft, TEXT_BRIEF, "BriefDescription");
	take(draft, TEXT_SCALE_UNIT, "ScaleUnit");
	if (!draft->texts[TEXT_BRIEF])
		take(draft, TEXT_BRIEF, "PublicDescription");
	unit = unit ? look_up(units, ARRAY_SIZE(units), unit, unit) : core_type;
	if (!unit)
		return;
	for (size_t i = 0; i < sizeof(draft->pmu) - 1 && unit[i]; i++)
		draft->pmu[i] = text_lower(unit[i]);
	draft->texts[TEXT_PMU] = draft->pmu;
}

/* An entry may define an event and a metric at once. */
static int read_entry(const struct json_entry *entry, void *data)
{
	const struct definition_source *source = data;
	struct draft draft = { .entry = entry };
	const char *names[] = { get(&draft, "EventName"),
				get(&draft, "MetricName") };
	const char *standard_name = get(&draft, "ArchStdEvent");
	const char *version = get(&draft, "FormatVersion");
	int error = 0;

	if (version && strcmp(version, FORMAT_VERSION))
		return fail_entry(&draft, "FormatVersion",
				  "is not " FORMAT_VERSION "; upgrade perfctr");
	if (standard_name) {
		const struct definition *standard =
			find_standard(source, standard_name);

		if (!standard)
			return fail_entry(
				&draft, standard_name,
				"is no ArchStdEvent; keep the file below the mapfile.csv that it came with");
		memcpy(draft.texts, standard->texts, sizeof(draft.texts));
		if (!names[standard->kind])
			names[standard->kind] = standard->texts[TEXT_NAME];
	}
	/* The rest, such as Intel's numbers of counters, say nothing to us. */
	if (!names[DEFINES_EVENT] && !names[DEFINES_METRIC] && !version &&
	    !get(&draft, "CountersNumGeneric"))
		return fail_entry(&draft, "EventName or MetricName",
				  "is missing; mind the letter case");
	take_common(&draft, source->core_type);
	if (draft.texts[TEXT_COMPAT] &&
	    pattern_match(draft.texts[TEXT_COMPAT], "", "") < 0)
		return fail_entry(&draft, "Compat",
				  "is a bad pattern; " PATTERN_REMEDY);
	for (int kind = 0; !error && kind <= DEFINES_METRIC; kind++) {
		draft.texts[TEXT_NAME] = names[kind];
		if (!names[kind])
			continue;
		error = kind == DEFINES_EVENT ? draft_event(&draft) :
						draft_metric(&draft);
		if (!error)
			error = keep(&draft, kind, source->into);
	}
	return error;
}

int definitions_read_file(const char *path,
			  const struct definition_source *source)
{
	const void *calls;
	int error = plugin_load(PLUGIN_JSON, &calls);

	if (error)
		return error;
	return ((const struct json_calls *)calls)
		->read(path, read_entry, (void *)source);
}

void definitions_free(struct definition_list *list)
{
	while (list->first) {
		struct definition *next = list->first->next;

		free(list->first);
		list->first = next;
	}
	list->last = NULL;
}
