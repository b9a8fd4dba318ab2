// SPDX-License-Identifier: LGPL-2.1-or-later
/* Expected encodings are from <linux/perf_event.h> and the vendors' manuals. */
#include <VtuneApi.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <locale.h>
#include <perfmon/pfmlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "expect.h"

#define USER PERFCTR_EVENT_USER
#define KERNEL PERFCTR_EVENT_KERNEL

static struct perfctr_set_event event;

TEST(generic_and_raw_names_are_encoded)
{
	EXPECT_EVENT("branch-misses", PERF_TYPE_HARDWARE,
		     PERF_COUNT_HW_BRANCH_MISSES);
	EXPECT_EQ(USER, event.flags);
	EXPECT_EVENT("LLC-store-misses:k", PERF_TYPE_HW_CACHE, 0x10102);
	EXPECT_EQ(KERNEL, event.flags);
	EXPECT_EVENT("r1a8:u:k", PERF_TYPE_RAW, 0x1a8);
	EXPECT_EQ(USER | KERNEL, event.flags);
	EXPECT_EVENT("PAPI_BR_INS", PERF_TYPE_HARDWARE,
		     PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
}

TEST(case_and_spaces_do_not_matter_even_in_turkish)
{
	ASSERT_NE(NULL, setlocale(LC_ALL, "tr_TR"));
	EXPECT_EVENT(" \tINSTRUCTIONS : K \r\n", PERF_TYPE_HARDWARE,
		     PERF_COUNT_HW_INSTRUCTIONS);
	EXPECT_EQ(KERNEL, event.flags);
	EXPECT_EVENT("papi_tot_ins", PERF_TYPE_HARDWARE,
		     PERF_COUNT_HW_INSTRUCTIONS);
}

TEST(vtune_knows_its_names_in_turkish)
{
	VTUNE_EVENT retired = { .name = "Instructions Retired" };
	VTUNE_SAMPLING_PARAMS params = {
		.sizeVtuneSamplingParams = sizeof(params),
		.sizeVtuneEvent = sizeof(retired),
		.samplingType = 1,
		.nEvents = 1,
		.pEvents = &retired,
		.tb5Filename = "",
	};

	ASSERT_NE(NULL, setlocale(LC_ALL, "tr_TR"));
	EXPECT_EQ(VTAPI_START_FAILED, VTStartSampling(&params));
	EXPECT_MESSAGE("name is empty");
}

TEST(a_misspelt_name_gets_a_suggestion)
{
	EXPECT_REFUSAL("cylces", ENOENT, "did you mean 'cycles'?");
	EXPECT_REFUSAL("instr", ENOENT, "did you mean 'instructions'?");
	EXPECT_REFUSAL("cache_misses:u", ENOENT, "mean 'cache-misses'?");
	EXPECT_REFUSAL("PAPI_TOT_INST", ENOENT, "mean 'PAPI_TOT_INS'?");
	EXPECT_REFUSAL("xylophones", ENOENT, "'perfctr list'");
}

TEST(bad_syntax_is_named)
{
	char long_name[2000] = {};

	EXPECT_REFUSAL(" ", EINVAL, "empty");
	EXPECT_REFUSAL("cycles:pp", EINVAL, "':pp' is not a modifier");
	EXPECT_REFUSAL("cycles:H", EINVAL, "perf's :H");
	EXPECT_REFUSAL("{cycles", EINVAL, "braces");
	EXPECT_REFUSAL("r1 2", ENOENT, "'r1 2'");
	EXPECT_REFUSAL("cycles instructions", ENOENT, "commas");
	EXPECT_REFUSAL("cycles,instructions", ENOENT, "unknown");
	EXPECT_REFUSAL("PAPI_FP_OPS", EOPNOTSUPP, "cannot count PAPI_FP_OPS");
	memset(long_name, 'x', sizeof(long_name) - 1);
	EXPECT_REFUSAL(long_name, EINVAL, "too long");
}

TEST(a_hint_never_names_another_cache)
{
	static const char *const names[] = {
		"L2-dcache-loads", "L3-loads",	  "iTLB-stores",
		"l2d-loads",	   "PAPI_L2_ICM", "PAPI_L1_TCM",
	};

	setenv("LIBPFM_FORCE_PMU", "no_such_cpu", 1);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *hint;

		EXPECT_REFUSAL(names[i], ENOENT, "unknown event");
		hint = strstr(perfctr_error_message(), "did you mean");
		if (hint)
			EXPECT_STREQ("", hint);
	}
	EXPECT_REFUSAL("iTLB-laods", ENOENT, "mean 'iTLB-loads'?");
	EXPECT_REFUSAL("L2-misses", ENOENT, "write LLC for L2");
}

TEST(both_parsers_have_one_grammar)
{
	static const struct {
		const char *name;
		uint32_t flags; /* 0 if it is refused */
		uint64_t period;
	} cases[] = {
		{ "cycles:u:k", USER | KERNEL, 0 },
		{ "cycles:", USER, 0 },
		{ "cycles / period = 0x10 / k", KERNEL, 16 },
		{ "cycles/name='a/b,c',period=7/:uk", USER | KERNEL, 7 },
		{ "r8/freq=99/", USER | PERFCTR_EVENT_FREQUENCY, 99 },
		{ "cycles:H", 0, 0 },
		{ "cycles//H", 0, 0 },
		{ "cycles:pp", 0, 0 },
		{ "cycles/period=9/pp", 0, 0 },
		{ "cycles/period=many/", 0, 0 },
		{ "cycles/period/", 0, 0 },
		{ "cycles/name=/", 0, 0 },
		{ "cycles/umask=1/", 0, 0 },
		{ "cycles/u", 0, 0 },
		{ "{cycles,cs}", 0, 0 },
	};
	int (*const parsers[])(const char *, struct perfctr_set_event *) = {
		perfctr_event_parse, perfctr_event_lookup
	};

	for (size_t i = 0; i < 2 * ARRAY_SIZE(cases); i++) {
		int error = parsers[i % 2](cases[i / 2].name, &event) ? errno :
									0;

		ASSERT_EQ(cases[i / 2].flags ? 0 : EINVAL, error)
		TH_LOG("%s: %s", cases[i / 2].name, perfctr_error_message());
		if (error)
			continue;
		EXPECT_EQ(cases[i / 2].flags, event.flags);
		EXPECT_EQ(cases[i / 2].period, event.period);
	}
}

TEST(both_kinds_of_list_open_the_same_set)
{
	const char *names = ",cs,, faults/name='a,b',period=5/ ,";
	struct perfctr_event_list *list = perfctr_event_list_parse(names);
	struct perfctr_set *sets[2];

	ASSERT_NE(NULL, list);
	EXPECT_STREQ("a,b", perfctr_event_list_names(list)[1]);
	EXPECT_EQ(5, perfctr_event_list_events(list)[1].period);
	sets[0] = perfctr_event_list_open(list, NULL);
	sets[1] = perfctr_set_open(names, NULL);
	for (int i = 0; i < 2; i++) {
		ASSERT_NE(NULL, sets[i]);
		EXPECT_EQ(2, perfctr_set_size(sets[i]));
		perfctr_set_close(sets[i]);
	}
	perfctr_event_list_free(list);
}

TEST(libpfm_starts_only_for_a_native_name)
{
	EXPECT_EQ(0, perfctr_event_lookup("PAPI_TOT_CYC", &event));
	EXPECT_EQ(0, perfctr_event_lookup("software/config=2/", &event));
	EXPECT_EQ(PFM_ERR_NOINIT, pfm_find_event("perf::cycles"));
	EXPECT_EVENT("perf::INSTRUCTIONS", PERF_TYPE_HARDWARE,
		     PERF_COUNT_HW_INSTRUCTIONS);
	EXPECT_LE(0, pfm_find_event("perf::cycles"));
}

TEST(generic_names_work_on_a_cpu_that_libpfm_lacks)
{
	setenv("LIBPFM_FORCE_PMU", "no_such_cpu", 1);
	EXPECT_REFUSAL("UOPS_ISSUED", ENOENT, "unknown event");
	EXPECT_EVENT("cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
}

static int deny_perf_event_open(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	       prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		     &(struct sock_fprog){ ARRAY_SIZE(filter), filter });
}

#ifdef __x86_64__
static void use_libpfm4_alone(void)
{
	setenv("LIBPFM_FORCE_PMU", "skl", 1);
	setenv("PERFCTR_CPUID", "none", 1);
}

TEST(native_names_need_no_perf_event_open)
{
	use_libpfm4_alone();
	ASSERT_EQ(0, deny_perf_event_open());
	EXPECT_EVENT("mem_load_retired.l1_miss", PERF_TYPE_RAW, 0x08d1);
	EXPECT_EQ(USER | PERFCTR_EVENT_ONE_PMU, event.flags);
	EXPECT_EVENT("UOPS_ISSUED:ANY:c=1:i=1:k", PERF_TYPE_RAW, 0x180010e);
	EXPECT_EQ(KERNEL | PERFCTR_EVENT_ONE_PMU, event.flags);
	EXPECT_EVENT("UOPS_ISSUED:k:ANY", PERF_TYPE_RAW, 0x10e);
	EXPECT_EQ(KERNEL | PERFCTR_EVENT_ONE_PMU, event.flags);
	EXPECT_EVENT("UOPS_ISSUED:u:ANY:k", PERF_TYPE_RAW, 0x10e);
	EXPECT_EQ(USER | KERNEL | PERFCTR_EVENT_ONE_PMU, event.flags);
	EXPECT_EVENT("OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE",
		     PERF_TYPE_RAW, 0x1b7);
	EXPECT_EQ(0x10001, event.config1);
	EXPECT_EQ(USER | PERFCTR_EVENT_ONE_PMU, event.flags);
	EXPECT_EVENT("uops_issued.any/period=9/k", PERF_TYPE_RAW, 0x10e);
	EXPECT_EQ(9, event.period);
	/* Not perf's name for the loads of that cache. */
	EXPECT_EVENT("L1D", PERF_TYPE_RAW, 0x151);
}

TEST(unit_masks_are_suggested)
{
	use_libpfm4_alone();
	EXPECT_REFUSAL("mem_load_retired.l1_mis", ENOENT,
		       "did you mean 'MEM_LOAD_RETIRED:L1_MISS'?");
	EXPECT_REFUSAL("mem_load_retird.l1_miss", ENOENT,
		       "did you mean 'MEM_LOAD_RETIRED:L1_MISS'?");
	EXPECT_REFUSAL("mem_load_retired", EINVAL, "unit masks");
}

TEST(topdown_is_encoded_rightly_or_refused)
{
	setenv("LIBPFM_FORCE_PMU", "spr", 1);
	EXPECT_EVENT("TOPDOWN:SLOTS", PERF_TYPE_RAW, 0x400);
	if (perfctr_event_lookup("TOPDOWN:BACKEND_BOUND_SLOTS", &event)) {
		EXPECT_MESSAGE("top-down");
	} else {
		EXPECT_EQ(0x02a4, event.config);
	}
}
#else
TEST(native_names_need_no_perf_event_open)
{
	ASSERT_EQ(0, deny_perf_event_open());
	EXPECT_EVENT("l1d_read_access", PERF_TYPE_RAW, 0x40);
	EXPECT_EVENT("arm_ac57::INST_RETIRED", PERF_TYPE_RAW, 0x08);
}

/* QEMU's Cortex-A57 has no cache events, though the real one has. */
TEST(a_common_event_that_the_core_lacks_is_refused)
{
	EXPECT_REFUSAL("L1D_CACHE_REFILL", EOPNOTSUPP, "does not implement");
	EXPECT_REFUSAL("PAPI_L1_DCM", EOPNOTSUPP, "lacks");
}
#endif

TEST(a_list_splits_only_outside_slashes)
{
	struct perfctr_event_list *list = perfctr_event_list_parse(
		" cs , software/config=2, name=Faults/ ,,task-clock,");
	const char *unit;

	ASSERT_NE(NULL, list);
	ASSERT_EQ(3, perfctr_event_list_size(list));
	EXPECT_STREQ("cs", perfctr_event_list_names(list)[0]);
	EXPECT_STREQ("Faults", perfctr_event_list_names(list)[1]);
	EXPECT_EQ(2, perfctr_event_list_events(list)[1].config);
	perfctr_event_list_scale(list, 2, &unit);
	EXPECT_STREQ("ns", unit);

	EXPECT_EQ(0, perfctr_event_list_need(list, "context-switches"));
	EXPECT_EQ(1, perfctr_event_list_need(list, "page-faults"));
	EXPECT_EQ(3, perfctr_event_list_need(list, "page-faults:k"));
	perfctr_event_list_free(list);
}

TEST(a_failure_leaves_the_list_as_it_was)
{
	struct perfctr_event_list *list = perfctr_event_list_parse("cycles");
	int i;

	EXPECT_EQ(-1, perfctr_event_list_add(list, "instructions,nonsense"));
	EXPECT_EQ(1, perfctr_event_list_size(list));
	for (i = 2; i < PERFCTR_SET_MAX_EVENTS; i++)
		ASSERT_EQ(0, perfctr_event_list_add(list, "cycles"));
	EXPECT_EQ(-1, perfctr_event_list_add(list, "cycles,cycles"));
	EXPECT_MESSAGE("32 events at most");
	EXPECT_EQ(PERFCTR_SET_MAX_EVENTS - 1, perfctr_event_list_size(list));
	perfctr_event_list_free(list);
}

TEST_HARNESS_MAIN
