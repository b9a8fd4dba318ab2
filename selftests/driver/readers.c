// SPDX-License-Identifier: LGPL-2.1-or-later
/* Whoever reads, and however, gets the counted thread's value or an error. */
#include <sys/mman.h>

#include "kselftest_harness.h"
#include "support.h"

struct reading {
	struct perfctr_set *set;
	struct vperfctr *state;
	uint64_t value;
	int result;
};

/* The reader has counters of its own, with other values, to be confused by. */
static void *read_as_stranger(void *data)
{
	struct perfctr_set *own = open_names(work_name());
	struct reading *reading = data;
	struct perfctr_sum_ctrs sum;

	work(5);
	if (reading->set)
		reading->result =
			perfctr_set_read(reading->set, &reading->value);
	else
		reading->result =
			vperfctr_read_ctrs(reading->state, &sum) ? -errno : 0;
	perfctr_set_close(own);
	return NULL;
}

static void read_in_sibling(struct reading *reading)
{
	pthread_t thread;

	MUST(!pthread_create(&thread, NULL, read_as_stranger, reading));
	MUST(!pthread_join(thread, NULL));
}

TEST(sibling_thread_reads_the_owners_value)
{
	struct reading reading = { .set = open_names(work_name()) };

	work(2);
	read_in_sibling(&reading);
	EXPECT_EQ(0, reading.result);
	EXPECT_WORK(2, reading.value);
}

TEST(forked_child_reads_the_owners_value)
{
	struct reading reading = { .set = open_names(work_name()) };

	work(2);
	IN_CHILD({
		read_as_stranger(&reading);
		EXPECT_EQ(0, reading.result);
		EXPECT_WORK(2, reading.value);
		EXPECT_EQ(0, perfctr_set_is_fast(reading.set));
	});
}

TEST(strangers_get_esrch_from_a_classic_handle)
{
	struct vperfctr_control control = work_control();
	struct reading reading = {};

	become_user(USER_ID);
	reading.state = vperfctr_open();
	ASSERT_EQ(0, vperfctr_control(reading.state, &control));
	read_in_sibling(&reading);
	EXPECT_EQ(-ESRCH, reading.result);
	IN_CHILD({
		read_as_stranger(&reading);
		EXPECT_EQ(-ESRCH, reading.result);
	});
}

static struct perfctr_page *map_page(int fd, int protection, int flags)
{
	return mmap(NULL, getpagesize(), protection, flags, fd,
		    PERFCTR_PGOFF_PAGE * getpagesize());
}

TEST(other_address_spaces_see_a_page_of_zeroes)
{
	struct perfctr_set_config config = config_of(TICKS, 1);
	struct perfctr_page *page;
	int fd;

	config.flags = PERFCTR_SET_USER_READ;
	fd = set_start(&config);
	page = map_page(fd, PROT_READ, MAP_SHARED);
	ASSERT_NE(MAP_FAILED, page);
	EXPECT_EQ(PERFCTR_INDEX_TSC, page->slots[0].index);
	IN_CHILD({
		EXPECT_EQ(0, page->slots[0].index);
		page = map_page(fd, PROT_READ, MAP_SHARED);
		ASSERT_NE(MAP_FAILED, page);
		EXPECT_EQ(0, page->slots[0].index);
	});
}

TEST(page_cannot_be_written_or_grown)
{
	struct perfctr_set_config config = config_of(TICKS, 1);
	size_t size = getpagesize();
	void *page;
	int fd;

	EXPECT_ERRNO(EPERM,
		     (long)map_page(set_start(&config), PROT_READ, MAP_SHARED));
	config.flags = PERFCTR_SET_USER_READ;
	fd = set_start(&config);
	EXPECT_ERRNO(EACCES,
		     (long)map_page(fd, PROT_READ | PROT_WRITE, MAP_SHARED));
	EXPECT_ERRNO(EPERM, (long)map_page(fd, PROT_READ, MAP_PRIVATE));
	page = map_page(fd, PROT_READ, MAP_SHARED);
	EXPECT_ERRNO(EACCES, mprotect(page, size, PROT_READ | PROT_WRITE));
	EXPECT_ERRNO(EFAULT,
		     (long)mremap(page, size, 2 * size, MREMAP_MAYMOVE));
}

TEST(software_events_have_no_index)
{
	struct perfctr_set *set = open_names("tsc,page-faults");

	EXPECT_EQ(0, perfctr_set_is_fast(set));
}

TEST(ftrace_cannot_be_switched_off_under_a_reader)
{
	const char *path = "/proc/sys/kernel/ftrace_enabled";

	NEED_FAST_READ();
	NEED_PMU();
	ASSERT_EQ(1, perfctr_set_is_fast(open_names("instructions")));
	/* The newest kernels refuse it whatever is loaded. */
	EXPECT_ERRNO(guest_kernel_is_before(7, 0) ? EBUSY : EOPNOTSUPP,
		     file_write(path, "0"));
	file_write(path, "1");
}

FIXTURE(access_off){};

FIXTURE_SETUP(access_off)
{
	NEED_INSTRUCTIONS();
	NEED(!access(USER_ACCESS, F_OK), "a switch for user access");
	ASSERT_EQ(0, file_write(USER_ACCESS, "0"));
}

FIXTURE_TEARDOWN_PARENT(access_off)
{
	file_write(USER_ACCESS, "1");
}

TEST_F(access_off, set_stays_right_through_the_kernel)
{
	struct perfctr_set *set = open_names("instructions");

	EXPECT_EQ(0, machine().fast_read);
	EXPECT_EQ(0, perfctr_set_is_fast(set));
	work(3);
	EXPECT_WORK(3, first_value(set));
}

TEST_F(access_off, classic_page_steers_the_reader_to_the_kernel)
{
	struct vperfctr_control control = control_of(1);
	int fd = classic_start(&control);
	struct vperfctr *state = vperfctr_open_mode(0);
	unsigned int cstatus = classic_page(fd)->cstatus;
	struct perfctr_info info;

	EXPECT_NE(0, cstatus);
	EXPECT_EQ(0, perfctr_cstatus_has_tsc(cstatus));
	ASSERT_EQ(0, perfctr_info(fd, &info));
	EXPECT_EQ(0, info.cpu_features & PERFCTR_FEATURE_RDPMC);
	work(3);
	EXPECT_WORK(3, vperfctr_read_pmc(state, 0));
}

TEST_HARNESS_MAIN
