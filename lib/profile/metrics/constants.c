// SPDX-License-Identifier: LGPL-2.1-or-later
/* What perf's formulas may ask about the machine, as in #smt_on. */
#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "internal.h"
#include "lib/trace/clock.h"
#include "lib/util/text.h"

#define CPUS "/sys/devices/system/cpu/"

/* A unit's list of CPUs is the same for all of them, and begins with the first. */
static double count_units(const char *list)
{
	char pattern[128], text[32];
	unsigned int count = 0;
	glob_t found;

	sprintf(pattern, CPUS "cpu[0-9]*/topology/%s", list);
	if (glob(pattern, GLOB_NOSORT, NULL, &found))
		return NAN;
	for (size_t i = 0; i < found.gl_pathc; i++)
		count +=
			text_read_line(found.gl_pathv[i], text, sizeof(text)) &&
			atoi(text) ==
				atoi(found.gl_pathv[i] + strlen(CPUS "cpu"));
	globfree(&found);
	return count;
}

/* The number in the first file that matches, or NaN. */
static double read_first(const char *pattern)
{
	char text[32] = "";
	glob_t found;

	if (glob(pattern, 0, NULL, &found))
		return NAN;
	text_read_line(found.gl_pathv[0], text, sizeof(text));
	globfree(&found);
	return *text ? strtoul(text, NULL, 0) : NAN;
}

static double smt_on(void)
{
	return read_first(CPUS "smt/active") == 1;
}

static double num_cpus(void)
{
	return sysconf(_SC_NPROCESSORS_CONF);
}

static double num_cpus_online(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN);
}

static double num_cores(void)
{
	return count_units("core_cpus_list");
}

static double num_packages(void)
{
	return count_units("package_cpus_list");
}

static double num_dies(void)
{
	return fmax(count_units("die_cpus_list"), num_packages());
}

static double has_pmem(void)
{
	return !access("/sys/firmware/acpi/tables/NFIT", F_OK);
}

static double slots(void)
{
	return read_first("/sys/bus/event_source/devices/*/caps/slots") ?: NAN;
}

static double system_tsc_freq(void)
{
	struct trace_clock clock;

	trace_measure_clock(&clock);
	return clock.hz;
}

#define CONSTANT(function)                    \
	{                                     \
#function, function, 0, false \
	}

int metric_constant(const char *name, bool system_wide, double *value)
{
	static struct {
		const char *name;
		double (*find)(void);
		_Atomic double value;
		_Atomic bool is_known;
	} constants[] = {
		CONSTANT(smt_on),	   CONSTANT(num_cpus),
		CONSTANT(num_cpus_online), CONSTANT(num_cores),
		CONSTANT(num_packages),	   CONSTANT(num_dies),
		CONSTANT(has_pmem),	   CONSTANT(slots),
		CONSTANT(system_tsc_freq),
	};
	/* Whether the counts are of whole cores. */
	bool is_core_wide = text_equal(name, "core_wide");

	for (size_t i = 0; i < sizeof(constants) / sizeof(*constants); i++) {
		if (!text_equal(is_core_wide ? "smt_on" : name,
				constants[i].name))
			continue;
		if (!constants[i].is_known)
			constants[i].value = constants[i].find();
		constants[i].is_known = true;
		*value = constants[i].value;
		if (is_core_wide)
			*value = system_wide || !*value;
		return 0;
	}
	return error_explain(
		ENOENT,
		"unknown constant '#%s'; perfctr-events(7) lists those that there are",
		name);
}
