// SPDX-License-Identifier: LGPL-2.1-or-later
/* perf's generic event names, and lists of CPUs. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "device.h"
#include "event_syntax.h"
#include "events.h"
#include "lib/util/text.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

struct generic_event {
	const char *name;
	const char *alias;
	uint32_t type;
	uint32_t config;
};

/* clang-format off */
#define HARDWARE(name, alias, id) \
	{ name, alias, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id }
#define SOFTWARE(name, alias, id) \
	{ name, alias, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id }
#define CACHE(name, id, op, result)					\
	{ name, NULL, PERF_TYPE_HW_CACHE,				\
	  PERF_COUNT_HW_CACHE_##id | PERF_COUNT_HW_CACHE_OP_##op << 8 |	\
	  PERF_COUNT_HW_CACHE_RESULT_##result << 16 }
#define LOADS(cache, id)			\
	CACHE(cache "-loads", id, READ, ACCESS),	\
	CACHE(cache "-load-misses", id, READ, MISS)
#define STORES(cache, id)			\
	CACHE(cache "-stores", id, WRITE, ACCESS),	\
	CACHE(cache "-store-misses", id, WRITE, MISS)
#define PREFETCHES(cache, id)				\
	CACHE(cache "-prefetches", id, PREFETCH, ACCESS),	\
	CACHE(cache "-prefetch-misses", id, PREFETCH, MISS)
/* clang-format on */

static const struct generic_event generic_events[] = {
	HARDWARE("cycles", "cpu-cycles", CPU_CYCLES),
	HARDWARE("instructions", NULL, INSTRUCTIONS),
	HARDWARE("cache-references", NULL, CACHE_REFERENCES),
	HARDWARE("cache-misses", NULL, CACHE_MISSES),
	HARDWARE("branches", "branch-instructions", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-misses", NULL, BRANCH_MISSES),
	HARDWARE("bus-cycles", NULL, BUS_CYCLES),
	HARDWARE("stalled-cycles-frontend", "idle-cycles-frontend",
		 STALLED_CYCLES_FRONTEND),
	HARDWARE("stalled-cycles-backend", "idle-cycles-backend",
		 STALLED_CYCLES_BACKEND),
	HARDWARE("ref-cycles", NULL, REF_CPU_CYCLES),
	SOFTWARE("cpu-clock", NULL, CPU_CLOCK),
	SOFTWARE("task-clock", NULL, TASK_CLOCK),
	SOFTWARE("page-faults", "faults", PAGE_FAULTS),
	SOFTWARE("context-switches", "cs", CONTEXT_SWITCHES),
	SOFTWARE("cpu-migrations", "migrations", CPU_MIGRATIONS),
	SOFTWARE("minor-faults", NULL, PAGE_FAULTS_MIN),
	SOFTWARE("major-faults", NULL, PAGE_FAULTS_MAJ),
	SOFTWARE("alignment-faults", NULL, ALIGNMENT_FAULTS),
	SOFTWARE("emulation-faults", NULL, EMULATION_FAULTS),
	SOFTWARE("cgroup-switches", NULL, CGROUP_SWITCHES),
	{ "tsc", NULL, PERFCTR_TYPE_TSC, 0 },
	LOADS("L1-dcache", L1D),
	STORES("L1-dcache", L1D),
	PREFETCHES("L1-dcache", L1D),
	LOADS("L1-icache", L1I),
	PREFETCHES("L1-icache", L1I),
	LOADS("LLC", LL),
	STORES("LLC", LL),
	PREFETCHES("LLC", LL),
	LOADS("dTLB", DTLB),
	STORES("dTLB", DTLB),
	PREFETCHES("dTLB", DTLB),
	LOADS("iTLB", ITLB),
	LOADS("branch", BPU),
	LOADS("node", NODE),
	STORES("node", NODE),
	PREFETCHES("node", NODE),
	SOFTWARE("dummy", NULL, DUMMY),
	SOFTWARE("bpf-output", NULL, BPF_OUTPUT),
};

/* The last two never count anything. */
#define NR_LISTED (ARRAY_SIZE(generic_events) - 2)

const char *perfctr_event_generic_name(unsigned int index)
{
	return index < NR_LISTED ? generic_events[index].name : NULL;
}

#define MAX_SPELLINGS 4

/* perf's words for each field of a cache event's config, by its value. */
static const char *const cache_words[][MAX_SPELLINGS] = {
	[PERF_COUNT_HW_CACHE_L1D] = { "l1-dcache", "l1-d", "l1d", "l1-data" },
	[PERF_COUNT_HW_CACHE_L1I] = { "l1-icache", "l1-i", "l1i",
				      "l1-instruction" },
	/* Not perf's "L2", which is the last level whatever the CPU has. */
	[PERF_COUNT_HW_CACHE_LL] = { "llc" },
	[PERF_COUNT_HW_CACHE_DTLB] = { "dtlb", "d-tlb", "data-tlb" },
	[PERF_COUNT_HW_CACHE_ITLB] = { "itlb", "i-tlb", "instruction-tlb" },
	[PERF_COUNT_HW_CACHE_BPU] = { "branch", "bpu", "btb", "bpc" },
	[PERF_COUNT_HW_CACHE_NODE] = { "node" },
};

static const char *const operation_words[][MAX_SPELLINGS] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = { "load", "loads", "read" },
	[PERF_COUNT_HW_CACHE_OP_WRITE] = { "store", "stores", "write" },
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = { "prefetch", "prefetches",
					      "speculative-read",
					      "speculative-load" },
};

static const char *const result_words[][MAX_SPELLINGS] = {
	[PERF_COUNT_HW_CACHE_RESULT_ACCESS] = { "refs", "reference", "ops",
						"access" },
	[PERF_COUNT_HW_CACHE_RESULT_MISS] = { "misses", "miss" },
};

/* Moves *@text past the word, and past a hyphen that leads to another. */
static bool take_word(const char **text, const char *word)
{
	const char *next = *text;

	while (*word)
		if (text_lower(*next++) != *word++)
			return false;
	if (*next && (*next++ != '-' || !*next))
		return false;
	*text = next;
	return true;
}

/* Returns the value of the field that *@text starts with, or -1. */
static int take_field(const char **text,
		      const char *const words[][MAX_SPELLINGS], int nr_values)
{
	for (int value = 0; value < nr_values; value++)
		for (int i = 0; i < MAX_SPELLINGS && words[value][i]; i++)
			if (take_word(text, words[value][i]))
				return value;
	return -1;
}

#define TAKE_FIELD(text, words) take_field(text, words, ARRAY_SIZE(words))

static const struct generic_event *find_encoding(uint32_t type, uint64_t config)
{
	for (size_t i = 0; i < ARRAY_SIZE(generic_events); i++)
		if (generic_events[i].type == type &&
		    generic_events[i].config == config)
			return &generic_events[i];
	return NULL;
}

/* A cache, then an operation and a result in either order: loads, by default. */
static const struct generic_event *find_cache_event(const char *name)
{
	int cache = TAKE_FIELD(&name, cache_words);
	int operation = TAKE_FIELD(&name, operation_words);
	int result = TAKE_FIELD(&name, result_words);

	if (operation < 0)
		operation = TAKE_FIELD(&name, operation_words);
	if (cache < 0 || *name)
		return NULL;
	return find_encoding(PERF_TYPE_HW_CACHE,
			     cache | MAX(operation, 0) << 8 |
				     MAX(result, 0) << 16);
}

static const struct generic_event *find_name(const char *name)
{
	const struct generic_event *known = generic_events;

	for (; known < generic_events + ARRAY_SIZE(generic_events); known++)
		if (text_equal(name, known->name) ||
		    (known->alias && text_equal(name, known->alias)))
			return known;
	return find_cache_event(name);
}

static bool look_up(const char *name, struct perfctr_set_event *event)
{
	const struct generic_event *known = find_name(name);
	size_t length;

	if (known) {
		event->type = known->type;
		event->config = known->config;
		return true;
	}
	if (text_lower(*name++) != 'r')
		return false;
	if (name[0] == '0' && text_lower(name[1]) == 'x')
		name += 2;
	length = strspn(name, HEX_DIGITS);
	event->type = PERF_TYPE_RAW;
	event->config = strtoull(name, NULL, 16);
	return length && length <= 16 && !name[length];
}

int perfctr_event_resolve_generic(struct parsed_event *parsed,
				  struct perfctr_set_event *event)
{
	char *modifier = strchr(parsed->base, ':');

	if (modifier)
		*modifier++ = '\0';
	*event = event_settings(parsed);
	if (!look_up(parsed->base, event))
		return error_explain(
			ENOENT,
			"unknown event '%.200s': this call takes the generic names of 'perfctr list' and rNNN; for PAPI presets, PMU terms and native names use perfctr_event_list_parse()",
			parsed->name);
	if (modifier)
		return event_fail_modifier(parsed->name, modifier);
	if (parsed->terms && *parsed->terms)
		return event_fail_terms(parsed->name);
	return 0;
}

int perfctr_event_parse(const char *name, struct perfctr_set_event *event)
{
	struct parsed_event parsed;
	int error = event_parse_name(name, &parsed);

	return error_to_public(
		error ? error : perfctr_event_resolve_generic(&parsed, event));
}

void perfctr_event_describe(const struct perfctr_set_event *event, char *name,
			    size_t size)
{
	const struct generic_event *known =
		find_encoding(event->type, event->config);

	if (known)
		snprintf(name, size, "%s", known->name);
	else if (event->type == PERF_TYPE_RAW)
		snprintf(name, size, "r%llx", event->config);
	else
		snprintf(name, size, "event 0x%llx of type %u", event->config,
			 event->type);
}

/* Moves *@text past the number and the spaces around it. */
static bool parse_cpu(const char **text, unsigned long *cpu)
{
	const char *digits = text_skip_spaces(*text);
	char *end;

	if (!strspn(digits, DIGITS))
		return false;
	*cpu = strtoul(digits, &end, 10);
	*text = text_skip_spaces(end);
	return *cpu < PERFCTR_CPU_WORDS * 32;
}

int perfctr_cpu_list_parse(const char *list, uint32_t mask[PERFCTR_CPU_WORDS])
{
	const char *text = text_skip_spaces(list);
	unsigned long cpu, last;

	memset(mask, 0, PERFCTR_CPU_WORDS * sizeof(*mask));
	if (!*text)
		return 0;
	while (parse_cpu(&text, &cpu)) {
		last = cpu;
		if (*text == '-') {
			text++;
			if (!parse_cpu(&text, &last) || last < cpu)
				break;
		}
		for (; cpu <= last; cpu++)
			mask[cpu / 32] |= 1U << cpu % 32;
		if (!*text)
			return 0;
		if (*text++ != ',')
			break;
	}
	return perfctr_error_set(
		EINVAL,
		"bad CPU list '%.200s': it takes numbers below %d and rising ranges; write it like 0,2-5",
		list, PERFCTR_CPU_WORDS * 32);
}
