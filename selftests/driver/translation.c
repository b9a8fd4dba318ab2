// SPDX-License-Identifier: LGPL-2.1-or-later
/* What reaches an x86 PMU, under each value of the parameter cpu_type. */
#include "kselftest_harness.h"
#include "support.h"

#define USER_ONLY \
	(PMUSIM_EXCLUDE_KERNEL | PMUSIM_EXCLUDE_HV | PMUSIM_EXCLUDE_GUEST)

FIXTURE(type)
{
	int fd;
};

FIXTURE_VARIANT(type)
{
	unsigned int value;
	unsigned int nr_counters;
	bool has_fixed;
	bool has_high_bits;
	unsigned int nr_offcore;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(type, core2) { PERFCTR_X86_INTEL_CORE2, 2, true, false, 0 };
FIXTURE_VARIANT_ADD(type, nehalem) { PERFCTR_X86_INTEL_NHLM, 4, true, false, 1 };
FIXTURE_VARIANT_ADD(type, westmere) { PERFCTR_X86_INTEL_WSTMR, 4, true, false, 2 };
FIXTURE_VARIANT_ADD(type, intel) { PERFCTR_X86_INTEL_ARCH, PMUSIM_COUNTERS, true, false, 2 };
FIXTURE_VARIANT_ADD(type, fam10h) { PERFCTR_X86_AMD_FAM10H, 4, false, true, 0 };
FIXTURE_VARIANT_ADD(type, zen) { PERFCTR_X86_AMD_ZEN, PMUSIM_COUNTERS, false, true, 0 };
/* clang-format on */

FIXTURE_SETUP(type)
{
	char parameter[32];

	NEED_SIM();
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

TEST_F(type, evntsel_becomes_a_raw_config_and_exclude_bits)
{
	struct vperfctr_control control = control_of(2);

	NEED_SIGNALS();
	/* Counter mask 5, invert, enable, edge and user mode. */
	control.cpu_control.evntsel[0] = 0x05c5412e;
	/* Enable, interrupt and kernel mode. */
	control.cpu_control.evntsel[1] = 0x005200c4;
	control.cpu_control.nractrs = control.cpu_control.nrictrs = 1;
	control.cpu_control.ireset[1] = -25000;
	ASSERT_EQ(0, _vperfctr_control(self->fd, &control));
	EXPECT_EQ(0x0584412e, sim_show(0x412e).config);
	EXPECT_EQ(USER_ONLY, sim_show(0x412e).excludes);
	EXPECT_EQ(1, sim_show(0x412e).pinned);
	EXPECT_EQ(0, sim_show(0x412e).period);
	EXPECT_EQ(0xc4, sim_show(0xc4).config);
	EXPECT_EQ(PMUSIM_EXCLUDE_USER,
		  sim_show(0xc4).excludes &
			  (PMUSIM_EXCLUDE_USER | PMUSIM_EXCLUDE_KERNEL));
	EXPECT_EQ(25000, sim_show(0xc4).period);
}

TEST_F(type, fixed_counters_number_picks_the_event)
{
	static const uint32_t codes[] = { 0x00c0, 0x003c, 0x0300 };
	struct vperfctr_control control = control_of(3);
	struct vperfctr *state = vperfctr_open_mode(0);
	int i;

	for (i = 0; i < 3; i++) {
		control.cpu_control.pmc_map[i] = PERFCTR_PMC_FIXED + i;
		control.cpu_control.evntsel[i] = EVNTSEL(0x01841234);
	}
	EXPECT_ERRNO(variant->has_fixed ? 0 : EINVAL,
		     vperfctr_control(state, &control));
	for (i = 0; variant->has_fixed && i < 3; i++) {
		EXPECT_EQ(codes[i], sim_show(codes[i]).config);
		sim_count(codes[i], 10 + i);
		EXPECT_EQ(10 + i, vperfctr_read_pmc(state, i));
		EXPECT_EQ(sim_show(codes[i]).rdpmc,
			  classic_page(self->fd)->pmc[i].map);
	}
}

TEST_F(type, high_bits_extend_the_event_or_are_dropped)
{
	struct vperfctr_control control = control_of(1);
	unsigned int *high = control.cpu_control.evntsel_high;

	*high = 0x5;
	ASSERT_EQ(0, _vperfctr_control(self->fd, &control));
	EXPECT_EQ(variant->has_high_bits ? 0x5000000c0 : 0xc0,
		  sim_show(0xc0).config);
	EXPECT_EQ(variant->has_high_bits ? 0x5 : 0,
		  stored(self->fd).evntsel_high[0]);
	*high = 0x10;
	EXPECT_ERRNO(variant->has_high_bits ? EINVAL : 0,
		     _vperfctr_control(self->fd, &control));
	if (!variant->has_high_bits)
		return;
	/* Checked before the pin-control bit. */
	control.cpu_control.evntsel[0] |= 1 << 19;
	EXPECT_ERRNO(EINVAL, _vperfctr_control(self->fd, &control));

	control = control_of(1);
	*high = 0x100;
	ASSERT_EQ(0, _vperfctr_control(self->fd, &control));
	EXPECT_EQ(USER_ONLY ^ PMUSIM_EXCLUDE_GUEST ^ PMUSIM_EXCLUDE_HOST,
		  sim_show(0xc0).excludes);
	*high = 0x200;
	ASSERT_EQ(0, _vperfctr_control(self->fd, &control));
	EXPECT_EQ(USER_ONLY, sim_show(0xc0).excludes);
}

TEST_F(type, offcore_words_go_to_config1_or_are_dropped)
{
	static const uint32_t codes[] = { 0x01b7, 0x01bb };
	struct vperfctr_control control = control_of(2);
	unsigned int i, *words = control.cpu_control.nhlm.offcore_rsp;

	for (i = 0; i < 2; i++) {
		control.cpu_control.evntsel[i] = EVNTSEL(codes[i]);
		words[i] = 0x4011 + i;
	}
	ASSERT_EQ(0, _vperfctr_control(self->fd, &control));
	for (i = 0; i < 2; i++) {
		unsigned int kept = i < variant->nr_offcore ? words[i] : 0;

		EXPECT_EQ(kept, sim_show(codes[i]).config1);
		EXPECT_EQ(kept, stored(self->fd).nhlm.offcore_rsp[i]);
	}
	/* Current CPUs have a use for this bit. */
	if (variant->value == PERFCTR_X86_INTEL_ARCH)
		return;
	words[0] = 0x800;
	EXPECT_ERRNO(variant->nr_offcore ? EINVAL : 0,
		     _vperfctr_control(self->fd, &control));
}

TEST(sets_pass_their_events_on_unchanged)
{
	struct perfctr_set_config config = config_of(HARDWARE(CACHE_MISSES), 3);

	NEED_SIM();
	config.events[1] = (struct perfctr_set_event){
		.type = PERF_TYPE_RAW,
		.flags = PERFCTR_EVENT_KERNEL | PERFCTR_EVENT_HYPERVISOR |
			 PERFCTR_EVENT_GUEST,
		.config = 0x3018401b7,
		.config1 = 0x3fffc08fff,
	};
	config.events[2] = (struct perfctr_set_event){
		.type = PERF_TYPE_HW_CACHE,
		.config = PERF_COUNT_HW_CACHE_LL |
			  PERF_COUNT_HW_CACHE_RESULT_MISS << 16,
	};
	set_start(&config);
	EXPECT_EQ(USER_ONLY, sim_show(PMUSIM_CACHE_MISSES).excludes);
	EXPECT_EQ(0x3018401b7, sim_show(0x01b7).config);
	EXPECT_EQ(0x3fffc08fff, sim_show(0x01b7).config1);
	EXPECT_EQ(PMUSIM_EXCLUDE_USER, sim_show(0x01b7).excludes);
	EXPECT_EQ(config.events[2].config,
		  sim_show(PMUSIM_CACHE(PERF_COUNT_HW_CACHE_LL, 0, 1)).config);
}

/* Loading takes long, so a type stays loaded from one test to the next. */
int main(int argc, char **argv)
{
	int status = test_harness_run(argc, argv);

	module_reload("");
	return status;
}
