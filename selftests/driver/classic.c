// SPDX-License-Identifier: LGPL-2.1-or-later
/* The calls on a classic per-thread state. */
#include <sys/mman.h>
#include <sys/resource.h>

#include "kselftest_harness.h"
#include "support.h"

static const struct vperfctr_control stop;

static struct vperfctr_control stored_control(int fd)
{
	struct vperfctr_control control;

	MUST(!_vperfctr_read_control(fd, &control));
	return control;
}

static long map(int fd, size_t length, int protection, int flags, off_t offset)
{
	return (long)mmap(NULL, length, protection, flags, fd, offset);
}

TEST(new_state_is_stopped_and_zero_and_the_only_one)
{
	static const struct perfctr_sum_ctrs zero;
	struct vperfctr_control control;
	struct perfctr_sum_ctrs sum;
	int fd = _vperfctr_open(1);

	ASSERT_LE(0, fd);
	sum = classic_sum(fd);
	control = stored_control(fd);
	EXPECT_EQ(0, memcmp(&zero, &sum, sizeof(sum)));
	EXPECT_EQ(0, memcmp(&stop, &control, sizeof(control)));
	EXPECT_EQ(0, classic_page(fd)->cstatus);
	EXPECT_ERRNO(EEXIST, ioctl(device_open(), VPERFCTR_CREAT, 0));
	EXPECT_ERRNO(EEXIST, ioctl(device_open(), VPERFCTR_CREAT, gettid()));
	EXPECT_ERRNO(EPERM, ioctl(fd, VPERFCTR_IRESUME));
}

TEST(open_without_a_state_gives_a_handle_that_stays_empty)
{
	int fd = _vperfctr_open(0);
	struct perfctr_sum_ctrs sum;
	struct perfctr_info info;

	ASSERT_LE(0, fd);
	ASSERT_LE(0, _vperfctr_open(1));
	EXPECT_EQ(0, perfctr_abi_check_fd(fd));
	EXPECT_EQ(0, perfctr_info(fd, &info));
	EXPECT_ERRNO(EINVAL, _vperfctr_read_sum(fd, &sum));
	EXPECT_ERRNO(EINVAL, _vperfctr_control(fd, &stop));
	EXPECT_ERRNO(EINVAL, ioctl(fd, VPERFCTR_UNLINK));
	EXPECT_ERRNO(EPERM, map(fd, 4096, PROT_READ, MAP_SHARED, 0));
}

TEST(creat_without_a_free_descriptor_leaves_no_state)
{
	int device = device_open();
	struct rlimit usual, none;

	ASSERT_EQ(0, getrlimit(RLIMIT_NOFILE, &usual));
	none = (struct rlimit){ .rlim_max = usual.rlim_max };
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &none));
	EXPECT_ERRNO(EMFILE, ioctl(device, VPERFCTR_CREAT, 0));
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &usual));
	EXPECT_LE(0, ioctl(device, VPERFCTR_CREAT, 0));
}

TEST(command_on_the_wrong_descriptor_gives_einval)
{
	int device = device_open(), state = _vperfctr_open(1);
	int set = set_start_work(0, 0);

	EXPECT_ERRNO(EINVAL, ioctl(device, VPERFCTR_UNLINK));
	EXPECT_ERRNO(EINVAL, ioctl(device, PERFCTR_SET_REARM));
	EXPECT_ERRNO(EINVAL, ioctl(device, _IO(_PERFCTR_IOCTL, 99)));
	EXPECT_ERRNO(EINVAL, ioctl(state, VPERFCTR_CREAT, 0));
	EXPECT_ERRNO(EINVAL, ioctl(state, GPERFCTR_STOP));
	EXPECT_ERRNO(EINVAL, ioctl(state, _IO(_PERFCTR_IOCTL, 99)));
	EXPECT_ERRNO(EINVAL, ioctl(set, VPERFCTR_UNLINK));
}

TEST(bad_pointer_gives_efault)
{
	int device = device_open(), state = _vperfctr_open(1);
	int set = set_start_work(0, 0);

	EXPECT_ERRNO(EFAULT, ioctl(device, PERFCTR_ABI, NULL));
	EXPECT_ERRNO(EFAULT, ioctl(device, PERFCTR_INFO, NULL));
	EXPECT_ERRNO(EFAULT, ioctl(device, PERFCTR_CPUS, NULL));
	EXPECT_ERRNO(EFAULT, ioctl(device, PERFCTR_SET_OPEN, NULL));
	EXPECT_ERRNO(EFAULT, ioctl(state, VPERFCTR_CONTROL, NULL));
	EXPECT_ERRNO(EFAULT, ioctl(state, VPERFCTR_READ_SUM, NULL));
	EXPECT_ERRNO(EFAULT, ioctl(state, VPERFCTR_READ_CONTROL, NULL));
	EXPECT_ERRNO(EFAULT, ioctl(set, PERFCTR_SET_READ, NULL));
	EXPECT_ERRNO(EFAULT, ioctl(set, PERFCTR_SET_VALUES, NULL));
}

TEST(only_one_shared_read_only_page_maps)
{
	int fd = _vperfctr_open(1);

	EXPECT_NE(-1, map(fd, 4096, PROT_READ, MAP_SHARED, 0));
	EXPECT_ERRNO(EPERM, map(fd, 8192, PROT_READ, MAP_SHARED, 0));
	EXPECT_ERRNO(EPERM, map(fd, 4096, PROT_READ, MAP_SHARED, 8192));
	EXPECT_ERRNO(EPERM, map(fd, 4096, PROT_READ, MAP_PRIVATE, 0));
	EXPECT_ERRNO(EACCES,
		     map(fd, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, 0));
	EXPECT_EQ(-1, map(device_open(), 4096, PROT_READ, MAP_SHARED, 0));
}

TEST(stopping_keeps_the_sums_the_signal_and_the_flags)
{
	struct vperfctr_control control = work_control();
	struct perfctr_sum_ctrs before, after;
	int fd;

	control.si_signo = 12345;
	control.flags = VPERFCTR_CONTROL_CLOEXEC | 0x80000000;
	control.preserve = 1;
	control._reserved2 = control.cpu_control._reserved1 = 0xdeadbeef;
	fd = classic_start(&control);
	EXPECT_EQ(0, stored_control(fd).preserve);
	EXPECT_EQ(0, stored_control(fd)._reserved2);
	work(2);
	ASSERT_EQ(0, _vperfctr_control(fd, &stop));
	before = classic_sum(fd);
	work(1);
	after = classic_sum(fd);
	EXPECT_LT(0, after.tsc);
	EXPECT_EQ(before.tsc, after.tsc);
	EXPECT_WORK(2 * work_is_instructions(), after.pmc[0]);
	EXPECT_EQ(0, classic_page(fd)->cstatus);
	EXPECT_EQ(after.tsc, classic_page(fd)->tsc_sum);
	EXPECT_EQ(0, stored_control(fd).cpu_control.tsc_on);
	EXPECT_EQ(control.si_signo, stored_control(fd).si_signo);
	EXPECT_EQ(control.flags, stored_control(fd).flags);
}

TEST(enabling_zeroes_the_slots_in_use_unless_preserved)
{
	struct vperfctr_control control = control_of(3);
	struct perfctr_sum_ctrs sum;
	int fd;

	NEED_INSTRUCTIONS();
	fd = classic_start(&control);
	work(3);
	control = control_of(2);
	control.preserve = 2;
	ASSERT_EQ(0, _vperfctr_control(fd, &control));
	work(1);
	sum = classic_sum(fd);
	EXPECT_WORK(1, sum.pmc[0]);
	EXPECT_WORK(4, sum.pmc[1]);
	EXPECT_WORK(3, sum.pmc[2]);
	EXPECT_WORK(4, vperfctr_read_pmc(vperfctr_open_mode(0), 1));
}

TEST(tsc_sum_carries_on_while_on_and_is_zeroed_when_off)
{
	struct vperfctr_control control = work_control();
	int fd = classic_start(&control);
	uint64_t before;

	loop_instructions(20000000);
	before = classic_sum(fd).tsc;
	ASSERT_EQ(0, _vperfctr_control(fd, &stop));
	ASSERT_EQ(0, _vperfctr_control(fd, &control));
	EXPECT_LT(before, classic_sum(fd).tsc);
	if (!work_is_instructions())
		return;
	/* Only bit 0 takes effect. */
	control.cpu_control.tsc_on = 2;
	ASSERT_EQ(0, _vperfctr_control(fd, &control));
	work(1);
	EXPECT_EQ(0, classic_sum(fd).tsc);
	EXPECT_WORK(1, classic_sum(fd).pmc[0]);
	EXPECT_EQ(perfctr_mk_cstatus(0, 1, 0), classic_page(fd)->cstatus);
}

TEST(rejected_control_stops_keeps_the_sums_and_reads_back)
{
	struct vperfctr_control control = work_control();
	int fd = classic_start(&control);
	uint64_t tsc;

	work(2);
	control.cpu_control.nractrs = 19;
	EXPECT_ERRNO(EINVAL, _vperfctr_control(fd, &control));
	tsc = classic_sum(fd).tsc;
	work(1);
	EXPECT_LT(0, tsc);
	EXPECT_EQ(tsc, classic_sum(fd).tsc);
	EXPECT_WORK(2 * work_is_instructions(), classic_sum(fd).pmc[0]);
	EXPECT_EQ(0, classic_page(fd)->cstatus);
	EXPECT_EQ(19, stored_control(fd).cpu_control.nractrs);
}

TEST(counting_goes_on_with_no_descriptor_and_open_finds_it)
{
	struct vperfctr_control control = work_control();
	struct vperfctr *state = vperfctr_open();
	uint64_t before;

	ASSERT_EQ(0, vperfctr_control(state, &control));
	before = vperfctr_read_tsc(state);
	vperfctr_close(state);
	work(2);
	state = vperfctr_open_mode(0);
	ASSERT_NE(NULL, state);
	EXPECT_EQ(1, vperfctr_is_running(state));
	EXPECT_LT(before, vperfctr_read_tsc(state));
	if (work_is_instructions())
		EXPECT_WORK(2, vperfctr_read_pmc(state, 0));
}

TEST(unlink_takes_final_counts_and_frees_the_thread)
{
	struct vperfctr_control control = work_control();
	int fd = classic_start(&control);
	const volatile struct perfctr_cpu_state *page = classic_page(fd);

	/* With the TSC's bit clear, the page sends its reader to the kernel. */
	EXPECT_EQ(perfctr_mk_cstatus(!work_is_instructions() ||
					     guest_can_follow_perf(),
				     work_is_instructions(), 0),
		  page->cstatus);
	work(2);
	EXPECT_EQ(0, ioctl(fd, VPERFCTR_UNLINK));
	EXPECT_EQ(0, page->cstatus);
	classic_start(&control);
	work(1);
	EXPECT_EQ(0, ioctl(fd, VPERFCTR_UNLINK));
	EXPECT_WORK(2 * work_is_instructions(), classic_sum(fd).pmc[0]);
	EXPECT_EQ(page->tsc_sum, classic_sum(fd).tsc);
	EXPECT_ERRNO(ESRCH, _vperfctr_control(fd, &control));
	EXPECT_ERRNO(ESRCH, ioctl(fd, VPERFCTR_IRESUME));
	EXPECT_ERRNO(EEXIST, _vperfctr_open(1));
}

TEST(forked_child_has_no_state_and_adds_nothing)
{
	struct vperfctr_control control = work_control();
	int fd = classic_start(&control);

	IN_CHILD({
		classic_start(&control);
		work(3);
	});
	EXPECT_WORK(0, classic_sum(fd).pmc[0]);
}

static uint32_t read_counter(uint64_t number)
{
#ifdef __aarch64__
	uint64_t value;

	asm volatile("msr pmselr_el0, %1; isb; mrs %0, pmxevcntr_el0"
		     : "=r"(value)
		     : "r"(number));
	return value;
#else
	return __builtin_ia32_rdpmc(number);
#endif
}

/* Four instructions a cycle at 4 GHz wrap 32 bits in 268 ms. */
TEST(mapped_page_is_refreshed_before_32_bits_can_wrap)
{
	struct vperfctr_control control = control_of(1);
	const volatile struct perfctr_cpu_state *page;
	uint64_t sum;
	uint32_t start, age;
	int i;

	NEED_FAST_READ();
	NEED_EXACT();
	page = classic_page(classic_start(&control));
	for (i = 1; i <= 500; i++) {
		loop_nops(10000000);
		do {
			start = page->tsc_start;
			age = (uint32_t)read_ticks() - start;
			sum = page->pmc[0].sum +
			      (read_counter(page->pmc[0].map) -
			       page->pmc[0].start);
		} while (start != page->tsc_start);
		ASSERT_GT(268000000 / INSTRUCTIONS_PER_TICK, age);
		ASSERT_EQ(i, sum / 10000000);
	}
}

TEST_HARNESS_MAIN
