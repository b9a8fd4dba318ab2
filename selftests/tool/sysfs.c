// SPDX-License-Identifier: LGPL-2.1-or-later
/* Names from sysfs, on a made-up tree in a private mount namespace. */
#include <libgen.h>
#include <limits.h>
#include <perfctr/metrics.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "../common/guest.h"
#include "expect.h"

#define ROOT "/sys/bus/event_source/devices"
#define ONE_PMU PERFCTR_EVENT_ONE_PMU

static const char *const tree[][2] = {
	{ "cpu_core/type", "4" },
	{ "cpu_core/cpus", "0" },
	{ "cpu_core/format/event", "config:0-7,32-35" },
	{ "cpu_core/format/umask", "config:8-15" },
	{ "cpu_core/format/inv", "config:23" },
	{ "cpu_core/format/ldlat", "config1:0-15" },
	{ "cpu_core/format/far", "config3:0-7" },
	{ "cpu_core/events/agreed", "event=0x3c" },
	{ "cpu_core/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3" },
	{ "cpu_core/events/differs", "event=0x01" },
	{ "cpu_core/events/open", "event=0x05,umask=?" },
	{ "cpu_core/events/slots", "event=0x00,umask=0x4" },
	{ "cpu_core/events/topdown-retiring", "event=0x00,umask=0x80" },
	{ "cpu_atom/type", "10" },
	{ "cpu_atom/cpus", "1" },
	{ "cpu_atom/format/event", "config:0-7" },
	{ "cpu_atom/format/umask", "config:8-15" },
	{ "cpu_atom/events/agreed", "event=0x3c" },
	{ "cpu_atom/events/differs", "event=0x02" },
	{ "cpu_atom/events/topdown-retiring", "event=0xc2,umask=0x0" },
	{ "power/type", "20" },
	{ "power/cpumask", "0" },
	{ "power/format/event", "config:0-7" },
	{ "power/events/energy-pkg", "event=0x02" },
	{ "power/events/energy-pkg.scale", "2.3283064365386962890625e-10" },
	{ "power/events/energy-pkg.unit", "Joules" },
	{ "perfctr/type", "21" },
	{ "uncore_cbox_0/type", "22" },
	{ "uncore_cbox_0/cpumask", "0" },
	/* A newer libpfm4 knows a PMU by this file. */
	{ "uncore_cbox_0/perf_event_mux_interval_ms", "4" },
};

static struct perfctr_set_event event;

static void __attribute__((constructor)) plant_tree(void)
{
	char path[PATH_MAX];
	unsigned int i;
	FILE *file;

	MUST(!unshare(CLONE_NEWNS));
	MUST(!mount(NULL, "/sys", NULL, MS_REC | MS_PRIVATE, NULL));
	MUST(!mount("none", ROOT, "tmpfs", 0, NULL) && !chdir(ROOT));
	for (i = 0; i < ARRAY_SIZE(tree); i++) {
		mkdir(dirname(strcpy(path, tree[i][0])), 0755);
		file = fopen(tree[i][0], "w");
		MUST(file && fprintf(file, "%s\n", tree[i][1]) &&
		     !fclose(file));
	}
}

TEST(terms_fill_the_bits_of_their_format)
{
	EXPECT_EVENT("cpu_core/event=0x1c2,umask=17,inv/", 4, 0x1008011c2);
	EXPECT_EQ(PERFCTR_EVENT_USER | ONE_PMU, event.flags);
	EXPECT_EVENT(" CPU_Atom / Event = 010 / k", 10, 10);
	EXPECT_EQ(PERFCTR_EVENT_KERNEL, event.flags);
	EXPECT_EVENT("cpu_atom/config=0x1234,config2=7/:u", 10, 0x1234);
	EXPECT_EQ(7, event.config2);
	EXPECT_EVENT("cpu_atom/r1a8/", 10, 0x1a8);
}

TEST(later_terms_override_an_alias)
{
	EXPECT_EVENT("cpu_core/mem-loads/", 4, 0x1cd);
	EXPECT_EQ(3, event.config1);
	EXPECT_EVENT("cpu_core/MEM-LOADS,ldlat=32/", 4, 0x1cd);
	EXPECT_EQ(32, event.config1);
	EXPECT_EVENT("mem-loads/ldlat=16,period=7/", 4, 0x1cd);
	EXPECT_EQ(16, event.config1);
	EXPECT_EQ(7, event.period);
	EXPECT_EVENT("cpu_core/open,umask=2/", 4, 0x205);
	EXPECT_REFUSAL("cpu_core/open/", EINVAL, "umask=N");
}

TEST(a_bare_alias_counts_on_the_core_types_that_have_it)
{
	EXPECT_EVENT("agreed", PERF_TYPE_RAW, 0x3c);
	EXPECT_EQ(0, event.flags & ONE_PMU);
	EXPECT_EVENT("mem-loads", 4, 0x1cd);
	EXPECT_NE(0, event.flags & ONE_PMU);
	EXPECT_REFUSAL("differs", EINVAL,
		       "cpu_atom/differs/ or cpu_core/differs/");
}

TEST(cpu_with_an_alias_takes_no_types_code_for_another)
{
	EXPECT_EVENT("cpu/agreed/", PERF_TYPE_RAW, 0x3c);
	EXPECT_EQ(0, event.flags & ONE_PMU);
	EXPECT_EVENT("cpu/mem-loads/", 4, 0x1cd);
	EXPECT_NE(0, event.flags & ONE_PMU);
	EXPECT_REFUSAL("cpu/differs/", EINVAL,
		       "cpu_atom/differs/ or cpu_core/differs/");
	EXPECT_REFUSAL("cpu/energy-pkg/", ENOENT, "unknown term");
}

TEST(cpu_means_every_core_type)
{
	EXPECT_EVENT("cpu/event=0xc0/", PERF_TYPE_RAW, 0xc0);
	EXPECT_EQ(0, event.flags & ONE_PMU);
	EXPECT_EVENT("cpu_atom/instructions/", PERF_TYPE_HARDWARE,
		     10ULL << 32 | PERF_COUNT_HW_INSTRUCTIONS);
}

TEST(topdown_fields_of_perf_metrics_are_refused_by_name)
{
	EXPECT_REFUSAL("cpu_core/topdown-retiring/", EOPNOTSUPP,
		       "topdown-retiring/: this is no counter");
	EXPECT_REFUSAL("topdown-retiring", EOPNOTSUPP, "PERF_METRICS");
	EXPECT_EVENT("cpu_atom/topdown-retiring/", 10, 0xc2);
	EXPECT_EVENT("slots", 4, 0x400);
}

TEST(bad_terms_are_named)
{
	EXPECT_REFUSAL("cpu_atom/event=256/", EINVAL, "maximum is 0xff");
	EXPECT_REFUSAL("cpu_atom/event=c0/", EINVAL, "hex after 0x");
	EXPECT_REFUSAL("cpu_atom/event=-1/", EINVAL, "not '-1'");
	EXPECT_REFUSAL("cpu_atom/event=/", EINVAL, "not ''");
	EXPECT_REFUSAL("cpu_atom/evnet=1/", ENOENT, "mean 'event'?");
	EXPECT_REFUSAL("cpu_atm/event=1/", ENOENT, "mean 'cpu_atom'?");
	EXPECT_REFUSAL("energy-pgk", ENOENT, "mean 'energy-pkg'?");
	EXPECT_REFUSAL("cpu_atom/event=1", EINVAL, "pmu/term=value");
	EXPECT_REFUSAL("cpu_atom//", EINVAL, "no terms");
	EXPECT_REFUSAL("cpu_atom/cycles,umask=1/", EINVAL, "no other terms");
	EXPECT_REFUSAL("cpu_core/far=1/", EOPNOTSUPP, "outside config");
	EXPECT_REFUSAL("perfctr/config=0/", ENOENT, "unknown PMU");
}

#ifdef __x86_64__
/* The opcode of a demand read is 0x182, and the driver wants it from bit 52 up. */
TEST(an_uncore_events_second_filter_is_kept)
{
	/* libpfm4 looks for the unit there too. */
	ASSERT_EQ(0, mount(ROOT, "/sys/devices", NULL, MS_BIND, NULL));
	setenv("LIBPFM_FORCE_PMU", "hswep_unc_cbo0", 1);
	EXPECT_EVENT("hswep_unc_cbo0::UNC_C_TOR_INSERTS:OPC_DRD", 22, 0x835);
	EXPECT_EQ(0x182ULL << 52, event.config1);
	umount("/sys/devices");
}
#endif

TEST(a_scale_turns_counts_into_units)
{
	struct perfctr_event_list *list = perfctr_event_list_parse(NULL);
	struct perfctr_metric *watts =
		perfctr_metric_new("watts={power/energy-pkg/}/seconds");
	struct perfctr_count count = { .value = 30ULL << 32 };
	const char *unit;
	double value;

	ASSERT_EQ(0,
		  perfctr_metric_bind(watts, list, PERFCTR_METRIC_ADD_EVENTS));
	EXPECT_TRUE(perfctr_event_list_scale(list, 0, &unit) == 0x1p-32);
	EXPECT_STREQ("Joules", unit);
	EXPECT_EQ(0, perfctr_metric_evaluate(watts, &count, 2, &value));
	EXPECT_TRUE(value == 15);
}

TEST_HARNESS_MAIN
