// SPDX-License-Identifier: LGPL-2.1-or-later
/* Two core types: CPU 0 is a big core and CPU 1 a little one. */
#include "kselftest_harness.h"
#include "support.h"

FIXTURE(hybrid){};

FIXTURE_SETUP(hybrid)
{
	NEED(sim_is_hybrid(), "pmusim with hybrid=1");
}

FIXTURE_TEARDOWN(hybrid)
{
}

/* 1 event on the big core, and 10 on the little one. */
static void count_on_both(uint32_t code)
{
	pin_to_cpu(0);
	sim_count(code, 1);
	pin_to_cpu(1);
	sim_count(code, 10);
}

TEST_F(hybrid, generic_raw_and_cache_events_have_one_exact_total)
{
	struct perfctr_set *set =
		open_names("instructions,r1234,L1-dcache-loads");
	uint64_t values[3];
	int i;

	count_on_both(PMUSIM_INSTRUCTIONS);
	count_on_both(0x1234);
	count_on_both(PMUSIM_CACHE(PERF_COUNT_HW_CACHE_L1D, 0, 0));
	for (i = 0; i < 2; i++) {
		pin_to_cpu(i);
		EXPECT_EQ(1, perfctr_set_is_fast(set));
		EXPECT_EQ(0, perfctr_set_read(set, values));
		EXPECT_EQ(11, values[0]);
		EXPECT_EQ(11, values[1]);
		EXPECT_EQ(11, values[2]);
		EXPECT_EQ(11, set_value(perfctr_set_fd(set)));
	}
}

TEST_F(hybrid, classic_slot_has_one_total)
{
	struct vperfctr_control control = control_of(1);
	int fd = classic_start(&control);

	count_on_both(PMUSIM_INSTRUCTIONS);
	EXPECT_EQ(11, classic_sum(fd).pmc[0]);
	EXPECT_EQ(0, ioctl(fd, VPERFCTR_READ_STATUS));
}

TEST_F(hybrid, time_on_the_other_core_type_is_not_taken_for_a_loss)
{
	int inherited = set_start_work(0, PERFCTR_SET_INHERIT);
	int multiplexed = set_start_work(0, PERFCTR_SET_MULTIPLEX);
	int i;

	for (i = 1; i <= 10; i++) {
		IN_CHILD(count_on_both(PMUSIM_INSTRUCTIONS));
		count_on_both(PMUSIM_INSTRUCTIONS);
		EXPECT_EQ(22 * i, set_count(inherited).value);
		EXPECT_EQ(11 * i, set_count(multiplexed).value);
	}
	EXPECT_EQ(0, set_count(inherited).status);
	EXPECT_EQ(0, set_count(multiplexed).status);
}

TEST_F(hybrid, event_that_one_type_lacks_is_partial)
{
	struct perfctr_set *set = open_names("bus-cycles,instructions");
	uint64_t values[2];
	int i;

	count_on_both(PMUSIM_BUS_CYCLES);
	for (i = 0; i < 2; i++) {
		pin_to_cpu(i);
		EXPECT_EQ(PERFCTR_STATUS_PARTIAL,
			  perfctr_set_read(set, values));
		EXPECT_EQ(1, values[0]);
	}
	EXPECT_EQ(0, set_state(perfctr_set_fd(set), 0).counts[1].status);
}

TEST_F(hybrid, event_aimed_at_one_type_is_partial)
{
	uint64_t little = guest_pmu_type("cpu_atom");
	struct perfctr_set_config config = config_of(HARDWARE(INSTRUCTIONS), 3);
	struct perfctr_set_state state;
	int i, fd;

	config.events[0].config |= little << PERF_PMU_TYPE_SHIFT;
	config.events[1].type = little;
	config.events[1].config = PMUSIM_INSTRUCTIONS;
	config.events[2].type = PERF_TYPE_RAW;
	config.events[2].config = PMUSIM_INSTRUCTIONS;
	config.events[2].flags = PERFCTR_EVENT_ONE_PMU;
	fd = set_start(&config);
	count_on_both(PMUSIM_INSTRUCTIONS);
	state = set_state(fd, 0);
	for (i = 0; i < 3; i++) {
		EXPECT_EQ(i < 2 ? 10 : 1, state.counts[i].value);
		EXPECT_EQ(PERFCTR_STATUS_PARTIAL, state.counts[i].status);
	}
}

TEST_F(hybrid, set_on_all_cpus_is_partial_where_a_type_lacks_the_event)
{
	struct perfctr_set_config config = config_of(HARDWARE(BUS_CYCLES), 1);
	int fd;

	config.target = PERFCTR_TARGET_CPUS;
	fd = set_start(&config);
	count_on_both(PMUSIM_BUS_CYCLES);
	EXPECT_EQ(1, set_count(fd).value);
	EXPECT_EQ(PERFCTR_STATUS_PARTIAL, set_count(fd).status);
	EXPECT_EQ(0, set_state(fd, 1).counts[0].status);
	config.cpus[0] = 1 << 1;
	EXPECT_REFUSED(EOPNOTSUPP, UNSUPPORTED, &config);
}

TEST_F(hybrid, set_must_fit_the_poorer_type_too)
{
	struct perfctr_set_config config =
		config_of(HARDWARE(INSTRUCTIONS), PMUSIM_COUNTERS);

	pin_to_cpu(0);
	EXPECT_REFUSED(EBUSY, NO_COUNTER, &config);
}

TEST_F(hybrid, counter_that_the_other_type_lacks_is_not_shown)
{
	struct perfctr_set *set;
	int i, hidden = 0;

	pin_to_cpu(0);
	set = open_names("instructions");
	/* A context switch puts it back on the first counter. */
	for (i = 1; i <= 1000 && !hidden; i++) {
		sim_move();
		sim_count(PMUSIM_INSTRUCTIONS, 1);
		EXPECT_GE(nr_counters(), page_of(set)->slots[0].index);
		hidden += !page_of(set)->slots[0].index;
		EXPECT_EQ(i, first_value(set));
	}
	EXPECT_EQ(1, hidden);
}

TEST_HARNESS_MAIN
