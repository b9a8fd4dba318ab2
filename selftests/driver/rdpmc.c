// SPDX-License-Identifier: LGPL-2.1-or-later
/* The x86 fast read, on the kernel's own drivers. */
#include <sys/mman.h>

#include "kselftest_harness.h"
#include "support.h"

#define LOOP 100000
#define READER_COST 100
#define RDPMC_FIXED (1 << 30)
#define TRAP_FLAG 0x100

FIXTURE(fast)
{
	struct perfctr_set *set;
};

FIXTURE_SETUP(fast)
{
	NEED_EXACT();
	pin_to_cpu(0);
	self->set = open_names("instructions,cycles,branches");
	ASSERT_EQ(1, perfctr_set_is_fast(self->set));
}

FIXTURE_TEARDOWN(fast)
{
}

/* Aborts unless the read is done in user mode. */
static inline __attribute__((always_inline)) uint64_t
read_fast(const struct perfctr_page *page)
{
	uint64_t value;

	MUST(perfctr_read_page(page, NULL, &value, 1));
	return value;
}

static bool may_use_rdpmc(void)
{
	pid_t child = fork();

	/* The right goes with a copy of the address space. */
	if (!child) {
		__builtin_ia32_rdpmc(0);
		_exit(0);
	}
	return !exit_status(child);
}

TEST_F(fast, library_reads_programmable_and_fixed_counters)
{
	const struct perfctr_page *page = page_of(self->set);
	uint64_t before[3], after[3];

	ASSERT_EQ(0, perfctr_set_read_inline(self->set, before, 3));
	loop_instructions(LOOP);
	ASSERT_EQ(0, perfctr_set_read_inline(self->set, after, 3));
	EXPECT_WITHIN(LOOP, READER_COST, after[0] - before[0]);
	EXPECT_WITHIN(LOOP, READER_COST, after[1] - before[1]);
	EXPECT_WITHIN(LOOP / 2, READER_COST / 4, after[2] - before[2]);
	EXPECT_EQ(!guest_is_amd(), page->slots[0].index == RDPMC_FIXED + 1);
	EXPECT_GE(true_machine().nr_counters, page->slots[2].index);
}

static uint64_t measure_loop(const struct perfctr_page *page, long length)
{
	uint64_t before = read_fast(page);

	loop_instructions(length);
	return read_fast(page) - before;
}

TEST(wrap_of_48_bits_loses_nothing)
{
	struct perfctr_set_config config =
		config_of(RAW(EMULATED_PMU_TORRENT), 1);
	const uint64_t rate = EMULATED_PMU_TORRENT_RATE;
	struct perfctr_set *set;
	uint64_t fast;

	NEED_EXACT();
	pin_to_cpu(0);
	set = perfctr_set_open_events(config.events, NULL, 1, NULL);
	ASSERT_NE(NULL, set);
	ASSERT_EQ((1ULL << 48) - 1, page_of(set)->slots[0].mask);
	for (long length = 2; length < 30000000; length = length * 3 + 1000)
		EXPECT_WITHIN(length * rate, READER_COST * rate,
			      measure_loop(page_of(set), length));
	fast = read_fast(page_of(set));
	EXPECT_LT(8ULL << 48, fast);
	EXPECT_WITHIN(fast, 5000 * rate, set_value(perfctr_set_fd(set)));
}

TEST_F(fast, count_survives_counter_reassignment)
{
	const struct perfctr_page *page = page_of(self->set);
	uint64_t index = page->slots[0].index, before = read_fast(page);

	loop_instructions(LOOP);
	rival_take(0, 1);
	EXPECT_NE(index, page->slots[0].index);
	loop_instructions(LOOP);
	rival_let_go();
	loop_instructions(LOOP);
	EXPECT_WITHIN(3 * LOOP, LOOP / 10, read_fast(page) - before);
}

static void (*volatile before_rdpmc)(void);
static volatile int nr_rdpmcs;

static void on_step(int signo, siginfo_t *info, void *context)
{
	const void *next =
		(void *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];

	(void)signo, (void)info;
	if (memcmp(next, "\x0f\x33", 2))
		return;
	if (!nr_rdpmcs++)
		before_rdpmc();
}

/* Runs @upset after the reader has chosen its counter, and before it reads it. */
static uint64_t read_with(const struct perfctr_page *page, void (*upset)(void))
{
	const struct sigaction action = { .sa_sigaction = on_step,
					  .sa_flags = SA_SIGINFO };
	uint64_t value;

	before_rdpmc = upset;
	MUST(!sigaction(SIGTRAP, &action, NULL));
	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() |
				       TRAP_FLAG);
	value = read_fast(page);
	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() &
				       ~TRAP_FLAG);
	return value;
}

static void take_the_counter(void)
{
	rival_take(0, 1);
}

static void migrate(void)
{
	pin_to_cpu(1);
}

TEST_F(fast, move_in_the_middle_of_a_read_makes_it_repeat)
{
	uint64_t before = read_fast(page_of(self->set));

	EXPECT_WITHIN(before, LOOP,
		      read_with(page_of(self->set), take_the_counter));
	EXPECT_LE(2, nr_rdpmcs);
}

TEST_F(fast, migration_in_the_middle_of_a_read_makes_it_repeat)
{
	uint64_t before = read_fast(page_of(self->set));

	EXPECT_WITHIN(before, LOOP, read_with(page_of(self->set), migrate));
	EXPECT_LE(2, nr_rdpmcs);
	EXPECT_EQ(1, sched_getcpu());
}

static volatile int nr_moves;

static void *pester(void *unused)
{
	pin_to_cpu(1);
	for (; nr_moves < 300; nr_moves++) {
		rival_take(0, 1);
		loop_instructions(2 + nr_moves * 14);
		rival_let_go();
	}
	return unused;
}

/* The event wraps, and so brings an NMI, every two million instructions. */
TEST(reads_stay_right_under_nmis_and_moves_from_another_cpu)
{
	struct perfctr_set_config config =
		config_of(RAW(EMULATED_PMU_TORRENT), 1);
	const uint64_t rate = EMULATED_PMU_TORRENT_RATE;
	uint64_t previous, value;
	struct perfctr_set *set;
	pthread_t thread;

	NEED_EXACT();
	pin_to_cpu(0);
	set = perfctr_set_open_events(config.events, NULL, 1, NULL);
	ASSERT_EQ(0, pthread_create(&thread, NULL, pester, NULL));
	previous = set_value(perfctr_set_fd(set));
	for (int turn = 0; nr_moves < 300; turn++, previous = value) {
		value = turn % 64 ? read_fast(page_of(set)) :
				    set_value(perfctr_set_fd(set));
		ASSERT_GE(5000 * rate, value - previous);
		ASSERT_EQ(0, value % rate);
	}
	pthread_join(thread, NULL);
	EXPECT_LT(1ULL << 48, previous);
}

FIXTURE(sysfs){};

FIXTURE_SETUP(sysfs)
{
	NEED_EXACT();
	ASSERT_EQ(1, file_number(USER_ACCESS));
}

FIXTURE_TEARDOWN_PARENT(sysfs)
{
	file_write(USER_ACCESS, "1");
}

TEST_F(sysfs, at_0_rdpmc_faults_and_no_reader_uses_it)
{
	struct perfctr_set *set;

	ASSERT_EQ(0, file_write(USER_ACCESS, "0"));
	set = open_names("instructions");
	EXPECT_FALSE(may_use_rdpmc());
	EXPECT_EQ(0, page_of(set)->slots[0].index);
	work(2);
	EXPECT_WORK(2, first_value(set));
	EXPECT_EQ(0, file_number("/sys/class/misc/perfctr/user_access"));
}

TEST_F(sysfs, at_1_rdpmc_is_allowed_just_while_a_page_is_mapped)
{
	struct perfctr_set_config config = config_of(HARDWARE(INSTRUCTIONS), 1);
	size_t size = getpagesize();
	void *page, *elsewhere;
	int fd;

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

TEST_F(sysfs, at_2_sets_are_read_fast_and_leave_the_right_alone)
{
	struct perfctr_set *set;

	ASSERT_EQ(0, file_write(USER_ACCESS, "2"));
	set = open_names("instructions");
	EXPECT_WITHIN(LOOP, READER_COST, measure_loop(page_of(set), LOOP));
	/* The mapping has a right of its own too. */
	ASSERT_EQ(0, file_write(USER_ACCESS, "1"));
	EXPECT_WITHIN(LOOP, READER_COST, measure_loop(page_of(set), LOOP));
	ASSERT_EQ(0, file_write(USER_ACCESS, "2"));
	perfctr_set_close(set);
	EXPECT_TRUE(may_use_rdpmc());
}

TEST(classic_page_mapped_before_any_control_allows_rdpmc)
{
	struct vperfctr_control control = control_of(1);
	struct vperfctr *state;

	NEED_EXACT();
	state = vperfctr_open();
	ASSERT_EQ(0, vperfctr_control(state, &control));
	work(1);
	EXPECT_WORK(1, vperfctr_read_pmc(state, 0));
	EXPECT_TRUE(may_use_rdpmc());
	vperfctr_close(state);
	EXPECT_FALSE(may_use_rdpmc());
}

TEST_HARNESS_MAIN
