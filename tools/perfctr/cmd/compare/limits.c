// SPDX-License-Identifier: LGPL-2.1-or-later
/* --fail-above: a list of PERCENT, EVENT=PERCENT and [EVENT]@REGION=PERCENT. */
#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

#include "cli/message.h"
#include "compare.h"
#include "lib/util/text.h"

static int parse_item(struct limit *limit, char *item)
{
	const char *typed = strdupa(item);
	char *equals = strrchr(item, '='), *number = equals ? equals + 1 : item,
	     *end, *at;

	limit->percent = strtod(number, &end);
	if (end == number || end[strspn(end, " \t\r\n%")] ||
	    !isfinite(limit->percent) || limit->percent < -100 ||
	    equals == item)
		return fail_usage(
			"--fail-above takes a percentage like 2 or 0.5, or items like cycles=5 and instructions@solve=1, not '%s'",
			typed);
	if (!equals)
		return 0;
	*equals = '\0';
	at = strchr(item, '@');
	if (at) {
		*at = '\0';
		limit->region = text_trim(at + 1);
	}
	limit->event = *text_trim(item) ? text_trim(item) : NULL;
	return 0;
}

/* As in cycles=0,5. */
static bool has_decimal_comma(const char *text)
{
	for (const char *at = text; (at = strchr(at, '='));) {
		size_t whole;

		at = text_skip_spaces(at + 1);
		whole = strspn(at, "+-0123456789");
		if (whole && at[whole] == ',' &&
		    isdigit((unsigned char)at[whole + 1]) &&
		    at[whole + 1 + strcspn(at + whole + 1, ",=")] != '=')
			return true;
	}
	return false;
}

int limits_parse(struct limits *limits, const char *text)
{
	char *rest, *item;

	if (!text)
		return 0;
	rest = limits->text = allocated(strdup(text));
	limits->all = allocated(calloc(strlen(text) + 1, sizeof(*limits->all)));
	while ((item = strsep(&rest, ",")))
		if ((*text_trim(item) || !limits->count) &&
		    parse_item(&limits->all[limits->count++], text_trim(item)))
			return -EINVAL;
	/* 0,5 is how half of the world writes a half. */
	if (has_decimal_comma(text))
		return fail_usage(
			"--fail-above '%s' can be read in two ways; write a fraction with a point, or put the limit for everything first",
			text);
	for (unsigned int i = 1; i < limits->count; i++)
		if (!limits->all[i].event && !limits->all[i].region &&
		    limits->all[i].percent != limits_general(limits))
			return fail_usage(
				"--fail-above has two limits for everything in '%s'; write a fraction with a point",
				text);
	return 0;
}

bool limits_name_regions(const struct limits *limits)
{
	for (unsigned int i = 0; i < limits->count; i++)
		if (limits->all[i].region)
			return true;
	return false;
}

/* Modes that the limit leaves out may be any. */
static bool is_event(const char *name, const char *wanted)
{
	size_t length = strlen(wanted);

	return !strncasecmp(name, wanted, length) &&
	       (!name[length] ||
		(name[length] == ':' &&
		 !name[length + 1 + strspn(name + length + 1, "ukh")]));
}

bool event_is_steady(const char *name)
{
	static const char *const steady[] = {
		"instructions",	       "branches",
		"branch-instructions", "PAPI_TOT_INS",
		"PAPI_BR_INS",	       "inst_retired",
		"inst_retired.any",    "br_inst_retired.all_branches",
	};

	for (size_t i = 0; i < sizeof(steady) / sizeof(*steady); i++)
		if (is_event(name, steady[i]))
			return true;
	return false;
}

/* By its whole path, or by any end of that. */
static bool is_region(const char *path, const char *pattern)
{
	while (*path) {
		if (!strcmp(pattern, path) || !fnmatch(pattern, path, 0))
			return true;
		path = strchrnul(path, '/');
		path += !!*path;
	}
	return false;
}

/* Returns how specific the limit is, or -1 if it is not for the measure. */
static int match(const struct limits *limits, const struct limit *limit,
		 const struct measure *measure)
{
	const char *event = limit->event, *region = limit->region;

	/* A bare name may be a region's. */
	if (event && !region && !is_event(measure->name, event)) {
		region = event;
		event = NULL;
	}
	if (event ? !is_event(measure->name, event) :
		    measure->is_metric || (limits->prefers_steady &&
					   !event_is_steady(measure->name)))
		return -1;
	if (region ? !is_region(measure->region, region) :
		     *measure->region && !limits->lacks_whole_run)
		return -1;
	return 2 * !!region + !!event;
}

double limits_find(struct limits *limits, const struct measure *measure)
{
	double percent = NAN;
	int best = 0;

	for (struct limit *limit = limits->all;
	     limit < limits->all + limits->count; limit++) {
		int score = match(limits, limit, measure);

		limit->is_used |= score >= 0;
		if (score < best)
			continue;
		best = score;
		percent = limit->percent;
	}
	return percent;
}

double limits_general(const struct limits *limits)
{
	for (unsigned int i = 0; i < limits->count; i++)
		if (!limits->all[i].event && !limits->all[i].region)
			return limits->all[i].percent;
	return NAN;
}

int limits_check_used(const struct limits *limits)
{
	for (const struct limit *limit = limits->all;
	     limit < limits->all + limits->count; limit++)
		if (!limit->is_used)
			return fail(
				"the limit %s%s%s%s%g applies to nothing that was measured; check its spelling, and -e",
				limit->event ?: "", limit->region ? "@" : "",
				limit->region ?: "",
				limit->event || limit->region ? "=" : "",
				limit->percent);
	return 0;
}

void limits_free(struct limits *limits)
{
	free(limits->all);
	free(limits->text);
}
