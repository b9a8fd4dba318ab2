// SPDX-License-Identifier: LGPL-2.1-or-later
/* perf's generic event names, and lists of CPUs. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>

#include "device.h"
#include "events.h"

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
};

const char *perfctr_event_generic_name(unsigned int index)
{
	return index < ARRAY_SIZE(generic_events) ? generic_events[index].name :
						    NULL;
}

/* Not tolower(): in a Turkish locale that leaves the I of INSTRUCTIONS. */
static int lower(char letter)
{
	return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool spells(const char *text, size_t length, const char *name)
{
	if (!name)
		return false;
	for (; length; length--)
		if (lower(*text++) != lower(*name++))
			return false;
	return !*name;
}

static bool look_up(const char *name, size_t length,
		    struct perfctr_set_event *event)
{
	const struct generic_event *known = generic_events;

	for (; known < generic_events + ARRAY_SIZE(generic_events); known++) {
		if (spells(name, length, known->name) ||
		    spells(name, length, known->alias)) {
			event->type = known->type;
			event->config = known->config;
			return true;
		}
	}
	if (length < 2 || length > 1 + 16 || lower(*name) != 'r' ||
	    strspn(name + 1, HEX_DIGITS) != length - 1)
		return false;
	event->type = PERF_TYPE_RAW;
	event->config = strtoull(name + 1, NULL, 16);
	return true;
}

/* Returns 0 if there is a stray letter, or none. */
static uint32_t parse_domains(const char *letters)
{
	uint32_t flags = 0;

	for (; *letters; letters++) {
		if (lower(*letters) == 'u')
			flags |= PERFCTR_EVENT_USER;
		else if (lower(*letters) == 'k')
			flags |= PERFCTR_EVENT_KERNEL;
		else if (lower(*letters) == 'h')
			flags |= PERFCTR_EVENT_HYPERVISOR;
		else if (!perfctr_is_space(*letters))
			return 0;
	}
	return flags;
}

int perfctr_event_parse(const char *name, struct perfctr_set_event *event)
{
	const char *colon;
	size_t length;

	name += perfctr_count_spaces(name);
	colon = strchrnul(name, ':');
	length = colon - name;
	while (length && perfctr_is_space(name[length - 1]))
		length--;

	*event = (struct perfctr_set_event){ 0 };
	if (!look_up(name, length, event))
		return perfctr_error_set(
			ENOENT,
			"unknown event '%.*s': it is neither a generic name nor rNNN; 'perfctr list' shows the names",
			length > 200 ? 200 : (int)length, name);
	/* Beside other capitals it cannot be perf's letter. */
	if (strchr(colon, 'H') && !strpbrk(colon, "UK"))
		return perfctr_error_set(
			EINVAL,
			"bad domains in '%.200s': perf's :H, for the host, is always in force; leave it out, or use :h for the hypervisor",
			name);
	event->flags = *colon ? parse_domains(colon + 1) : PERFCTR_EVENT_USER;
	if (!event->flags)
		return perfctr_error_set(
			EINVAL,
			"bad domains in '%.200s': after the colon use u (user), k (kernel) or h (hypervisor)",
			name);
	return 0;
}

void perfctr_event_describe(const struct perfctr_set_event *event, char *name,
			    size_t size)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(generic_events); i++) {
		if (generic_events[i].type == event->type &&
		    generic_events[i].config == event->config) {
			snprintf(name, size, "%s", generic_events[i].name);
			return;
		}
	}
	if (event->type == PERF_TYPE_RAW)
		snprintf(name, size, "r%llx", event->config);
	else
		snprintf(name, size, "event 0x%llx of type %u", event->config,
			 event->type);
}

/* Moves *@text past the number and the spaces around it. */
static bool parse_cpu(const char **text, unsigned long *cpu)
{
	const char *digits = *text + perfctr_count_spaces(*text);
	char *end;

	if (!strspn(digits, DIGITS))
		return false;
	*cpu = strtoul(digits, &end, 10);
	*text = end + perfctr_count_spaces(end);
	return *cpu < PERFCTR_CPU_WORDS * 32;
}

int perfctr_cpu_list_parse(const char *list, uint32_t mask[PERFCTR_CPU_WORDS])
{
	const char *text = list + perfctr_count_spaces(list);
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
