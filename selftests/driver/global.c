// SPDX-License-Identifier: LGPL-2.1-or-later
/* Whole CPUs: classic global mode, per-CPU sets, hotplug and uncore PMUs. */
#include "kselftest_harness.h"
#include "support.h"

static int configure(struct gperfctr *global, unsigned int cpu)
{
	struct gperfctr_cpu_control control = {
		.cpu = cpu,
		.cpu_control = work_control().cpu_control,
		._reserved1 = 0xdeadbeef,
	};

	return gperfctr_control(global, &control);
}

static struct gperfctr_cpu_state state_of(struct gperfctr *global,
					  unsigned int cpu)
{
	struct gperfctr_cpu_state state = { .cpu = cpu };

	MUST(gperfctr_read(global, &state) >= 0);
	return state;
}

static struct perfctr_set_config on_cpus(struct perfctr_set_event event,
					 uint32_t mask)
{
	struct perfctr_set_config config = config_of(event, 1);

	config.target = PERFCTR_TARGET_CPUS;
	config.cpus[0] = mask;
	return config;
}

static void work_on(int cpu, unsigned int units)
{
	pin_to_cpu(cpu);
	work(units);
}

#define EXPECT_SLOT(units, global, cpu)             \
	EXPECT_WORK((units)*work_is_instructions(), \
		    state_of(global, cpu).sum.pmc[0])

TEST(global_mode_counts_each_cpu_from_start_to_stop)
{
	struct gperfctr *global = gperfctr_open();
	int cpu, nr_cpus = guest_nr_cpus();
	uint64_t tsc;

	for (cpu = 0; cpu < nr_cpus; cpu++)
		ASSERT_EQ(cpu + 1, configure(global, cpu));
	work_on(0, 1);
	EXPECT_EQ(0, state_of(global, 0).sum.tsc);
	ASSERT_EQ(nr_cpus, gperfctr_start(global, 1000000));
	for (cpu = 0; cpu < nr_cpus; cpu++) {
		IN_CHILD(work_on(cpu, cpu + 2));
		EXPECT_SLOT(cpu + 2, global, cpu);
	}
	work_on(0, 3);
	EXPECT_EQ(0, gperfctr_stop(global));
	tsc = state_of(global, 0).sum.tsc;
	work(1);
	EXPECT_SLOT(5, global, 0);
	EXPECT_LT(0, tsc);
	EXPECT_EQ(tsc, state_of(global, 0).sum.tsc);
	EXPECT_EQ(1, state_of(global, 0).cpu_control.tsc_on);

	/* A restart needs new controls, which zero the sums. */
	EXPECT_EQ(0, gperfctr_start(global, 0));
	EXPECT_EQ(1, configure(global, 0));
	EXPECT_EQ(0, state_of(global, 0).sum.tsc);
}

TEST(cpu_that_was_never_configured_is_an_error_to_read)
{
	struct gperfctr_cpu_state state = { .cpu = 0 };

	EXPECT_ERRNO(ENODATA, gperfctr_read(gperfctr_open(), &state));
	EXPECT_NE(NULL, strstr(perfctr_error_message(), "gperfctr_control()"));
}

TEST(refusal_of_global_mode_leaves_a_message)
{
	struct gperfctr *global = gperfctr_open();

	become_user(USER_ID);
	EXPECT_ERRNO(EPERM, configure(global, 0));
	EXPECT_NE(NULL, strstr(perfctr_error_message(), "CAP_PERFMON"));
	EXPECT_ERRNO(EPERM, gperfctr_start(global, 0));
	EXPECT_NE(NULL, strstr(perfctr_error_message(), "cannot start"));
}

TEST(global_tsc_runs_while_the_cpu_idles)
{
	struct gperfctr *global = gperfctr_open();
	uint64_t outer = read_ticks(), inner, tsc;

	ASSERT_EQ(1, configure(global, 0));
	ASSERT_EQ(1, gperfctr_start(global, 0));
	inner = read_ticks();
	usleep(50000);
	inner = read_ticks() - inner;
	tsc = state_of(global, 0).sum.tsc;
	outer = read_ticks() - outer;
	EXPECT_WITHIN(inner, outer - inner, tsc);
}

TEST(global_mode_refuses_in_the_classic_order)
{
	struct gperfctr_cpu_control control = { .cpu = 4096 };
	struct gperfctr_cpu_state state = { .cpu = 4096 };
	struct gperfctr *global = gperfctr_open();

	EXPECT_EQ(0, gperfctr_stop(global));
	EXPECT_ERRNO(EINVAL, gperfctr_start(global, 1));
	EXPECT_ERRNO(EINVAL, gperfctr_start(global, 9999));
	EXPECT_EQ(0, gperfctr_start(global, 10000));
	EXPECT_ERRNO(EINVAL, gperfctr_read(global, &state));

	ASSERT_EQ(1, configure(global, 0));
	control.cpu = 0;
	control.cpu_control.nractrs = 19;
	EXPECT_ERRNO(EINVAL, gperfctr_control(global, &control));
	EXPECT_EQ(0, gperfctr_start(global, 0));

	ASSERT_EQ(1, configure(global, 0));
	ASSERT_EQ(1, gperfctr_start(global, 0));
	EXPECT_ERRNO(EBUSY, gperfctr_control(global, &control));
	control.cpu_control.nrictrs = 1;
	EXPECT_ERRNO(EPERM, gperfctr_control(global, &control));
	control.cpu = 4096;
	EXPECT_ERRNO(EINVAL, gperfctr_control(global, &control));
}

TEST(global_mode_belongs_to_its_descriptor)
{
	struct gperfctr_cpu_state state = { .cpu = 0 };
	struct gperfctr *first, *second;

	ASSERT_TRUE(EVENTUALLY(!module_references()));
	first = gperfctr_open();
	second = gperfctr_open();
	ASSERT_EQ(1, configure(first, 0));
	ASSERT_EQ(1, gperfctr_start(first, 0));
	EXPECT_ERRNO(ENODATA, gperfctr_read(second, &state));
	EXPECT_EQ(0, gperfctr_stop(second));
	work_on(0, 2);
	/* A second start loses nothing. */
	EXPECT_EQ(1, gperfctr_start(first, 0));
	EXPECT_SLOT(2, first, 0);
	gperfctr_close(first);
	gperfctr_close(second);
	EXPECT_TRUE(EVENTUALLY(!module_references()));
}

TEST(global_mode_threads_and_perf_all_count_side_by_side)
{
	struct vperfctr_control control = work_control();
	struct perfctr_set_event event = work_event();
	struct perfctr_set_config config = on_cpus(event, 1);
	struct gperfctr *global = gperfctr_open();
	int state, set, perf;

	pin_to_cpu(0);
	state = classic_start(&control);
	ASSERT_EQ(1, configure(global, 0));
	ASSERT_EQ(1, gperfctr_start(global, 0));
	set = set_start(&config);
	perf = perf_open(event.type, event.config, -1, 0);
	work(3);
	IN_CHILD(work(2));
	EXPECT_SLOT(5, global, 0);
	EXPECT_WORK(5, set_value(set));
	EXPECT_WORK(5, perf_read(perf));
	EXPECT_WORK(3 * work_is_instructions(), classic_sum(state).pmc[0]);
}

TEST(set_on_cpus_has_each_apart_and_in_sum)
{
	struct perfctr_set_config config = on_cpus(work_event(), 0);
	int all, second;

	NEED_TWO_CPUS();
	all = set_start(&config);
	config.cpus[0] = 1 << 1;
	second = set_start(&config);
	work_on(0, 1);
	work_on(1, 2);
	EXPECT_WORK(3, set_value(all));
	EXPECT_EQ(0, set_count(all).status);
	EXPECT_WORK(1, set_state(all, 1).counts[0].value);
	EXPECT_WORK(2, set_state(all, 2).counts[0].value);
	EXPECT_EQ(1, set_state(second, 1).target_id);
	EXPECT_WORK(2, set_value(second));
	config.cpus[3] = 1 << 4;
	EXPECT_REFUSED(EINVAL, NO_CPU, &config);
	EXPECT_EQ(100, set_reply.detail);
}

TEST(uncore_event_is_counted_once_however_many_cpus_are_named)
{
	struct perfctr_set_event event = {
		.type = guest_pmu_type(PMUSIM_UNCORE_NAME),
		.config = 1,
	};
	struct perfctr_set_config config = on_cpus(event, 0);
	int all, second;

	NEED_SIM();
	all = set_start(&config);
	config.cpus[0] = 1 << 1;
	second = set_start(&config);
	ASSERT_EQ(0, ioctl(sim_fd(), PMUSIM_COUNT_UNCORE, 1234UL));
	EXPECT_EQ(1234, set_value(all));
	EXPECT_EQ(0, set_count(all).status);
	EXPECT_EQ(1234, set_value(second));
	config = config_of(event, 1);
	EXPECT_REFUSED(EINVAL, NEEDS_CPUS, &config);
}

TEST(uncore_unit_that_only_some_cpus_have_is_counted_there)
{
	struct perfctr_set_event event = { .type = guest_pmu_type(
						   PMUSIM_UNCORE_NAME) };
	struct perfctr_set_config config = on_cpus(event, 0);
	int fd;

	NEED_SIM();
	config.nr_events = 2;
	config.events[1] = event;
	config.events[0].config = PMUSIM_UNCORE_ENODEV;
	config.events[1].config = PMUSIM_UNCORE_EINVAL;
	fd = set_start(&config);
	ASSERT_EQ(0, ioctl(sim_fd(), PMUSIM_COUNT_UNCORE, 77UL));
	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(77, set_state(fd, 0).counts[i].value);
		EXPECT_EQ(0, set_state(fd, 0).counts[i].status);
	}
	config.cpus[0] = 1 << 0;
	EXPECT_REFUSED(EOPNOTSUPP, UNSUPPORTED, &config);
}

static struct perfctr_set_config on_pmu(const char *name)
{
	struct perfctr_set_event event = { .type = guest_pmu_type(name),
					   .config = 1 };

	return on_cpus(event, 0);
}

TEST(pmu_with_a_scope_is_counted_once_for_each_package_or_core)
{
	struct perfctr_set_config config;
	int package, cores;

	NEED_SIM();
	NEED(!guest_kernel_is_before(6, 12), "PMUs with a scope");
	config = on_pmu(PMUSIM_PACKAGE_NAME);
	package = set_start(&config);
	config = on_pmu(PMUSIM_CORE_NAME);
	cores = set_start(&config);
	ASSERT_EQ(0, ioctl(sim_fd(), PMUSIM_COUNT_UNCORE, 500UL));
	EXPECT_EQ(500, set_value(package));
	EXPECT_EQ(0, set_count(package).status);
	/* The simulated cores each see all of it. */
	EXPECT_EQ(1000, set_value(cores));
}

TEST(package_count_is_marked_when_its_cpu_goes_offline)
{
	struct perfctr_set_config config;
	unsigned int status;
	int fd;

	NEED_SIM();
	NEED(!guest_kernel_is_before(6, 12), "PMUs with a scope");
	config = on_pmu(PMUSIM_PACKAGE_NAME);
	config.cpus[0] = 1 << 1;
	fd = set_start(&config);
	guest_set_online(1, false);
	status = set_count(fd).status;
	guest_set_online(1, true);
	EXPECT_EQ(PERFCTR_STATUS_PARTIAL, status);
}

TEST(uncore_count_is_lost_when_its_driver_is_unbound)
{
	struct perfctr_set_config config;
	int fd;

	NEED_SIM();
	NEED(!guest_kernel_is_before(6, 16), "PMUs that can be unbound");
	config = on_pmu(PMUSIM_UNCORE_NAME);
	fd = set_start(&config);
	ASSERT_EQ(0, ioctl(sim_fd(), PMUSIM_COUNT_UNCORE, 42UL));
	ASSERT_EQ(0, ioctl(sim_fd(), PMUSIM_UNBIND_UNCORE, 1UL));
	ASSERT_EQ(0, ioctl(sim_fd(), PMUSIM_UNBIND_UNCORE, 0UL));
	EXPECT_EQ(42, set_count(fd).value);
	EXPECT_EQ(PERFCTR_STATUS_LOST, set_count(fd).status);
}

FIXTURE(hotplug)
{
	int leaves;
	int stays;
};

/* Where CPU 0 can leave, the online mask starts with a hole. */
FIXTURE_SETUP(hotplug)
{
	NEED_TWO_CPUS();
	self->stays = !access("/sys/devices/system/cpu/cpu0/online", W_OK);
	self->leaves = !self->stays;
	pin_to_cpu(self->stays);
}

FIXTURE_TEARDOWN_PARENT(hotplug)
{
	guest_set_online(self->leaves, true);
}

static bool has_resumed(int fd, int cpu)
{
	uint64_t before = set_state(fd, cpu + 1).counts[0].time_running;

	return set_state(fd, cpu + 1).counts[0].time_running > before;
}

TEST_F(hotplug, counting_starts_on_a_sparse_mask_and_takes_in_a_newcomer)
{
	struct perfctr_set_config config = on_cpus(work_event(), 0);
	struct gperfctr_cpu_state state = { .cpu = self->leaves };
	struct gperfctr *global = gperfctr_open();
	int fd;

	guest_set_online(self->leaves, false);
	EXPECT_EQ(1 << self->stays, gperfctr_cpus_info(global)->cpus->mask[0]);
	EXPECT_EQ(self->stays,
		  file_number("/sys/class/misc/perfctr/cpus_online"));
	EXPECT_ERRNO(EINVAL, configure(global, self->leaves));
	EXPECT_ERRNO(EINVAL, gperfctr_read(global, &state));
	ASSERT_EQ(1, configure(global, self->stays));
	ASSERT_EQ(1, gperfctr_start(global, 0));
	fd = set_start(&config);
	work(2);
	EXPECT_SLOT(2, global, self->stays);
	EXPECT_WORK(2, set_value(fd));
	config.cpus[0] = 1 << self->leaves;
	EXPECT_REFUSED(EINVAL, NO_CPU, &config);

	guest_set_online(self->leaves, true);
	ASSERT_TRUE(EVENTUALLY(has_resumed(fd, self->leaves)));
	work_on(self->leaves, 3);
	EXPECT_WORK(5, set_value(fd));
}

TEST_F(hotplug, global_read_tells_of_a_cpu_that_was_away)
{
	struct gperfctr_cpu_state state = { .cpu = self->leaves };
	struct gperfctr *global = gperfctr_open();

	ASSERT_EQ(1, configure(global, self->leaves));
	ASSERT_EQ(1, gperfctr_start(global, 0));
	EXPECT_EQ(0, gperfctr_read(global, &state));
	guest_set_online(self->leaves, false);
	guest_set_online(self->leaves, true);
	EXPECT_EQ(PERFCTR_STATUS_PARTIAL, gperfctr_read(global, &state));
}

TEST_F(hotplug, cpu_keeps_its_totals_while_away_and_resumes)
{
	struct perfctr_set_config config = on_cpus(work_event(), 0);
	struct gperfctr *global = gperfctr_open();
	int turn, fd = set_start(&config);
	uint64_t tsc;

	ASSERT_EQ(1, configure(global, self->leaves));
	ASSERT_EQ(1, gperfctr_start(global, 0));
	for (turn = 1; turn <= 2; turn++) {
		work_on(self->leaves, 2);
		pin_to_cpu(self->stays);
		guest_set_online(self->leaves, false);
		EXPECT_WORK(2 * turn, set_value(fd));
		EXPECT_EQ(0, set_state(fd, 0).ended);

		guest_set_online(self->leaves, true);
		tsc = state_of(global, self->leaves).sum.tsc;
		ASSERT_TRUE(EVENTUALLY(has_resumed(fd, self->leaves) &&
				       state_of(global, self->leaves).sum.tsc >
					       tsc));
		EXPECT_SLOT(2 * turn, global, self->leaves);
	}
	EXPECT_EQ(PERFCTR_STATUS_PARTIAL, set_count(fd).status);
	EXPECT_EQ(0, set_state(fd, self->stays + 1).counts[0].status);
}

TEST_F(hotplug, thread_keeps_its_count_when_its_cpu_leaves)
{
	struct perfctr_set *set = open_names(work_name());

	work_on(self->leaves, 1);
	guest_set_online(self->leaves, false);
	work(1);
	EXPECT_WORK(2, first_value(set));
}

TEST_HARNESS_MAIN
