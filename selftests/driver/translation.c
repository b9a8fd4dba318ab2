// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * What reaches an x86 PMU, under each value of the parameter cpu_type. An event's
 * rate follows from its selector, so a wrong bit gives a wrong count.
 */
#include "kselftest_harness.h"
#include "support.h"

#define LOOP 4000000
/* The rates of two selectors differ by twice as much, or not at all. */
#define SLACK (LOOP / EMULATED_PMU_RATE_UNIT / 2)

#define EXPECT_SELECTOR(selector, response, count)                         \
	EXPECT_WITHIN(emulated_pmu_count(selector, response, LOOP), SLACK, \
		      count)

FIXTURE(type)
{
	int fd;
};

FIXTURE_VARIANT(type)
{
	unsigned int value;
	unsigned int nr_counters;
	bool is_amd;
	unsigned int nr_offcore;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(type, core2) { PERFCTR_X86_INTEL_CORE2, 2, false, 0 };
FIXTURE_VARIANT_ADD(type, nehalem) { PERFCTR_X86_INTEL_NHLM, 4, false, 1 };
FIXTURE_VARIANT_ADD(type, westmere) { PERFCTR_X86_INTEL_WSTMR, 4, false, 2 };
FIXTURE_VARIANT_ADD(type, intel) { PERFCTR_X86_INTEL_ARCH, 4, false, 2 };
FIXTURE_VARIANT_ADD(type, fam10h) { PERFCTR_X86_AMD_FAM10H, 4, true, 0 };
FIXTURE_VARIANT_ADD(type, zen) { PERFCTR_X86_AMD_ZEN, 6, true, 0 };
/* clang-format on */

FIXTURE_SETUP(type)
{
	char parameter[32];

	NEED(guest_x86_model() == (variant->is_amd ? ZEN_4 : SKYLAKE),
	     "the other vendor's CPU");
	pin_to_cpu(0);
	if (file_number(PARAMETER("cpu_type")) != variant->value) {
		snprintf(parameter, sizeof(parameter), "cpu_type=%u",
			 variant->value);
		module_reload(parameter);
	}
	self->fd = _vperfctr_open(1);
}

FIXTURE_TEARDOWN(type)
{
}

static struct perfctr_cpu_control stored(int fd)
{
	struct vperfctr_control control;

	MUST(!_vperfctr_read_control(fd, &control));
	return control.cpu_control;
}

/* What each slot counts of a loop. */
static struct perfctr_sum_ctrs count_loop(struct vperfctr_control *control)
{
	struct vperfctr *state = vperfctr_open_mode(0);
	struct perfctr_sum_ctrs before, after;

	MUST(!vperfctr_control(state, control));
	MUST(!vperfctr_read_ctrs(state, &before));
	loop_nops(LOOP);
	MUST(!vperfctr_read_ctrs(state, &after));
	for (int i = 0; i < PERFCTR_MAX_SLOTS; i++)
		after.pmc[i] -= before.pmc[i];
	vperfctr_close(state);
	return after;
}

TEST_F(type, is_reported_and_sets_the_number_of_counters)
{
	struct vperfctr_control control = control_of(1);
	struct perfctr_info info;

	ASSERT_EQ(0, perfctr_info(self->fd, &info));
	EXPECT_EQ(variant->value, info.cpu_type);
	EXPECT_EQ(variant->value,
		  file_number("/sys/class/misc/perfctr/cpu_type"));
	control.cpu_control.pmc_map[0] = variant->nr_counters - 1;
	EXPECT_EQ(0, _vperfctr_control(self->fd, &control));
	EXPECT_EQ(variant->nr_counters - 1, stored(self->fd).pmc_map[0]);
	control.cpu_control.pmc_map[0] = variant->nr_counters;
	EXPECT_ERRNO(EINVAL, _vperfctr_control(self->fd, &control));
}

TEST_F(type, evntsel_becomes_the_selector_and_its_modes)
{
	struct vperfctr_control control = control_of(2);
	struct perfctr_sum_ctrs sum;

	/* Counter mask 5, invert, enable, edge and user mode. */
	control.cpu_control.evntsel[0] = 0x05c5412e;
	/* Enable and kernel mode. */
	control.cpu_control.evntsel[1] = 0x004200c0;
	sum = count_loop(&control);
	EXPECT_SELECTOR(0x0584412e, 0, sum.pmc[0]);
	EXPECT_GT(LOOP / 10, sum.pmc[1]);
	EXPECT_LT(0, classic_sum(self->fd).pmc[1]);
}

TEST_F(type, fixed_counters_number_picks_the_event)
{
	struct vperfctr_control control = control_of(3);
	struct perfctr_sum_ctrs sum;
	int i;

	for (i = 0; i < 3; i++) {
		control.cpu_control.pmc_map[i] = PERFCTR_PMC_FIXED + i;
		control.cpu_control.evntsel[i] = EVNTSEL(0x01841234);
	}
	if (variant->is_amd) {
		EXPECT_ERRNO(EINVAL, _vperfctr_control(self->fd, &control));
		return;
	}
	sum = count_loop(&control);
	for (i = 0; i < 3; i++)
		EXPECT_WITHIN(LOOP, SLACK, sum.pmc[i]);
	if (!guest_can_follow_perf())
		return;
	/* The watchdog has the one for cycles. */
	EXPECT_EQ(PERFCTR_PMC_FIXED, classic_page(self->fd)->pmc[0].map);
	EXPECT_EQ(PERFCTR_PMC_FIXED + 2, classic_page(self->fd)->pmc[2].map);
}

TEST_F(type, high_bits_extend_the_event_or_are_dropped)
{
	struct vperfctr_control control = control_of(1);
	unsigned int *high = control.cpu_control.evntsel_high;

	control.cpu_control.evntsel[0] = EVNTSEL(0x8e);
	*high = 0x5;
	EXPECT_SELECTOR(variant->is_amd ? 0x50000008e : 0x8e, 0,
			count_loop(&control).pmc[0]);
	EXPECT_EQ(variant->is_amd ? 0x5 : 0, stored(self->fd).evntsel_high[0]);
	*high = 0x10;
	EXPECT_ERRNO(variant->is_amd ? EINVAL : 0,
		     _vperfctr_control(self->fd, &control));
	if (!variant->is_amd)
		return;
	/* Checked before the pin-control bit. */
	control.cpu_control.evntsel[0] |= 1 << 19;
	EXPECT_ERRNO(EINVAL, _vperfctr_control(self->fd, &control));

	/* Only in guests, of which there are none; and only in the host. */
	control = control_of(1);
	*high = 0x100;
	EXPECT_EQ(0, count_loop(&control).pmc[0]);
	*high = 0x200;
	EXPECT_WITHIN(LOOP, SLACK, count_loop(&control).pmc[0]);
}

TEST_F(type, offcore_words_go_to_their_registers_or_are_dropped)
{
	static const uint32_t codes[] = { 0x01b7, 0x01bb };
	struct vperfctr_control control = control_of(2);
	unsigned int i, *words = control.cpu_control.nhlm.offcore_rsp;
	struct perfctr_sum_ctrs sum;

	for (i = 0; i < 2; i++) {
		control.cpu_control.evntsel[i] = EVNTSEL(codes[i]);
		words[i] = 0x0411 + i;
	}
	sum = count_loop(&control);
	for (i = 0; i < 2; i++) {
		unsigned int kept = i < variant->nr_offcore ? words[i] : 0;

		EXPECT_SELECTOR(codes[i], kept, sum.pmc[i]);
		EXPECT_EQ(kept, stored(self->fd).nhlm.offcore_rsp[i]);
	}
	/* Current CPUs have a use for this bit. */
	if (variant->value == PERFCTR_X86_INTEL_ARCH)
		return;
	words[0] = 0x800;
	EXPECT_ERRNO(variant->nr_offcore ? EINVAL : 0,
		     _vperfctr_control(self->fd, &control));
}

/* The selectors are those of the vendors' manuals. */
TEST(sets_pass_their_events_on_unchanged)
{
	struct perfctr_set_event events[] = { HARDWARE(BRANCH_MISSES),
					      RAW(0x018401b7), RAW(0xc0) };
	bool amd = guest_is_amd();
	uint64_t before[3], after[3];
	struct perfctr_set *set;

	NEED_EXACT();
	if (amd)
		events[1].config |= 3ULL << 32;
	else
		events[1].config1 = 0x3f80008ff7;
	events[2].flags = PERFCTR_EVENT_USER | PERFCTR_EVENT_GUEST_ONLY;
	set = perfctr_set_open_events(events, NULL, 3, NULL);
	ASSERT_NE(NULL, set);
	perfctr_set_read(set, before);
	loop_nops(LOOP);
	ASSERT_EQ(0, perfctr_set_read(set, after));
	EXPECT_SELECTOR(amd ? 0xc3 : 0xc5, 0, after[0] - before[0]);
	EXPECT_SELECTOR(events[1].config, events[1].config1,
			after[1] - before[1]);
	EXPECT_EQ(0, after[2]);
}

/* Loading takes long, so a type stays loaded from one test to the next. */
int main(int argc, char **argv)
{
	int status = test_harness_run(argc, argv);

	module_reload("");
	return status;
}
