// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr info: what the driver says of itself and of the machine. */
#include <glob.h>
#include <libperfctr.h>
#include <perfctr/set.h>
#include <stdarg.h>
#include <string.h>

#include "listing.h"
#include "subcommand.h"
#include "sysfile.h"

static const char help[] =
	"Usage: perfctr info [OPTION]...\n"
	"Describe the driver, the counters and the module's limits.\n"
	"\n"
	"      --format FORMAT  text, csv or json\n";

static void put(enum listing_format format, const char *key, bool is_number,
		const char *pattern, ...) __attribute__((format(printf, 4, 5)));

static void put(enum listing_format format, const char *key, bool is_number,
		const char *pattern, ...)
{
	va_list arguments;
	char value[4096];

	va_start(arguments, pattern);
	vsnprintf(value, sizeof(value), pattern, arguments);
	va_end(arguments);
	if (format == LISTING_TEXT) {
		printf("%-18s %s\n", key, value);
	} else if (format == LISTING_CSV) {
		fputs(key, stdout);
		listing_csv_string(stdout, value);
		printf(",%d\n", LISTING_VERSION);
	} else if (is_number) {
		printf(", \"%s\": %s", key, value);
	} else {
		listing_json_string(stdout, key, value);
	}
}

static void put_driver(enum listing_format format,
		       const struct perfctr_info *info)
{
	char features[32], cpus[4096];

	snprintf(features, sizeof(features), "%s%s%s",
		 info->cpu_features & PERFCTR_FEATURE_RDPMC ? " rdpmc" : "",
		 info->cpu_features & PERFCTR_FEATURE_RDTSC ? " rdtsc" : "",
		 info->cpu_features & PERFCTR_FEATURE_PCINT ? " pcint" : "");
	sysfile_line("/sys/devices/system/cpu/online", cpus, sizeof(cpus));
	put(format, "driver_version", false, "%.31s", info->driver_version);
	put(format, "abi_version", false, "0x%08x", info->abi_version);
	put(format, "cpu_name", false, "%s", perfctr_info_cpu_name(info));
	put(format, "cpu_type", true, "%u", info->cpu_type);
	put(format, "cpu_features", false, "%s", features + !!*features);
	put(format, "cpu_khz", true, "%u", info->cpu_khz);
	put(format, "cpus_online", false, "%s", cpus);
}

static void put_counters(enum listing_format format,
			 const struct perfctr_machine *machine)
{
	put(format, "nr_core_pmus", true, "%u", machine->nr_core_pmus);
	put(format, "nr_counters", true, "%u", machine->nr_counters);
	put(format, "nr_fixed_counters", true, "%u",
	    machine->nr_fixed_counters);
	put(format, "counter_width", true, "%u", machine->counter_width);
	put(format, "fast_read", true, "%u", machine->fast_read);
}

static void put_limits(enum listing_format format)
{
	glob_t paths;
	size_t i;

	if (glob("/sys/module/perfctr/parameters/m[ai][xn]_*", 0, NULL, &paths))
		return;
	for (i = 0; i < paths.gl_pathc; i++)
		put(format, basename(paths.gl_pathv[i]), true, "%ld",
		    sysfile_number(paths.gl_pathv[i], 0));
	globfree(&paths);
}

static int info_main(int argc, char **argv)
{
	enum listing_format format = listing_only_option(argc, argv, help);
	struct perfctr_machine machine;
	struct perfctr_info info;

	if (perfctr_get_machine(&machine) || perfctr_get_info(&info))
		return fail_library();
	if (format == LISTING_JSON)
		printf("{\"version\": %d", LISTING_VERSION);
	if (format == LISTING_CSV)
		puts("name,value,version");
	put_driver(format, &info);
	put_counters(format, &machine);
	put_limits(format);
	if (format == LISTING_JSON)
		puts("}");
	return 0;
}
SUBCOMMAND(info, "describe the driver and the counters", info_main);
