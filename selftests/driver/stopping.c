// SPDX-License-Identifier: LGPL-2.1-or-later
/* Counters that are closed beside a child, or stopped in the middle of a read. */
#include "kselftest_harness.h"
#include "support.h"

static struct perfctr_set *take_every_counter(void)
{
	struct perfctr_set_config config =
		config_of(HARDWARE(INSTRUCTIONS), nr_counters());

	return perfctr_set_open_events(config.events, NULL, config.nr_events,
				       NULL);
}

TEST(close_frees_the_counters_while_a_child_has_the_descriptor)
{
	struct perfctr_set *set = take_every_counter();
	struct worker child;

	ASSERT_NE(NULL, set);
	worker_fork(&child);
	perfctr_set_close(set);
	EXPECT_NE(NULL, take_every_counter());
}

TEST(childs_close_leaves_the_parent_counting)
{
	struct perfctr_set *set = open_names(work_name());

	IN_CHILD({
		EXPECT_ERRNO(EPERM,
			     ioctl(perfctr_set_fd(set), PERFCTR_SET_END, 0));
		perfctr_set_close(set);
	});
	work(2);
	EXPECT_WORK(2, first_value(set));
}

static struct gperfctr *take_every_counter_of_cpu(void)
{
	struct gperfctr_cpu_control control = {
		.cpu_control = control_of(machine().nr_counters).cpu_control
	};
	struct gperfctr *global = gperfctr_open();

	MUST(gperfctr_control(global, &control) == 1);
	return gperfctr_start(global, 0) == 1 ? global : NULL;
}

TEST(global_close_frees_the_counters_only_in_the_opener)
{
	struct gperfctr *global = take_every_counter_of_cpu();
	struct worker child;

	ASSERT_NE(NULL, global);
	IN_CHILD(gperfctr_close(global));
	EXPECT_EQ(NULL, take_every_counter_of_cpu());
	worker_fork(&child);
	gperfctr_close(global);
	EXPECT_NE(NULL, take_every_counter_of_cpu());
}

TEST(children_of_a_classic_state_count_on_after_its_thread)
{
	struct vperfctr_control control = control_of(1);
	struct worker *descendant = shared_memory(sizeof(*descendant));
	struct perfctr_sum_ctrs children;
	int fd, gate[2], units = 0;
	pid_t owner;

	ASSERT_EQ(0, pipe(gate) || pipe(descendant->orders) ||
			     pipe(descendant->replies));
	owner = fork();
	if (!owner) {
		close(descendant->orders[1]);
		if (read(gate[0], &units, 1) != 1 || fork())
			_exit(0);
		while (read(descendant->orders[0], &units, sizeof(units)) > 0) {
			work(units);
			MUST(write(descendant->replies[1], &units,
				   sizeof(units)) > 0);
		}
		_exit(0);
	}
	control.flags = VPERFCTR_CONTROL_INHERIT;
	fd = classic_start_on(owner, &control);
	ASSERT_EQ(1, write(gate[1], "", 1));
	ASSERT_EQ(0, exit_status(owner));
	EXPECT_EQ(PERFCTR_STATUS_PARTIAL, ioctl(fd, VPERFCTR_READ_STATUS, 0));
	EXPECT_EQ(0, classic_page(fd)->cstatus);
	worker_run(descendant, 3);
	ASSERT_EQ(0, _vperfctr_read_children(fd, &children));
	EXPECT_WORK(3, children.pmc[0]);
	close(descendant->orders[1]);
	EXPECT_TRUE(EVENTUALLY(!ioctl(fd, VPERFCTR_READ_STATUS, 0)));
}

static struct vperfctr *volatile interrupted;

static void stop_counting(int signo)
{
	(void)signo;
	vperfctr_stop(interrupted);
	interrupted = NULL;
}

TEST(classic_state_may_stop_in_a_handler_that_interrupts_its_read)
{
	struct perfctr_set_config other = config_of(HARDWARE(CPU_CYCLES), 1);
	struct vperfctr_control control = control_of(2);
	struct vperfctr *self = vperfctr_open();
	struct perfctr_sum_ctrs sum;

	/* With a counter left, arm64 looks again at who may read them. */
	set_start(&other);
	signal(SIGALRM, stop_counting);
	for (int round = 0; round < 400; round++) {
		ASSERT_EQ(0, vperfctr_control(self, &control));
		interrupted = self;
		ualarm(20 + round % 50, 0);
		loop_instructions(2 + 2 * round);
		while (interrupted && round % 2)
			MUST(!vperfctr_read_ctrs(self, &sum));
		while (interrupted)
			MUST(vperfctr_read_pmc(self, 1) != PERFCTR_NO_VALUE);
		EXPECT_EQ(0, vperfctr_is_running(self));
	}
}

TEST_HARNESS_MAIN
