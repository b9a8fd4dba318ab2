// SPDX-License-Identifier: LGPL-2.1-or-later
/* What differs between x86 CPUs: their counters, and their drivers' rules. */
#include "kselftest_harness.h"
#include "support.h"

#define WATCHDOG "/proc/sys/kernel/nmi_watchdog"
#define LOOP 1000000

FIXTURE(model){};

FIXTURE_SETUP(model)
{
	NEED_EXACT();
	pin_to_cpu(0);
}

FIXTURE_TEARDOWN_PARENT(model)
{
	file_write(WATCHDOG, "1");
}

TEST_F(model, module_knows_how_many_counters_there_are)
{
	EXPECT_EQ(true_machine().nr_counters, machine().nr_counters);
	EXPECT_EQ(true_machine().nr_fixed_counters,
		  machine().nr_fixed_counters);
}

/* Every counter that can count branches or cycles. */
static struct perfctr_set_config all_counters(void)
{
	struct perfctr_set_config config = config_of(
		HARDWARE(BRANCH_INSTRUCTIONS), true_machine().nr_counters);

	if (!guest_is_amd())
		config.events[config.nr_events++] = HARDWARE(CPU_CYCLES);
	return config;
}

TEST_F(model, watchdog_holds_a_counter_until_it_is_switched_off)
{
	struct perfctr_set_config config = all_counters();
	struct perfctr_set_state state;
	int fd;

	ASSERT_EQ(1, file_number(WATCHDOG));
	EXPECT_REFUSED(EBUSY, NO_COUNTER, &config);
	EXPECT_EQ(config.nr_events, set_reply.event);
	ASSERT_EQ(0, file_write(WATCHDOG, "0"));
	fd = set_start(&config);
	loop_instructions(LOOP);
	pin_to_cpu(1);
	loop_instructions(LOOP);
	state = set_state(fd, 0);
	for (unsigned int i = 0; i < true_machine().nr_counters; i++) {
		EXPECT_EQ(0, state.counts[i].status);
		EXPECT_WITHIN(LOOP, LOOP / 100, state.counts[i].value);
	}
}

TEST_F(model, watchdog_that_returns_takes_a_counter_and_the_count_says_so)
{
	struct perfctr_set_config config = all_counters();
	uint64_t values[PERFCTR_SET_MAX_EVENTS];
	int fd;

	pin_to_cpu(1);
	ASSERT_EQ(0, file_write(WATCHDOG, "0"));
	fd = set_start(&config);
	ASSERT_EQ(0, file_write(WATCHDOG, "1"));
	EXPECT_EQ(PERFCTR_STATUS_LOST, ioctl(fd, PERFCTR_SET_VALUES, values));
}

TEST_F(model, sleeping_process_is_refused_what_it_could_not_run)
{
	struct perfctr_set_config config = all_counters();
	struct worker child;

	worker_fork(&child);
	config.pid = child.tid;
	EXPECT_REFUSED(EBUSY, NO_COUNTER, &config);
	config.nr_events--;
	EXPECT_ALLOWED(&config);
}

TEST_F(model, slots_are_read_in_user_mode)
{
	uint64_t before[2], after[2];
	struct perfctr_set *set;

	NEED(guest_x86_model() == SAPPHIRE_RAPIDS, "a fourth fixed counter");
	set = open_names("r400,instructions");
	EXPECT_EQ(guest_can_follow_perf(), perfctr_set_is_fast(set));
	perfctr_set_read(set, before);
	loop_instructions(LOOP);
	/* A read by the kernel must not disturb the page. */
	set_value(perfctr_set_fd(set));
	EXPECT_EQ(0, perfctr_set_read(set, after));
	EXPECT_WITHIN(LOOP, 5000, after[1] - before[1]);
	EXPECT_WITHIN(LOOP, 5000,
		      (after[0] - before[0]) / EMULATED_PMU_SLOTS_PER_CYCLE);
}

TEST_F(model, period_that_the_driver_finds_too_short_is_named)
{
	struct perfctr_set_config config = config_of(RAW(0x01c0), 1);

	NEED(guest_x86_model() == HASWELL && !guest_kernel_is_before(5, 15),
	     "a driver with a shortest period");
	config.signo = SIGURG;
	config.events[0].period = 100;
	EXPECT_REFUSED(ERANGE, MIN_PERIOD, &config);
	EXPECT_EQ(128, set_reply.detail);
	config.events[0] = HARDWARE(BRANCH_MISSES);
	config.events[0].period = 11;
	EXPECT_REFUSED(ERANGE, MIN_PERIOD, &config);
	EXPECT_EQ(32, set_reply.detail);
	config.events[0].period = 32;
	EXPECT_ALLOWED(&config);
	config.events[0].config = PERF_COUNT_HW_MAX;
	EXPECT_REFUSED(EOPNOTSUPP, UNSUPPORTED, &config);
}

TEST_HARNESS_MAIN
