// SPDX-License-Identifier: LGPL-2.1-or-later
/* The x86 fast read, on the simulated PMU. */
#include <sys/mman.h>

#include "kselftest_harness.h"
#include "support.h"

#define HALF_TURN ((1ULL << (PMUSIM_WIDTH - 1)) - 1)

FIXTURE(fast)
{
	struct perfctr_set *set;
};

FIXTURE_SETUP(fast)
{
	NEED_SIM();
	pin_to_cpu(0);
	self->set = open_names("instructions,cycles,ref-cycles");
	ASSERT_EQ(1, perfctr_set_is_fast(self->set));
}

FIXTURE_TEARDOWN(fast)
{
}

/* Aborts unless the read is done in user mode, where that is safe. */
static uint64_t read_fast(const struct perfctr_set *set, unsigned int event)
{
	uint64_t values[3];

	if (!perfctr_read_page(page_of(set), NULL, values, 3))
		MUST(sim_is_hybrid() && !perfctr_set_read(set, values));
	return values[event];
}

static bool may_use_rdpmc(void)
{
	uint64_t operand = 0;

	return !ioctl(sim_fd(), PMUSIM_RDPMC, &operand);
}

TEST_F(fast, library_reads_programmable_and_fixed_counters)
{
	const struct perfctr_page *page = page_of(self->set);
	uint64_t values[3];

	sim_count(PMUSIM_INSTRUCTIONS, 11);
	sim_count(PMUSIM_CYCLES, 22);
	sim_count(PMUSIM_REF_CYCLES, 33);
	sim_nr_rdpmcs = 0;
	EXPECT_EQ(0, perfctr_set_read(self->set, values));
	EXPECT_LE(3, sim_nr_rdpmcs);
	EXPECT_EQ(11, values[0]);
	EXPECT_EQ(22, values[1]);
	EXPECT_EQ(33, values[2]);
	EXPECT_EQ(PMUSIM_RDPMC_FIXED + 1, page->slots[1].index - 1);
	EXPECT_EQ(PMUSIM_RDPMC_FIXED + 2, page->slots[2].index - 1);
}

TEST_F(fast, wrap_of_48_bits_loses_nothing_before_or_after_its_interrupt)
{
	uint64_t total = 0;
	int i;

	for (i = 0; i < 5; i++) {
		sim_count(PMUSIM_INSTRUCTIONS, HALF_TURN - 1000);
		EXPECT_EQ(total += HALF_TURN - 1000, read_fast(self->set, 0));
		if (i % 2)
			EXPECT_EQ(total, set_value(perfctr_set_fd(self->set)));
		sim_burst(PMUSIM_INSTRUCTIONS, 1007, PMUSIM_LATE,
			  PMUSIM_THIS_CPU);
		EXPECT_EQ(total += 1007, read_fast(self->set, 0));
		sim_burst(PMUSIM_INSTRUCTIONS, 1, PMUSIM_NMI, PMUSIM_THIS_CPU);
		EXPECT_EQ(total += 1, read_fast(self->set, 0));
	}
	EXPECT_EQ(total, set_value(perfctr_set_fd(self->set)));
}

TEST_F(fast, count_survives_counter_reassignment)
{
	int i;

	for (i = 1; i <= 2 * PMUSIM_COUNTERS; i++) {
		sim_count(PMUSIM_INSTRUCTIONS, 100);
		sim_move();
		EXPECT_EQ(100 * i, read_fast(self->set, 0));
	}
}

TEST_F(fast, move_in_the_middle_of_a_read_makes_it_repeat)
{
	sim_count(PMUSIM_INSTRUCTIONS, 100);
	sim_before_rdpmc = sim_move;
	sim_nr_rdpmcs = 0;
	EXPECT_EQ(100, read_fast(self->set, 0));
	EXPECT_LE(6, sim_nr_rdpmcs);
}

static void migrate(void)
{
	pin_to_cpu(1);
}

TEST_F(fast, migration_in_the_middle_of_a_read_makes_it_repeat)
{
	sim_count(PMUSIM_INSTRUCTIONS, 100);
	sim_before_rdpmc = migrate;
	EXPECT_EQ(100, read_fast(self->set, 0));
	EXPECT_EQ(1, sched_getcpu());
}

#define BURST (HALF_TURN / 3)
#define NR_BURSTS 150

static volatile int bursts_seen;

static void *pester(void *unused)
{
	(void)unused;
	pin_to_cpu(1);
	while (bursts_seen < NR_BURSTS) {
		bursts_seen +=
			sim_burst(PMUSIM_INSTRUCTIONS, BURST, PMUSIM_NMI, 0);
		ioctl(sim_fd(), PMUSIM_MOVE, 0UL);
	}
	return NULL;
}

TEST_F(fast, reads_stay_right_under_nmis_and_moves_from_another_cpu)
{
	int turn, fd = perfctr_set_fd(self->set);
	uint64_t previous = 0, value;
	pthread_t thread;

	ASSERT_EQ(0, pthread_create(&thread, NULL, pester, NULL));
	for (turn = 0; bursts_seen < NR_BURSTS; turn++, previous = value) {
		value = turn % 4 ? set_value(fd) : read_fast(self->set, 0);
		ASSERT_LE(previous, value);
		ASSERT_EQ(0, value % BURST);
	}
	pthread_join(thread, NULL);
	EXPECT_EQ(NR_BURSTS * BURST, read_fast(self->set, 0));
}

TEST(rdpmc_is_allowed_just_while_a_page_is_mapped)
{
	struct perfctr_set_config config = config_of(HARDWARE(INSTRUCTIONS), 1);
	size_t size = getpagesize();
	void *page, *elsewhere;
	int fd;

	NEED_SIM();
	config.flags = PERFCTR_SET_USER_READ;
	fd = set_start(&config);
	EXPECT_FALSE(may_use_rdpmc());
	page = mmap(NULL, size, PROT_READ, MAP_SHARED, fd,
		    PERFCTR_PGOFF_PAGE * size);
	EXPECT_TRUE(may_use_rdpmc());
	elsewhere = shared_memory(size);
	ASSERT_EQ(elsewhere, mremap(page, size, size,
				    MREMAP_MAYMOVE | MREMAP_FIXED, elsewhere));
	close(fd);
	IN_CHILD(munmap(elsewhere, size));
	EXPECT_TRUE(may_use_rdpmc());
	munmap(elsewhere, size);
	EXPECT_FALSE(may_use_rdpmc());
}

TEST(classic_page_mapped_before_any_control_allows_rdpmc)
{
	struct vperfctr_control control = control_of(1);
	struct vperfctr *state;

	NEED_SIM();
	state = vperfctr_open();
	ASSERT_EQ(0, vperfctr_control(state, &control));
	work(1);
	EXPECT_WORK(1, vperfctr_read_pmc(state, 0));
	EXPECT_LT(0, sim_nr_rdpmcs);
	vperfctr_close(state);
	EXPECT_FALSE(may_use_rdpmc());
}

TEST_HARNESS_MAIN
