// SPDX-License-Identifier: LGPL-2.1-or-later
/* Two core types: CPU 0 is a P-core, and CPU 1 an E-core with fewer counters. */
#include "kselftest_harness.h"
#include "support.h"

#define P_CORE 0
#define E_CORE 1
#define ANY_CODE 0x01c2

FIXTURE(hybrid){};

FIXTURE_SETUP(hybrid)
{
	NEED_HYBRID();
	pin_to_cpu(P_CORE);
}

FIXTURE_TEARDOWN_PARENT(hybrid)
{
	if (guest_is_hybrid())
		guest_set_online(E_CORE, true);
}

static void work_on(int cpu, unsigned int units)
{
	pin_to_cpu(cpu);
	work(units);
}

static void work_on_both(void)
{
	work_on(P_CORE, 1);
	work_on(E_CORE, 10);
}

static struct perfctr_set_event aimed_at(int cpu,
					 struct perfctr_set_event event)
{
	event.config |= (uint64_t)guest_pmu_type(cpu ? "cpu_atom" : "cpu_core")
			<< PERF_PMU_TYPE_SHIFT;
	return event;
}

static unsigned int nr_p_core_counters(void)
{
	return guest_x86_model() == ALDER_LAKE ? 8 : 7;
}

TEST_F(hybrid, generic_and_architectural_events_have_one_exact_total)
{
	struct perfctr_set *set = open_names("instructions,rc0,rc4");
	uint64_t values[3];

	work_on_both();
	for (int cpu = 0; cpu < 2; cpu++) {
		pin_to_cpu(cpu);
		EXPECT_EQ(1, perfctr_set_is_fast(set));
		EXPECT_EQ(0, perfctr_set_read(set, values));
		EXPECT_WORK(11, values[0]);
		EXPECT_WORK(11, values[1]);
		EXPECT_WORK(11, 2 * values[2]);
		EXPECT_WORK(11, set_value(perfctr_set_fd(set)));
	}
}

TEST_F(hybrid, any_other_code_is_the_p_cores_alone)
{
	struct perfctr_set_config config = config_of(RAW(ANY_CODE), 1);
	uint64_t expected = emulated_pmu_count(ANY_CODE, 0, work_unit());
	int fd = set_start(&config);

	work(1);
	EXPECT_EQ(0, set_count(fd).status);
	work_on(E_CORE, 10);
	EXPECT_WITHIN(expected, expected / 10, set_count(fd).value);
	EXPECT_EQ(PERFCTR_STATUS_PARTIAL, set_count(fd).status);
}

TEST_F(hybrid, classic_slot_has_one_total)
{
	struct vperfctr_control control = control_of(1);
	int fd = classic_start(&control);

	work_on_both();
	EXPECT_WORK(11, classic_sum(fd).pmc[0]);
	EXPECT_EQ(0, ioctl(fd, VPERFCTR_READ_STATUS));
}

TEST_F(hybrid, classic_read_fails_once_a_p_core_code_has_left_the_p_core)
{
	struct vperfctr_control control = control_of(1);
	struct perfctr_sum_ctrs sum;
	int fd;

	control.cpu_control.evntsel[0] = EVNTSEL(ANY_CODE);
	fd = classic_start(&control);
	work(1);
	EXPECT_LT(0, classic_sum(fd).pmc[0]);
	pin_to_cpu(E_CORE);
	EXPECT_ERRNO(EBUSY, _vperfctr_read_sum(fd, &sum));
}

TEST_F(hybrid, time_on_the_other_core_type_is_not_taken_for_a_loss)
{
	int inherited = set_start_work(0, PERFCTR_SET_INHERIT);
	int multiplexed = set_start_work(0, PERFCTR_SET_MULTIPLEX);

	for (int i = 1; i <= 5; i++) {
		IN_CHILD(work_on_both());
		work_on_both();
		EXPECT_WORK(22 * i, set_count(inherited).value);
		EXPECT_WORK(11 * i, set_count(multiplexed).value);
	}
	EXPECT_EQ(0, set_count(inherited).status);
	EXPECT_EQ(0, set_count(multiplexed).status);
}

TEST_F(hybrid, event_of_one_type_is_exact_and_fast_until_the_thread_leaves)
{
	struct perfctr_set_event events[] = {
		aimed_at(P_CORE, HARDWARE(INSTRUCTIONS)), HARDWARE(INSTRUCTIONS)
	};
	struct perfctr_set *set =
		perfctr_set_open_events(events, NULL, 2, NULL);
	uint64_t values[2];

	work(2);
	usleep(1000);
	EXPECT_EQ(1, perfctr_set_is_fast(set));
	EXPECT_EQ(0, perfctr_set_read(set, values));
	EXPECT_WORK(2, values[0]);
	work_on(E_CORE, 5);
	pin_to_cpu(P_CORE);
	EXPECT_EQ(PERFCTR_STATUS_PARTIAL, perfctr_set_read(set, values));
	EXPECT_WORK(2, values[0]);
	EXPECT_WORK(7, values[1]);
	EXPECT_EQ(0, set_state(perfctr_set_fd(set), 0).counts[1].status);
}

TEST_F(hybrid, every_way_to_aim_at_a_type_counts_there_alone)
{
	struct perfctr_set_config config = config_of(RAW(INSTRUCTIONS_CODE), 3);
	struct perfctr_set_state state;
	int fd;

	config.events[0] = aimed_at(E_CORE, HARDWARE(INSTRUCTIONS));
	config.events[1].type = guest_pmu_type("cpu_atom");
	config.events[2].flags = PERFCTR_EVENT_ONE_PMU;
	fd = set_start(&config);
	work_on_both();
	state = set_state(fd, 0);
	for (int i = 0; i < 3; i++) {
		EXPECT_WORK(i < 2 ? 10 : 1, state.counts[i].value);
		EXPECT_EQ(PERFCTR_STATUS_PARTIAL, state.counts[i].status);
	}
}

TEST_F(hybrid, child_on_the_other_type_makes_an_inherited_event_partial)
{
	struct perfctr_set_config config =
		config_of(aimed_at(P_CORE, HARDWARE(INSTRUCTIONS)), 1);
	int fd;

	config.flags = PERFCTR_SET_INHERIT;
	fd = set_start(&config);
	IN_CHILD(work(2));
	EXPECT_EQ(0, set_count(fd).status);
	IN_CHILD(work_on_both());
	EXPECT_WORK(3, set_count(fd).value);
	EXPECT_EQ(PERFCTR_STATUS_PARTIAL, set_count(fd).status);
}

/* The E-core's own table of cache events has no such one. */
TEST_F(hybrid, event_that_one_type_lacks_is_partial_once_it_has_run_there)
{
	struct perfctr_set *set = open_names("L1-dcache-load-misses");
	uint64_t value;

	work(1);
	EXPECT_EQ(0, perfctr_set_read(set, &value));
	EXPECT_LT(0, value);
	pin_to_cpu(E_CORE);
	EXPECT_EQ(PERFCTR_STATUS_PARTIAL, perfctr_set_read(set, &value));
}

static double scaled(struct perfctr_count count)
{
	return (double)count.value * count.time_enabled / count.time_running;
}

TEST_F(hybrid, events_of_one_type_that_take_turns_are_scaled)
{
	struct perfctr_set_config config =
		config_of(aimed_at(P_CORE, HARDWARE(BRANCH_INSTRUCTIONS)),
			  2 * nr_p_core_counters());
	const uint64_t length = 1000000000, branches = length / 500;
	int fd;

	config.flags = PERFCTR_SET_MULTIPLEX;
	fd = set_start(&config);
	loop_nops(length);
	EXPECT_EQ(PERFCTR_STATUS_MULTIPLEXED, set_count(fd).status);
	EXPECT_WITHIN(branches * 0.95, branches / 10, scaled(set_count(fd)));

	/* To the time on the P-core, and not to all of it. */
	pin_to_cpu(E_CORE);
	loop_nops(length);
	EXPECT_EQ(PERFCTR_STATUS_MULTIPLEXED | PERFCTR_STATUS_PARTIAL,
		  set_count(fd).status);
	EXPECT_WITHIN(branches * 0.95, branches / 10, scaled(set_count(fd)));
}

TEST_F(hybrid, one_event_too_many_is_scaled_after_a_visit_to_the_other_type)
{
	struct perfctr_set_config config =
		config_of(aimed_at(P_CORE, HARDWARE(BRANCH_INSTRUCTIONS)),
			  nr_p_core_counters() + 1);
	const uint64_t length = 1000000000, branches = length / 500;
	int fd;

	config.flags = PERFCTR_SET_MULTIPLEX;
	fd = set_start(&config);
	pin_to_cpu(E_CORE);
	pin_to_cpu(P_CORE);
	loop_nops(length);
	EXPECT_TRUE(set_count(fd).status & PERFCTR_STATUS_MULTIPLEXED);
	EXPECT_WITHIN(branches * 0.97, branches * 0.06, scaled(set_count(fd)));
}

TEST_F(hybrid, stolen_counter_of_one_type_is_lost_wherever_the_thread_has_been)
{
	struct perfctr_set_config config =
		config_of(aimed_at(P_CORE, HARDWARE(INSTRUCTIONS)), 1);
	int travelled, stayed;

	config.flags = PERFCTR_SET_INHERIT;
	travelled = set_start(&config);
	work_on_both();
	pin_to_cpu(P_CORE);
	stayed = set_start(&config);
	rival_take_all(P_CORE);
	work(10);
	rival_let_go();
	EXPECT_EQ(PERFCTR_STATUS_LOST, set_count(stayed).status);
	EXPECT_EQ(PERFCTR_STATUS_LOST | PERFCTR_STATUS_PARTIAL,
		  set_count(travelled).status);
}

TEST_F(hybrid, set_on_all_cpus_is_partial_where_a_type_lacks_the_event)
{
	struct perfctr_set_config config =
		config_of(aimed_at(P_CORE, HARDWARE(INSTRUCTIONS)), 1);
	int fd;

	config.target = PERFCTR_TARGET_CPUS;
	fd = set_start(&config);
	work_on_both();
	EXPECT_WORK(1, set_count(fd).value);
	EXPECT_EQ(PERFCTR_STATUS_PARTIAL, set_count(fd).status);
	EXPECT_EQ(0, set_state(fd, 1).counts[0].status);
	config.cpus[0] = 1 << E_CORE;
	EXPECT_REFUSED(EOPNOTSUPP, UNSUPPORTED, &config);
}

TEST_F(hybrid, set_must_fit_the_e_core_too)
{
	static const unsigned int flags[] = { 0, PERFCTR_SET_INHERIT,
					      PERFCTR_SET_START_ON_EXEC };
	struct perfctr_set_config config =
		config_of(HARDWARE(BRANCH_INSTRUCTIONS), 7);

	become_user(USER_ID);
	for (unsigned int i = 0; i < ARRAY_SIZE(flags); i++) {
		config.flags = flags[i];
		EXPECT_REFUSED(EBUSY, NO_COUNTER, &config);
		EXPECT_EQ(7, set_reply.event);
	}
	/* So must two sets together. */
	config = config_of(HARDWARE(BRANCH_INSTRUCTIONS), 6);
	set_start(&config);
	config.nr_events = 1;
	EXPECT_REFUSED(EBUSY, NO_COUNTER, &config);
}

TEST_F(hybrid, p_core_has_all_of_its_own_counters)
{
	struct perfctr_set_config config =
		config_of(aimed_at(P_CORE, HARDWARE(BRANCH_INSTRUCTIONS)),
			  nr_p_core_counters() + 3);
	uint64_t values[PERFCTR_SET_MAX_EVENTS];
	struct perfctr_set *set;

	config.events[0] = aimed_at(P_CORE, HARDWARE(INSTRUCTIONS));
	config.events[1] = aimed_at(P_CORE, HARDWARE(REF_CPU_CYCLES));
	config.events[2] = RAW(0x0400);
	set = perfctr_set_open_events(config.events, NULL, config.nr_events,
				      NULL);
	ASSERT_NE(NULL, set);
	work(2);
	/* A reader that moved to the E-core would fault on those that it lacks. */
	for (unsigned int i = 0; i < config.nr_events; i++) {
		uint64_t index = page_of(set)->slots[i].index;

		EXPECT_TRUE(index <= 6 || index - 1 - (1 << 30) < 3);
	}
	EXPECT_EQ(0, perfctr_set_read(set, values));
	EXPECT_WORK(2, 2 * values[config.nr_events - 1]);
}

TEST_F(hybrid, core_type_that_is_offline_is_missed_only_once_it_has_run)
{
	int fd;

	guest_set_online(E_CORE, false);
	fd = set_start_work(0, PERFCTR_SET_INHERIT | PERFCTR_SET_MULTIPLEX);
	IN_CHILD(work(3));
	guest_set_online(E_CORE, true);
	EXPECT_WORK(3, set_count(fd).value);
	EXPECT_EQ(0, set_count(fd).status);
	work_on(E_CORE, 1);
	EXPECT_EQ(PERFCTR_STATUS_PARTIAL, set_count(fd).status);
}

static volatile int nr_overflows;
static int state_fd;

static void note_overflow(struct perfctr_set *set, unsigned int event, void *pc,
			  void *data)
{
	(void)set, (void)event, (void)pc, (void)data;
	nr_overflows++;
}

/* 20 million instructions on each core type, in turns of two. */
static void alternate(void)
{
	for (int i = 0; i < 20; i++)
		work_on(i % 2, 2);
}

TEST_F(hybrid, period_goes_with_the_thread)
{
	const struct perfctr_set_options options = {
		.size = sizeof(options),
		.periods = &(uint64_t){ 15 * work_unit() },
		.overflow = note_overflow,
	};

	NEED_SIGNALS();
	ASSERT_NE(NULL, perfctr_set_open("instructions", &options));
	work_on(P_CORE, 10);
	work_on(E_CORE, 4);
	EXPECT_EQ(0, nr_overflows);
	work(2);
	EXPECT_EQ(1, nr_overflows);
	alternate();
	EXPECT_EQ(3, nr_overflows);
}

static void resume(int signo)
{
	(void)signo;
	nr_overflows++;
	MUST(!ioctl(state_fd, VPERFCTR_IRESUME));
}

TEST_F(hybrid, classic_period_goes_with_the_thread)
{
	struct vperfctr_control control = control_of(1);

	NEED_SIGNALS();
	signal(SIGURG, resume);
	control.si_signo = SIGURG;
	control.cpu_control.nractrs = 0;
	control.cpu_control.nrictrs = 1;
	control.cpu_control.evntsel[0] |= PERFCTR_EVNTSEL_INTERRUPT;
	control.cpu_control.ireset[0] = -7 * work_unit();
	state_fd = classic_start(&control);
	alternate();
	EXPECT_EQ(5, nr_overflows);
	EXPECT_WORK(40, classic_sum(state_fd).pmc[0]);
}

TEST_F(hybrid, child_that_leaves_at_an_exec_on_the_other_type_loses_nothing)
{
	for (int cpu = P_CORE; cpu <= E_CORE; cpu++) {
		struct launch launch;
		int fd;

		pin_to_cpu(cpu);
		fd = set_start_work(0, PERFCTR_SET_INHERIT |
					       PERFCTR_SET_END_ON_EXEC);
		pin_to_cpu(!cpu);
		launch = launch_prepare(WORK_PROGRAM, 2);
		pin_to_cpu(cpu);
		ASSERT_EQ(0, launch_run(launch));
		EXPECT_WORK(1, set_value(fd));
		EXPECT_EQ(0, set_count(fd).status);
		close(fd);
	}
}

TEST_HARNESS_MAIN
