// SPDX-License-Identifier: LGPL-2.1-or-later
/* Which classic controls are refused, and which fault is reported first. */
#include "kselftest_harness.h"
#include "support.h"

#define PIN_CONTROL (1U << 19)
#define ANY_THREAD (1U << 21)

FIXTURE(control)
{
	int fd;
	struct vperfctr_control whole;
	struct perfctr_cpu_control *cpu;
};

/* A valid control: slot 0 accumulates and slot 1 interrupts. */
FIXTURE_SETUP(control)
{
	NEED_PMU();
	become_user(USER_ID);
	self->fd = _vperfctr_open(1);
	self->whole = control_of(2);
	self->cpu = &self->whole.cpu_control;
	self->cpu->nractrs = self->cpu->nrictrs = 1;
	self->cpu->evntsel[1] |= PERFCTR_EVNTSEL_INTERRUPT;
	self->cpu->ireset[1] = INT32_MIN;
	ASSERT_EQ(0, _vperfctr_control(self->fd, &self->whole));
}

FIXTURE_TEARDOWN(control)
{
}

#define EXPECT_RESULT(error) \
	EXPECT_ERRNO(error, _vperfctr_control(self->fd, &self->whole))

TEST(without_a_pmu_interrupts_give_eperm_before_counters_give_einval)
{
	struct vperfctr_control control = control_of(1);
	int fd = _vperfctr_open(1);

	NEED(!guest_has_pmu(), "no PMU");
	EXPECT_ERRNO(EINVAL, _vperfctr_control(fd, &control));
	control.cpu_control.nrictrs = 1;
	EXPECT_ERRNO(EPERM, _vperfctr_control(fd, &control));
}

TEST_F(control, slots_not_in_use_may_hold_anything)
{
	self->cpu->pmc_map[2] = self->cpu->evntsel[2] = ~0U;
	self->cpu->evntsel_high[2] = ~0U;
	self->cpu->ireset[0] = self->cpu->ireset[2] = 1;
	EXPECT_RESULT(0);
}

TEST_F(control, number_of_slots_is_checked_before_any_slot)
{
	self->cpu->evntsel[0] |= PIN_CONTROL;
	self->cpu->nractrs = 17;
	EXPECT_RESULT(EINVAL);
	self->cpu->nractrs = ~0U;
	self->cpu->nrictrs = 2;
	EXPECT_RESULT(EINVAL);
}

TEST_F(control, counter_must_exist_and_be_distinct)
{
	self->cpu->pmc_map[1] = true_machine().nr_counters - 1;
	EXPECT_RESULT(0);
	self->cpu->pmc_map[1]++;
#ifdef __aarch64__
	/* The cycle counter comes next. */
	self->cpu->pmc_map[1]++;
#endif
	EXPECT_RESULT(EINVAL);
	self->cpu->pmc_map[1] = PERFCTR_PMC_FIXED + 3;
	EXPECT_RESULT(EINVAL);
	self->cpu->pmc_map[1] = 0;
	EXPECT_RESULT(EINVAL);
}

TEST_F(control, enable_bit_is_needed)
{
	self->cpu->evntsel[0] &= ~PERFCTR_EVNTSEL_ENABLE;
	EXPECT_RESULT(EINVAL);
}

TEST_F(control, a_mode_is_needed)
{
	self->cpu->evntsel[0] &= ~PERFCTR_EVNTSEL_USER;
	EXPECT_RESULT(EINVAL);
}

TEST_F(control, interrupt_bit_must_match_the_mode)
{
	self->cpu->evntsel[0] |= PERFCTR_EVNTSEL_INTERRUPT;
	EXPECT_RESULT(EINVAL);
	self->cpu->evntsel[0] &= ~PERFCTR_EVNTSEL_INTERRUPT;
	self->cpu->evntsel[1] &= ~PERFCTR_EVNTSEL_INTERRUPT;
	EXPECT_RESULT(EINVAL);
}

TEST_F(control, ireset_must_be_negative)
{
	self->cpu->ireset[1] = 0;
	EXPECT_RESULT(EINVAL);
	self->cpu->ireset[1] = 1;
	EXPECT_RESULT(EINVAL);
}

TEST_F(control, inheritance_excludes_interrupts)
{
	self->whole.flags = VPERFCTR_CONTROL_INHERIT;
	EXPECT_RESULT(EINVAL);
}

#ifdef __x86_64__
TEST_F(control, pin_and_any_thread_give_eperm_before_the_other_bits)
{
	self->cpu->evntsel[0] = PIN_CONTROL | PERFCTR_EVNTSEL_INTERRUPT;
	EXPECT_RESULT(EPERM);
	self->cpu->evntsel[0] = ANY_THREAD | PERFCTR_EVNTSEL_INTERRUPT;
	EXPECT_RESULT(EPERM);
}

TEST_F(control, counter_is_checked_before_evntsel)
{
	self->cpu->evntsel[0] |= PIN_CONTROL;
	self->cpu->pmc_map[0] = 17;
	EXPECT_RESULT(EINVAL);
}

TEST_F(control, slots_are_checked_one_by_one)
{
	self->cpu->evntsel[0] |= PIN_CONTROL;
	self->cpu->pmc_map[1] = 17;
	EXPECT_RESULT(EPERM);
	self->cpu->evntsel[0] = 0;
	self->cpu->pmc_map[1] = 1;
	self->cpu->evntsel[1] |= PIN_CONTROL;
	EXPECT_RESULT(EINVAL);
}

TEST_F(control, ireset_is_checked_after_every_slot)
{
	self->cpu->nractrs = 0;
	self->cpu->nrictrs = 2;
	self->cpu->evntsel[0] |= PERFCTR_EVNTSEL_INTERRUPT;
	self->cpu->evntsel[1] |= PIN_CONTROL;
	EXPECT_RESULT(EPERM);
}
#endif

TEST_HARNESS_MAIN
