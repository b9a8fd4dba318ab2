// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A client of 2010, for x86-64 and i386. It is written from the description of
 * the 2.6 interface, and uses no header or code of perfctr's own.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "expect.h"
#include "kselftest_harness.h"
#include "selftests/common/emulator.h"
#include "selftests/common/guest.h"
#include "selftests/common/loop.h"

#define ABI 0x8004D000
#define INFO 0x800CD001
#define CPUS 0xC008D002
#define CPUS_FORBIDDEN 0xC008D003
#define CREAT 0x0000D006
#define OPEN 0x0000D007
#define READ_SUM 0x800CD008
#define UNLINK 0x0000D009
#define CONTROL 0x400CD00A
#define IRESUME 0x0000D00B
#define READ_CONTROL 0x800CD00C
#define GLOBAL_CONTROL 0xC00CD010
#define GLOBAL_READ 0xC00CD011
#define GLOBAL_STOP 0x0000D012
#define GLOBAL_START 0x0000D013

#define TAG(tag, index) ((tag) << 16 | (index) << 1)
#define WIDE 1
#define TSC_ON TAG(32, 0), 1
#define INSTRUCTIONS TSC_ON, TAG(33, 0), 1, TAG(36, 0), 0x4100c0
/* Both vendors' code for a branch, with interrupts, in user mode. */
#define BRANCH_INTERRUPTS (guest_is_amd() ? 0x5100c2 : 0x5100c4)
/* The test's own instructions, between two reads. */
#define SLACK 2000
/* Without this bit of cstatus, the old library asks the kernel. */
#define USER_READS (guest_can_follow_perf() ? 0x80000000 : 0)
#define TSC_SUM (TAG(48, 0) | WIDE)
#define PMC_SUM(slot) (TAG(49, slot) | WIDE)

struct buffer {
	uint32_t rdsize, wrsize, words[229];
};

#define STREAM(...)                                      \
	(&(struct buffer){                               \
		sizeof((uint32_t[]){ __VA_ARGS__ }) / 4, \
		0,                                       \
		{ __VA_ARGS__ },                         \
	})

struct page {
	uint32_t cstatus, opaque[2], tsc_start;
	uint64_t tsc_sum;
	struct {
		uint32_t map, start;
		uint64_t sum;
	} pmc[18];
};

/* The value of an item in a reply; 0 if it is absent. */
static uint64_t item(const struct buffer *reply, uint32_t header)
{
	const uint32_t *word = reply->words;

	for (; word < reply->words + reply->rdsize; word += 2 + (*word & WIDE))
		if (*word == header)
			return word[1] |
			       (header & WIDE ? (uint64_t)word[2] << 32 : 0);
	return 0;
}

/* The old library fails on a tag that it does not know. */
static bool has_only_tags(const struct buffer *reply, uint64_t tags)
{
	const uint32_t *word = reply->words;

	for (; word < reply->words + reply->rdsize; word += 2 + (*word & WIDE))
		if (*word >> 16 > 63 || !(tags >> (*word >> 16) & 1))
			return false;
	return word == reply->words + reply->rdsize;
}

#define TAGS(first, last) ((2ULL << (last)) - (1ULL << (first)))

static uint64_t kernel_sum(int fd, uint32_t header)
{
	struct buffer reply = { .wrsize = 57 };

	MUST(!ioctl(fd, READ_SUM, &reply));
	MUST(has_only_tags(&reply, TAGS(48, 49)));
	return item(&reply, header);
}

FIXTURE(old)
{
	int device;
	int fd;
	const volatile struct page *page;
};

static void create(FIXTURE_DATA(old) * self)
{
	self->fd = ioctl(self->device, CREAT, 0);
	self->page = mmap(NULL, 4096, PROT_READ, MAP_SHARED, self->fd, 0);
	MUST(self->page != MAP_FAILED);
}

FIXTURE_SETUP(old)
{
	pin_to_cpu(0);
	self->device = open("/dev/perfctr", O_RDONLY);
	create(self);
}

FIXTURE_TEARDOWN_PARENT(old)
{
	file_write(rdpmc_attribute(), "1");
}

static uint64_t read_tsc(const volatile struct page *page)
{
	uint32_t start;
	uint64_t sum;

	if (!page->cstatus)
		return page->tsc_sum;
	do {
		start = page->tsc_start;
		sum = page->tsc_sum;
		sum += (uint32_t)read_ticks() - start;
	} while (start != page->tsc_start);
	return sum;
}

/* Like the x86-64 library, this takes rdpmc for granted. */
static uint64_t read_pmc(const FIXTURE_DATA(old) * self, int slot)
{
	const volatile struct page *page = self->page;
	uint32_t start, now, high;
	uint64_t sum;

	if (!(page->cstatus >> 31))
		return kernel_sum(self->fd, PMC_SUM(slot));
	do {
		start = page->tsc_start;
		asm volatile("rdpmc"
			     : "=a"(now), "=d"(high)
			     : "c"(page->pmc[slot].map));
		sum = page->pmc[slot].sum + (now - page->pmc[slot].start);
	} while (start != page->tsc_start);
	return sum;
}

TEST_F(old, version_and_info_fit_the_old_library)
{
	struct buffer reply = { .wrsize = 32 };
	uint32_t version;

	ASSERT_EQ(0, ioctl(self->fd, ABI, &version));
	EXPECT_EQ(0x05020501, version);
	ASSERT_EQ(0, ioctl(self->device, INFO, &reply));
	EXPECT_EQ(32, reply.wrsize);
	EXPECT_TRUE(has_only_tags(&reply, TAGS(0, 8)));
	EXPECT_EQ(version, item(&reply, TAG(0, 0)));
	/* The features: rdpmc, rdtsc and interrupts. */
	EXPECT_EQ((guest_has_pmu() && guest_can_follow_perf()) | 2 |
			  (guest_has_pmu() && !guest_is_realtime()) << 2,
		  item(&reply, TAG(3, 0)));
	EXPECT_EQ(1, item(&reply, TAG(5, 0)));
	reply = (struct buffer){ .rdsize = 77, .wrsize = 3 };
	EXPECT_ERRNO(EOVERFLOW, ioctl(self->device, INFO, &reply));
	EXPECT_EQ(77, reply.rdsize);
}

TEST_F(old, cpu_masks_answer_the_probe_for_their_size)
{
	uint32_t mask[2] = { 0, ~0U };

	EXPECT_ERRNO(EOVERFLOW, ioctl(self->device, CPUS, mask));
	ASSERT_EQ(1, mask[0]);
	ASSERT_EQ(0, ioctl(self->fd, CPUS, mask));
	EXPECT_EQ((1 << guest_nr_cpus()) - 1, mask[1]);
	ASSERT_EQ(0, ioctl(self->fd, CPUS_FORBIDDEN, mask));
	EXPECT_EQ(0, mask[1]);
}

TEST_F(old, control_reads_back_in_the_classic_order)
{
	struct buffer *canonical = STREAM(TAG(9, 0), 29, TAG(11, 0), 1, TSC_ON);
	struct buffer reply = { .wrsize = 174 };

	/* Any order, explicit zeroes, and the last duplicate wins. */
	ASSERT_EQ(0,
		  ioctl(self->fd, CONTROL,
			STREAM(TSC_ON, TAG(9, 0), 5, TAG(33, 0), 0, TAG(11, 0),
			       1, TAG(10, 0), 3, TAG(9, 0), 29)));
	ASSERT_EQ(0, ioctl(self->fd, READ_CONTROL, &reply));
	ASSERT_EQ(canonical->rdsize, reply.rdsize);
	EXPECT_EQ(0, memcmp(canonical->words, reply.words, 4 * reply.rdsize));
}

TEST_F(old, stream_errors_change_nothing)
{
	int fd = self->fd;

	ASSERT_EQ(0, ioctl(fd, CONTROL, STREAM(TSC_ON)));
	EXPECT_ERRNO(EPROTO, ioctl(fd, CONTROL, STREAM(TAG(15, 0), 1)));
	EXPECT_ERRNO(EPROTO, ioctl(fd, CONTROL, STREAM(TAG(36, 18), 1)));
	EXPECT_ERRNO(EPROTO,
		     ioctl(fd, CONTROL, STREAM(TAG(32, 0) | WIDE, 1, 0)));
	EXPECT_ERRNO(EPROTO, ioctl(fd, CONTROL, STREAM(TAG(32, 0))));
	EXPECT_EQ(0x80000000, self->page->cstatus);
	EXPECT_ERRNO(EINVAL, ioctl(self->device, UNLINK));
	EXPECT_ERRNO(EEXIST, ioctl(self->device, CREAT, 0));
	EXPECT_ERRNO(ESRCH, ioctl(self->device, OPEN, -5));
}

TEST_F(old, tsc_from_the_page_lies_between_kernel_reads)
{
	uint64_t previous = 0, tsc;
	int i;

	ASSERT_EQ(0, ioctl(self->fd, CONTROL, STREAM(TSC_ON)));
	for (i = 0; i < 50; i++) {
		pin_to_cpu(i % 2);
		tsc = read_tsc(self->page);
		ASSERT_LT(previous, tsc);
		previous = kernel_sum(self->fd, TSC_SUM);
		ASSERT_LT(tsc, previous);
	}
	ASSERT_EQ(0, ioctl(self->fd, UNLINK));
	EXPECT_EQ(kernel_sum(self->fd, TSC_SUM), read_tsc(self->page));
}

TEST_F(old, page_follows_switches_migrations_and_moves)
{
	uint64_t before;
	int i, rival;

	NEED_EXACT();
	ASSERT_EQ(0, ioctl(self->fd, CONTROL, STREAM(INSTRUCTIONS)));
	for (i = 0; i < 12; i++) {
		before = read_pmc(self, 0);
		loop_instructions(100000);
		pin_to_cpu(i / 3 % 2);
		/* It comes first, and so takes our counter. */
		rival = perf_open(PERF_TYPE_HARDWARE,
				  PERF_COUNT_HW_INSTRUCTIONS, -1, i / 3 % 2);
		EXPECT_EQ(USER_READS | 0x101, self->page->cstatus);
		EXPECT_WITHIN(100000, SLACK * 5, read_pmc(self, 0) - before);
		close(rival);
	}
	before = read_pmc(self, 0);
	EXPECT_WITHIN(before, SLACK, kernel_sum(self->fd, PMC_SUM(0)));
	/* The old library does not check the slot, so none may fault. */
	for (i = 1; i < 18; i++)
		read_pmc(self, i);
}

TEST_F(old, page_is_refreshed_under_a_thread_that_only_computes)
{
	uint64_t before;

	NEED_EXACT();
	ASSERT_EQ(0, ioctl(self->fd, CONTROL, STREAM(INSTRUCTIONS)));
	before = read_pmc(self, 0);
	/* More than the page's 32 bits. */
	for (int i = 0; i < 3; i++)
		loop_nops(1500000000);
	EXPECT_WITHIN(4500000000, SLACK, read_pmc(self, 0) - before);
}

TEST_F(old, reader_is_steered_to_the_kernel_when_rdpmc_would_fault)
{
	uint64_t tsc;

	NEED_EXACT();
	ASSERT_EQ(0, ioctl(self->fd, UNLINK));
	munmap((void *)self->page, 4096);
	ASSERT_EQ(0, file_write(rdpmc_attribute(), "0"));
	create(self);
	/* Counters made from now on have an index, but the mapping has no right. */
	ASSERT_EQ(0, file_write(rdpmc_attribute(), "1"));
	ASSERT_EQ(0, ioctl(self->fd, CONTROL, STREAM(INSTRUCTIONS)));
	loop_instructions(100000);
	EXPECT_EQ(0x101, self->page->cstatus);
	EXPECT_WITHIN(100000, SLACK, read_pmc(self, 0));
	tsc = read_tsc(self->page);
	EXPECT_LT(tsc, read_tsc(self->page));
	EXPECT_LT(tsc, kernel_sum(self->fd, TSC_SUM));
}

static volatile int signal_code, signal_mask;

static void handle(int signo, siginfo_t *info, void *context)
{
	(void)signo;
	(void)context;
	signal_code = info->si_code;
	signal_mask = ((int *)info)[sizeof(long) == 8 ? 16 / 4 : 12 / 4];
}

TEST_F(old, overflow_signal_has_its_mask_at_the_old_offset)
{
	struct sigaction action = { .sa_sigaction = handle,
				    .sa_flags = SA_SIGINFO };

	NEED_EXACT();
	NEED_SIGNALS();
	sigaction(SIGPROF, &action, NULL);
	ASSERT_EQ(0, ioctl(self->fd, CONTROL,
			   STREAM(TAG(9, 0), SIGPROF, INSTRUCTIONS, TAG(34, 0),
				  1, TAG(35, 1), 1, TAG(36, 1),
				  BRANCH_INTERRUPTS, TAG(37, 1), -25000)));
	EXPECT_EQ(USER_READS | 0x10201, self->page->cstatus);
	loop_instructions(2 * 26000);
	EXPECT_EQ(0x50, signal_code);
	EXPECT_EQ(1 << 1, signal_mask);
	EXPECT_EQ(USER_READS ?: 0x10201, self->page->cstatus);
	ASSERT_EQ(0, ioctl(self->fd, IRESUME));
	loop_instructions(2 * 4000);
	EXPECT_WITHIN(29000, 100, read_pmc(self, 1));
}

TEST_F(old, global_mode_uses_one_buffer_both_ways)
{
	struct buffer *read = STREAM(TAG(20, 0), 1, TAG(21, 0), 7);

	ASSERT_EQ(1, ioctl(self->device, GLOBAL_CONTROL,
			   STREAM(TAG(15, 0), 1, TAG(16, 0), 99, TSC_ON)));
	ASSERT_EQ(1, ioctl(self->device, GLOBAL_START, 1000000));
	read->wrsize = 229;
	ASSERT_EQ(0, ioctl(self->device, GLOBAL_READ, read));
	EXPECT_TRUE(has_only_tags(read,
				  TAGS(20, 24) | TAGS(32, 44) | TAGS(48, 49)));
	EXPECT_EQ(1, item(read, TAG(20, 0)));
	EXPECT_EQ(7, item(read, TAG(21, 0)));
	EXPECT_EQ(1, item(read, TAG(32, 0)));
	EXPECT_LT(0, item(read, TSC_SUM));
	EXPECT_ERRNO(EPROTO, ioctl(self->device, GLOBAL_READ, STREAM(TSC_ON)));
	EXPECT_EQ(0, ioctl(self->device, GLOBAL_STOP));
}

TEST_HARNESS_MAIN
