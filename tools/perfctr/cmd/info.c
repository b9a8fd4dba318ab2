// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr info: what the driver says of itself and of the machine. */
#include <glob.h>
#include <libperfctr.h>
#include <perfctr/set.h>
#include <string.h>

#include "cli/listing.h"
#include "cli/subcommand.h"
#include "sysfile.h"

/* JSON has a key for each fact, where text and CSV have a row. */
struct facts {
	struct result *result;
	struct result_table *table;
};

static struct result_row *add_fact(const struct facts *facts, const char *name)
{
	struct result_row *row = result_row(facts->table);

	result_string(row, "name", name);
	return row;
}

static void put_string(const struct facts *facts, const char *name,
		       const char *text)
{
	result_string(result_top(facts->result), name, text);
	result_string(add_fact(facts, name), "value", text);
}

static void put_number(const struct facts *facts, const char *name, long value)
{
	result_number(result_top(facts->result), name, value);
	result_number(add_fact(facts, name), "value", value);
}

static void put_driver(const struct facts *facts,
		       const struct perfctr_info *info)
{
	char features[32], cpus[4096];

	snprintf(features, sizeof(features), "%s%s%s",
		 info->cpu_features & PERFCTR_FEATURE_RDPMC ? " rdpmc" : "",
		 info->cpu_features & PERFCTR_FEATURE_RDTSC ? " rdtsc" : "",
		 info->cpu_features & PERFCTR_FEATURE_PCINT ? " pcint" : "");
	sysfile_line("/sys/devices/system/cpu/online", cpus, sizeof(cpus));
	put_string(facts, "driver_version",
		   result_keep(facts->result, "%.31s", info->driver_version));
	put_string(facts, "abi_version",
		   result_keep(facts->result, "0x%08x", info->abi_version));
	put_string(facts, "cpu_name", perfctr_info_cpu_name(info));
	put_number(facts, "cpu_type", info->cpu_type);
	put_string(facts, "cpu_features", features + !!*features);
	put_number(facts, "cpu_khz", info->cpu_khz);
	put_string(facts, "cpus_online", cpus);
}

static void put_counters(const struct facts *facts,
			 const struct perfctr_machine *machine)
{
	put_number(facts, "nr_core_pmus", machine->nr_core_pmus);
	put_number(facts, "nr_counters", machine->nr_counters);
	put_number(facts, "nr_fixed_counters", machine->nr_fixed_counters);
	put_number(facts, "counter_width", machine->counter_width);
	put_number(facts, "fast_read", machine->fast_read);
}

static void put_limits(const struct facts *facts)
{
	glob_t paths;
	size_t i;

	if (glob("/sys/module/perfctr/parameters/m[ai][xn]_*", 0, NULL, &paths))
		return;
	for (i = 0; i < paths.gl_pathc; i++)
		put_number(facts,
			   result_keep(facts->result, "%s",
				       basename(paths.gl_pathv[i])),
			   sysfile_number(paths.gl_pathv[i], 0));
	globfree(&paths);
}

static int run_info(const struct options *options)
{
	static const struct result_column columns[] = {
		{ .name = "name", .width = 18 },
		{ .name = "value", .gap = 1 },
		{}
	};
	struct perfctr_machine machine;
	struct perfctr_info info;
	struct facts facts;

	if (perfctr_get_machine(&machine) || perfctr_get_info(&info))
		return fail_library();
	facts.result = result_new();
	facts.table = result_table(result_top(facts.result), NULL);
	result_text_columns(facts.table, columns);
	result_csv_columns(facts.result, "name,value,version");
	put_driver(&facts, &info);
	put_counters(&facts, &machine);
	put_limits(&facts);
	return listing_show(options, facts.result);
}

SUBCOMMAND(info, .summary = "describe the driver and the counters",
	   .help = "Describe the driver, the counters and the module's limits.",
	   .run = run_info);
