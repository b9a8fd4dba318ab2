// SPDX-License-Identifier: LGPL-2.1-or-later
#include "filter.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "lib/util/text.h"

/* A file can have a symbol that is longer than the stack. */
#define MAX_SEARCHED_NAME 65536

/* Returns what follows, and leaves @value as it is if there is no number. */
static char *scan_time(char *text, double *value, bool *is_share)
{
	static const struct {
		const char *unit;
		double seconds;
	} units[] = { { "%", 0.01 }, { "us", 1e-6 }, { "ms", 1e-3 },
		      { "min", 60 }, { "s", 1 },     { "", 1 } };
	unsigned int i = 0;

	text = text_skip_spaces(text);
	if (!*text || !strchr("0123456789.", *text))
		return text;
	*value = strtod(text, &text);
	text = text_skip_spaces(text);
	while (strncasecmp(text, units[i].unit, strlen(units[i].unit)))
		i++;
	*value *= units[i].seconds;
	*is_share |= !i;
	return text_skip_spaces(text + strlen(units[i].unit));
}

static int parse_times(struct filter *filter, const char *text)
{
	bool from_share = false, to_share = false;
	char *rest = scan_time((char *)text, &filter->from, &from_share);
	bool is_range = *rest == ',' || *rest == '-';

	filter->to = INFINITY;
	if (is_range)
		rest = scan_time(rest + 1, &filter->to, &to_share);
	filter->has_times = true;
	filter->times_are_shares = from_share || to_share;
	if (!is_range || *rest || filter->from >= filter->to ||
	    (from_share != to_share && filter->from && isfinite(filter->to)))
		return fail_usage(
			"--time takes a start and a later end, like 0.5,2 or 100ms, or 10%%-20%%; not '%s'",
			text);
	return 0;
}

bool filter_is_given(const struct options *options)
{
	return options->symbols || options->dsos || options->comms ||
	       options->pids.count || options->tids.count || options->cpus ||
	       options->time;
}

int filter_parse(struct filter *filter, const struct options *options)
{
	*filter = (struct filter){ .functions = options->symbols,
				   .modules = options->dsos,
				   .comms = options->comms,
				   .pids = &options->pids,
				   .tids = &options->tids,
				   .has_cpus = options->cpus };
	if (options->cpus &&
	    perfctr_cpu_list_parse(options->cpus, filter->cpus))
		return fail_usage("%s", perfctr_error_message());
	return options->time ? parse_times(filter, options->time) : 0;
}

static uint64_t to_time(const struct filter *filter, double typed,
			const struct perfctr_recording_info *info)
{
	double length = info->last_time - info->first_time;
	double ns = typed * (filter->times_are_shares ? length : 1e9);

	/* Far beyond the end, it is a time as perf script prints it. */
	if (ns > length && ns >= info->first_time - length)
		return ns < 1e19 ? (uint64_t)ns : UINT64_MAX;
	return info->first_time + (uint64_t)fmin(ns, length + 1);
}

void filter_start(struct filter *filter,
		  const struct perfctr_recording_info *info)
{
	filter->from_ns = to_time(filter, filter->from, info);
	filter->to_ns = to_time(filter, filter->to, info);
}

static bool has_id(const struct id_list *list, int id)
{
	for (unsigned int i = 0; list && i < list->count; i++)
		if (list->ids[i] == id)
			return true;
	return !list || !list->count;
}

bool filter_takes_sample(const struct filter *filter,
			 const struct perfctr_sample *sample)
{
	unsigned int cpu = sample->cpu;

	if (filter->has_times &&
	    (sample->time < filter->from_ns || sample->time > filter->to_ns))
		return false;
	if (filter->has_cpus && (cpu / 32 >= PERFCTR_CPU_WORDS ||
				 !(filter->cpus[cpu / 32] >> cpu % 32 & 1)))
		return false;
	return has_id(filter->pids, sample->pid) &&
	       has_id(filter->tids, sample->tid);
}

/* The commas within a function's brackets are part of its name. */
static char *next_name(char **rest)
{
	char *name = *rest, *end = name;

	if (!name)
		return NULL;
	for (int depth = 0; *end && (*end != ',' || depth > 0); end++)
		depth += !!strchr("(<[", *end) - !!strchr(")>]", *end);
	*rest = *end ? end + 1 : NULL;
	*end = '\0';
	return text_trim(name);
}

bool filter_has_name(const char *list, const char *name)
{
	char *rest = list ? strdupa(list) : NULL, *wanted;

	while ((wanted = next_name(&rest)))
		if (!strcmp(wanted, name) ||
		    (strpbrk(wanted, "*?") && !fnmatch(wanted, name, 0)))
			return true;
	return !list;
}

bool filter_has_function(const char *list, const char *name, const char *brief)
{
	char *bare, *to;
	int depth = 0;

	if (filter_has_name(list, name) || filter_has_name(list, brief))
		return true;
	to = bare = strndupa(brief, MAX_SEARCHED_NAME);
	brief = bare;
	/* Without template arguments, and what the compiler adds to a clone. */
	for (const char *at = brief; *at && (*at != '.' || depth); at++) {
		depth += *at == '<';
		if (!depth)
			*to++ = *at;
		depth -= *at == '>' && depth;
	}
	*to = '\0';
	while (!filter_has_name(list, bare)) {
		bare = strstr(bare, "::");
		if (!bare)
			return false;
		bare += 2;
	}
	return true;
}
