// SPDX-License-Identifier: LGPL-2.1-or-later
/* Too few counters: a refusal, a loss that is reported, or taking turns. */
#include "kselftest_harness.h"
#include "support.h"

FIXTURE(pmu){};

/* On a hybrid the odd CPU is the one with the fewest counters. */
FIXTURE_SETUP(pmu)
{
	NEED_PMU();
	pin_to_cpu(guest_is_hybrid());
}

FIXTURE_TEARDOWN(pmu)
{
}

static void lose_counters_for_a_while(void)
{
	rival_take_all(sched_getcpu());
	work(1);
	rival_let_go();
	usleep(1000);
}

TEST_F(pmu, set_that_does_not_fit_is_refused)
{
	struct perfctr_set_config config =
		config_of(HARDWARE(INSTRUCTIONS), nr_counters() + 1);

	EXPECT_REFUSED(EBUSY, NO_COUNTER, &config);
	EXPECT_EQ(nr_counters() + 1, set_reply.event);
	config.flags = PERFCTR_SET_INHERIT;
	EXPECT_REFUSED(EBUSY, NO_COUNTER, &config);
	config.flags = PERFCTR_SET_START_ON_EXEC;
	EXPECT_REFUSED(EBUSY, NO_COUNTER, &config);
	config.flags = 0;
	config.target = PERFCTR_TARGET_CPUS;
	EXPECT_REFUSED(EBUSY, NO_COUNTER, &config);
	config = config_of(HARDWARE(INSTRUCTIONS), nr_counters());
	EXPECT_ALLOWED(&config);
}

TEST_F(pmu, second_set_is_refused_and_the_first_is_unharmed)
{
	struct perfctr_set_config config =
		config_of(HARDWARE(INSTRUCTIONS), nr_counters());
	uint64_t values[PERFCTR_SET_MAX_EVENTS];
	int fd = set_start(&config);

	config.nr_events = 1;
	EXPECT_REFUSED(EBUSY, NO_COUNTER, &config);
	EXPECT_EQ(0, ioctl(fd, PERFCTR_SET_VALUES, values));
	close(fd);
	EXPECT_ALLOWED(&config);
}

TEST_F(pmu, inherited_set_is_unharmed_by_a_second_that_does_not_fit)
{
	struct perfctr_set_config config =
		config_of(HARDWARE(INSTRUCTIONS), nr_counters());
	uint64_t values[PERFCTR_SET_MAX_EVENTS];
	int fd;

	config.flags = PERFCTR_SET_INHERIT;
	fd = set_start(&config);
	config.nr_events = 1;
	EXPECT_REFUSED(EBUSY, NO_COUNTER, &config);
	config.flags = 0;
	EXPECT_REFUSED(EBUSY, NO_COUNTER, &config);
	work(1);
	EXPECT_EQ(0, ioctl(fd, PERFCTR_SET_VALUES, values));
}

TEST_F(pmu, counters_held_by_perf_refuse_both_interfaces)
{
	struct perfctr_set_config config = config_of(HARDWARE(INSTRUCTIONS), 1);
	struct vperfctr_control control = control_of(1);
	int fd = _vperfctr_open(1);

	rival_take_all(sched_getcpu());
	EXPECT_REFUSED(EBUSY, NO_COUNTER, &config);
	EXPECT_ERRNO(EBUSY, _vperfctr_control(fd, &control));
	EXPECT_EQ(0, classic_page(fd)->cstatus);
}

TEST_F(pmu, event_that_the_pmu_lacks_is_named)
{
	struct perfctr_set_config config = config_of(HARDWARE(CPU_CYCLES), 2);

	config.events[1] = HARDWARE(MAX);
	EXPECT_REFUSED(EOPNOTSUPP, UNSUPPORTED, &config);
	EXPECT_EQ(2, set_reply.event);
}

TEST_F(pmu, counter_lost_in_mid_run_is_never_a_plain_number)
{
	struct perfctr_set *set = open_names("instructions,tsc");
	struct perfctr_set_state state;
	uint64_t values[2];

	work(2);
	EXPECT_EQ(0, perfctr_set_read(set, values));
	lose_counters_for_a_while();
	EXPECT_EQ(PERFCTR_STATUS_LOST, perfctr_set_read(set, values));
	EXPECT_EQ(PERFCTR_NO_VALUE, values[0]);
	EXPECT_NE(PERFCTR_NO_VALUE, values[1]);
	state = set_state(perfctr_set_fd(set), 0);
	EXPECT_EQ(PERFCTR_STATUS_LOST, state.counts[0].status);
	EXPECT_EQ(0, state.counts[1].status);
	if (work_is_instructions())
		EXPECT_WORK(2, state.counts[0].value);
}

TEST_F(pmu, classic_read_fails_after_a_loss)
{
	struct vperfctr_control control = control_of(1);
	int fd = classic_start(&control);
	const volatile struct perfctr_cpu_state *page = classic_page(fd);
	struct perfctr_sum_ctrs sum;

	lose_counters_for_a_while();
	EXPECT_EQ(0, perfctr_cstatus_has_tsc(page->cstatus));
	EXPECT_ERRNO(EBUSY, _vperfctr_read_sum(fd, &sum));
	EXPECT_EQ(PERFCTR_STATUS_LOST, ioctl(fd, VPERFCTR_READ_STATUS));

	control.preserve = 1;
	ASSERT_EQ(0, _vperfctr_control(fd, &control));
	EXPECT_ERRNO(EBUSY, _vperfctr_read_sum(fd, &sum));
	control.preserve = 0;
	ASSERT_EQ(0, _vperfctr_control(fd, &control));
	EXPECT_EQ(0, _vperfctr_read_sum(fd, &sum));
}

TEST_F(pmu, loss_is_remembered_after_the_thread_exits)
{
	struct perfctr_set_config config = config_of(HARDWARE(INSTRUCTIONS), 1);
	struct worker child;
	int fd;

	worker_fork(&child);
	config.pid = child.tid;
	fd = set_start(&config);
	worker_run(&child, 1);
	rival_take_all(sched_getcpu());
	worker_run(&child, 1);
	rival_let_go();
	worker_finish(&child);
	EXPECT_TRUE(set_hangs_up(fd));
	EXPECT_EQ(PERFCTR_STATUS_LOST, set_count(fd).status);
}

TEST_F(pmu, loss_in_an_inheriting_child_is_reported)
{
	struct perfctr_set_config config = config_of(HARDWARE(INSTRUCTIONS), 1);
	int fd;

	config.flags = PERFCTR_SET_INHERIT;
	fd = set_start(&config);
	IN_CHILD(lose_counters_for_a_while());
	EXPECT_EQ(PERFCTR_STATUS_LOST, set_count(fd).status);
}

TEST_F(pmu, multiplexed_set_that_fits_is_exact)
{
	struct perfctr_set_config config = config_of(work_event(), 2);
	int fd;

	NEED_INSTRUCTIONS();
	config.flags = PERFCTR_SET_MULTIPLEX;
	fd = set_start(&config);
	work(10);
	EXPECT_WORK(10, set_count(fd).value);
	EXPECT_EQ(0, set_count(fd).status);
}

TEST_F(pmu, twice_as_many_events_as_counters_are_within_five_percent)
{
	const int nr_events = 2 * nr_counters();
	struct perfctr_set_config config = config_of(work_event(), nr_events);
	struct perfctr_set_state before = {}, now;
	const uint64_t total = 2000000000;
	int i, step, fd;

	NEED_EXACT();
	config.flags = PERFCTR_SET_MULTIPLEX;
	fd = set_start(&config);
	for (step = 0; step < 20; step++, before = now) {
		loop_nops(total / 20);
		now = set_state(fd, 0);
		for (i = 0; i < nr_events; i++)
			EXPECT_LE(before.counts[i].value, now.counts[i].value);
	}
	for (i = 0; i < nr_events; i++) {
		const struct perfctr_count *count = &now.counts[i];

		EXPECT_EQ(PERFCTR_STATUS_MULTIPLEXED, count->status);
		EXPECT_WITHIN(total * 0.4, total / 5, count->value);
		EXPECT_LT(count->time_running, count->time_enabled);
		EXPECT_WITHIN(total * 0.95, total / 10,
			      (double)count->value * count->time_enabled /
				      count->time_running);
	}
}

static bool all_had_a_turn(int fd)
{
	struct perfctr_set_state state;
	unsigned int i;

	work(1);
	loop_instructions(1000000);
	state = set_state(fd, 0);
	for (i = 0; i < state.nr_events; i++)
		if (!state.counts[i].value ||
		    state.counts[i].status != PERFCTR_STATUS_MULTIPLEXED)
			return false;
	return true;
}

TEST_F(pmu, every_multiplexed_event_gets_a_turn_and_a_label)
{
	struct perfctr_set_config config =
		config_of(HARDWARE(INSTRUCTIONS), nr_counters() + 2);
	int fd;

	config.flags = PERFCTR_SET_MULTIPLEX;
	fd = set_start(&config);
	EXPECT_TRUE(EVENTUALLY(all_had_a_turn(fd)));
}

TEST_HARNESS_MAIN
