// SPDX-License-Identifier: LGPL-2.1-or-later
/* The emulated PMU, proved through perf_event_open() alone. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "selftests/common/emulator.h"
#include "selftests/common/guest.h"
#include "selftests/common/loop.h"
#include "selftests/driver/expect.h"

#define LOOP 10000000

#define EVENT(kind, ...)                                               \
	open_event((struct perf_event_attr){ .type = PERF_TYPE_##kind, \
					     __VA_ARGS__ })
#define IN_USER_MODE(name) \
	EVENT(HARDWARE, .config = PERF_COUNT_HW_##name, .exclude_kernel = 1)

static int open_event(struct perf_event_attr attr)
{
	int fd;

	/* On a hybrid CPU these events are the P-core's. */
	pin_to_cpu(0);
	attr.size = sizeof(attr);
	attr.pinned = 1;
	fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	MUST(fd >= 0);
	return fd;
}

static __attribute__((noipa)) uint64_t measure(int fd, void (*work)(long),
					       long size)
{
	uint64_t before = perf_read(fd);

	work(size);
	return perf_read(fd) - before;
}

/* What @size more adds. The first call binds symbols. */
static uint64_t growth(int fd, void (*work)(long), long size)
{
	measure(fd, work, 2);
	return measure(fd, work, size + 2) - measure(fd, work, 2);
}

static void loop(long count)
{
	loop_instructions(count);
}

static void call_the_kernel(long count)
{
	asm volatile("1: mov %1, %%eax; syscall; dec %0; jnz 1b"
		     : "+r"(count)
		     : "i"(SYS_getppid)
		     : "rax", "rcx", "r11", "cc", "memory");
}

static char memory[LOOP];

static void fill(long count)
{
	char *to = memory;

	asm volatile("rep stosb" : "+D"(to), "+c"(count) : : "memory");
}

/* Each call faults, on a stack page of its own. */
static void call_and_return(long count)
{
	char *stack = memory + sizeof(memory) - 8;

	asm volatile("xchg %1, %%rsp; jmp 2f; 1: ret\n"
		     "2: call 1b; sub $4096, %%rsp; dec %0; jnz 2b\n"
		     "xchg %1, %%rsp"
		     : "+r"(count), "+r"(stack)
		     :
		     : "cc", "memory");
}

TEST(instructions_branches_and_cycles_of_a_loop_are_exact)
{
	EXPECT_EQ(LOOP, growth(IN_USER_MODE(INSTRUCTIONS), loop, LOOP));
	EXPECT_EQ(LOOP / 2,
		  growth(IN_USER_MODE(BRANCH_INSTRUCTIONS), loop, LOOP));
	EXPECT_EQ(LOOP, growth(IN_USER_MODE(CPU_CYCLES), loop, LOOP));
}

TEST(string_instruction_counts_once_through_its_page_faults)
{
	EXPECT_EQ(0, growth(IN_USER_MODE(INSTRUCTIONS), fill, LOOP / 2));
}

TEST(call_that_faults_is_one_branch)
{
	EXPECT_EQ(3 * 1000, growth(IN_USER_MODE(BRANCH_INSTRUCTIONS),
				   call_and_return, 1000));
}

TEST(user_and_kernel_mode_are_told_apart)
{
	int kernel = EVENT(HARDWARE, .config = PERF_COUNT_HW_INSTRUCTIONS,
			   .exclude_user = 1);

	EXPECT_EQ(4 * 1000,
		  growth(IN_USER_MODE(INSTRUCTIONS), call_the_kernel, 1000));
	EXPECT_LT(100 * 1000, measure(kernel, call_the_kernel, 1000));
	EXPECT_GT(LOOP / 10, measure(kernel, loop, LOOP));
}

static void *spin_on_cpu_1(void *unused)
{
	pin_to_cpu(1);
	for (;;)
		loop(LOOP);
	return unused;
}

TEST(other_cpu_adds_nothing)
{
	pthread_t thread;

	ASSERT_EQ(0, pthread_create(&thread, NULL, spin_on_cpu_1, NULL));
	EXPECT_EQ(LOOP, growth(IN_USER_MODE(INSTRUCTIONS), loop, LOOP));
}

TEST(any_other_selector_has_a_rate_of_its_own)
{
	static const uint64_t selectors[] = { 0x01d1, 0x02d1, 0x010001d1,
					      0x00c1 };
	uint64_t count, previous = 0;

	for (unsigned int i = 0; i < ARRAY_SIZE(selectors); i++) {
		int fd =
			EVENT(RAW, .config = selectors[i], .exclude_kernel = 1);

		count = growth(fd, loop, LOOP);
		EXPECT_WITHIN(emulated_pmu_count(selectors[i], 0, LOOP) - 1, 3,
			      count);
		EXPECT_LT(100, llabs((long long)(count - previous)));
		previous = count;
		close(fd);
	}
}

TEST(counter_wraps_at_48_bits)
{
	int fd =
		EVENT(RAW, .config = EMULATED_PMU_TORRENT, .exclude_kernel = 1);

	EXPECT_EQ(LOOP * EMULATED_PMU_TORRENT_RATE, growth(fd, loop, LOOP));
}

TEST(rdpmc_reads_a_mapped_event)
{
	const volatile struct perf_event_mmap_page *page =
		mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED,
		     IN_USER_MODE(INSTRUCTIONS), 0);
	uint64_t first, second;

	EXPECT_EQ(48, page->pmc_width);
	EXPECT_EQ(guest_is_amd(), page->index != (1 << 30) + 1);
	asm volatile("rdpmc; mov %%eax, %k0; nop; nop; rdpmc"
		     : "=&r"(first), "=a"(second)
		     : "c"(page->index - 1)
		     : "rdx");
	EXPECT_EQ(4, (uint32_t)(second - first));
}

TEST_SIGNAL(rdpmc_faults_with_no_event_mapped, SIGSEGV)
{
	(void)_metadata;
	__builtin_ia32_rdpmc(0);
}

static volatile int nr_signals;

static void note_signal(int signo)
{
	nr_signals += signo == SIGIO;
}

TEST(each_period_brings_an_interrupt)
{
	int fd = EVENT(HARDWARE, .config = PERF_COUNT_HW_INSTRUCTIONS,
		       .exclude_kernel = 1, .sample_period = LOOP / 100);

	signal(SIGIO, note_signal);
	ASSERT_EQ(0, fcntl(fd, F_SETOWN, getpid()));
	ASSERT_EQ(0, fcntl(fd, F_SETFL, O_ASYNC));
	loop(LOOP);
	EXPECT_EQ(100, nr_signals);
}

TEST(nmi_watchdog_is_on)
{
	EXPECT_EQ(1, file_number("/proc/sys/kernel/nmi_watchdog"));
}

TEST_HARNESS_MAIN
