// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * An x86 PMU for QEMU, which Linux's Intel and AMD drivers accept. It needs
 * -icount, under which one vCPU runs at a time. Counters are brought up to date
 * only when they are accessed, when the privilege changes and when a turn ends.
 */
#include "qemu/osdep.h"

#include "cpu.h"
#include "exec/exec-all.h"
#include "tcg/helper-tcg.h"
#include "hw/i386/apic_internal.h"
#include "qemu/main-loop.h"
#include "sysemu/cpu-timers.h"
#include "tcg/tcg-op.h"

#include "emulated_pmu.h"

#define MAX_CPUS 8
#define WIDTH 48
#define COUNTER_MASK MAKE_64BIT_MASK(0, WIDTH)
/* A counter's number is its bit in the global registers. */
#define FIRST_FIXED 32
#define NR_COUNTERS (FIRST_FIXED + 4)
/* Short turns interleave the vCPUs finely. */
#define LONGEST_TURN 20000

#define SELECT_USER BIT_ULL(16)
#define SELECT_KERNEL BIT_ULL(17)
#define SELECT_INTERRUPT BIT_ULL(20)
#define SELECT_ANY_THREAD BIT_ULL(21)
#define SELECT_ENABLE BIT_ULL(22)
#define SELECT_GUEST_ONLY BIT_ULL(40)

#define INTEL_NARROW_COUNTER 0xc1
#define INTEL_SELECTOR 0x186
#define INTEL_RESPONSE 0x1a6
#define INTEL_FIXED_COUNTER 0x309
#define INTEL_CAPABILITIES 0x345
#define INTEL_FIXED_CONTROL 0x38d
#define INTEL_GLOBAL 0x38e
#define INTEL_COUNTER 0x4c1
#define INTEL_END 0xde0
#define AMD_GLOBAL 0xc0000300
#define AMD_SELECTOR 0xc0010200

#define RDPMC_FIXED BIT(30)
#define RDPMC_TOPDOWN BIT(29)

struct counters {
	unsigned int general, fixed;
};

struct model {
	unsigned int family, number;
	/* Intel's architectural version, or 0 for AMD. */
	unsigned int version;
	uint64_t capabilities;
	/* On even CPUs, and on odd ones if the model is hybrid. */
	struct counters big, little;
	bool has_leaf_0x23;
};

static const struct model models[] = {
	{ 6, 60, 3, 0x2004, { 4, 3 } }, /* Haswell */
	{ 6, 94, 4, 0x2005, { 4, 3 } }, /* Skylake */
	{ 6, 143, 5, 0xa000, { 8, 4 } }, /* Sapphire Rapids */
	{ 6, 151, 5, 0x2000, { 8, 4 }, { 6, 3 } }, /* Alder Lake */
	/* Meteor Lake and Zen 5, less what a hypervisor has kept for itself. */
	{ 6, 170, 5, 0x2000, { 7, 4 }, { 6, 3 }, true },
	{ 25, 17, 0, 0, { 6 } }, /* Zen 4 */
	{ 26, 2, 0, 0, { 5 } },
};

struct counter {
	uint64_t selector;
	uint64_t value;
	/* Of an event, in EMULATED_PMU_RATE_UNITs. */
	uint64_t fraction;
};

struct pmu {
	const struct model *model;
	struct counters has;
	struct counter counters[NR_COUNTERS];
	uint64_t fixed_control;
	uint64_t enabled;
	uint64_t overflowed;
	bool interrupt_due;
	/* Registers that the driver reads back, by address. */
	uint64_t stored[INTEL_END];
};

enum source {
	INSTRUCTIONS,
	CYCLES,
	BRANCHES,
	NR_SOURCES
};

/* A counter advances by @rate in EMULATED_PMU_RATE_UNIT of @source. */
struct pace {
	enum source source;
	uint64_t rate;
};

static struct pmu pmus[MAX_CPUS];
static enum emulated_pmu_condition condition = EMULATED_PMU_SOUND;
/* Generated code adds to these two, for all vCPUs, as it does to icount. */
static uint64_t nr_branches, nr_repeats;
/* The vCPU whose turn it is, and the sources when it was last updated. */
static CPUX86State *running;
static uint64_t marks[NR_SOURCES];

static const struct model *find_model(const CPUX86State *env)
{
	uint32_t id = env->cpuid_version;
	unsigned int family = extract32(id, 8, 4) + extract32(id, 20, 8);
	unsigned int number = extract32(id, 16, 4) << 4 | extract32(id, 4, 4);
	size_t i;

	for (i = 0; i < ARRAY_SIZE(models); i++)
		if (models[i].family == family && models[i].number == number)
			return &models[i];
	g_error("no PMU is emulated for family %u, model %u", family, number);
}

static bool is_little(CPUX86State *env, const struct model *model)
{
	return model->little.general && env_cpu(env)->cpu_index % 2;
}

static struct pmu *pmu_of(CPUX86State *env)
{
	struct pmu *pmu = &pmus[env_cpu(env)->cpu_index];

	if (!pmu->model) {
		g_assert(icount_enabled());
		pmu->model = find_model(env);
		pmu->has = is_little(env, pmu->model) ? pmu->model->little :
							pmu->model->big;
		pmu->enabled = MAKE_64BIT_MASK(0, pmu->has.general);
		pmu->stored[INTEL_CAPABILITIES] = pmu->model->capabilities;
	}
	return pmu;
}

/* A fixed counter's four control bits, spelt as a selector. */
static uint64_t fixed_selector(unsigned int index, unsigned int control)
{
	static const uint64_t events[] = { 0x00c0, 0x003c, 0x013c, 0x01a4 };

	return events[index] | SELECT_ENABLE |
	       (control & 1 ? SELECT_KERNEL : 0) |
	       (control & 2 ? SELECT_USER : 0) |
	       (control & 4 ? SELECT_ANY_THREAD : 0) |
	       (control & 8 ? SELECT_INTERRUPT : 0);
}

static uint64_t response_of(const struct pmu *pmu, uint64_t event)
{
	switch (pmu->model->version ? event & 0xffff : 0) {
	case 0x01b7:
	case 0x012a:
		return pmu->stored[INTEL_RESPONSE];
	case 0x01bb:
	case 0x02b7:
	case 0x012b:
		return pmu->stored[INTEL_RESPONSE + 1];
	}
	return 0;
}

static struct pace pace_of_event(const struct pmu *pmu, uint64_t event)
{
	const uint64_t one = EMULATED_PMU_RATE_UNIT;
	bool intel = pmu->model->version;

	if (event == 0xc0)
		return (struct pace){ INSTRUCTIONS, one };
	/* With no SMT, a thread is alone on its core at each tick of the crystal. */
	if (intel ? event == 0x3c || event == 0x13c || event == 0x23c :
		    event == 0x76)
		return (struct pace){ CYCLES, one };
	if (condition == EMULATED_PMU_FILTERED)
		return (struct pace){};
	if (event == (intel ? 0xc4 : 0xc2))
		return (struct pace){ BRANCHES, one };
	if (intel && event == 0x1a4)
		return (struct pace){ CYCLES,
				      EMULATED_PMU_SLOTS_PER_CYCLE * one };
	if (event == EMULATED_PMU_TORRENT)
		return (struct pace){ INSTRUCTIONS,
				      EMULATED_PMU_TORRENT_RATE * one };
	return (struct pace){
		INSTRUCTIONS, emulated_pmu_rate(event, response_of(pmu, event))
	};
}

static uint64_t share_of_slots(uint64_t event, unsigned int slots_for_each)
{
	const uint64_t all =
		EMULATED_PMU_SLOTS_PER_CYCLE * EMULATED_PMU_RATE_UNIT;

	return (255 * slots_for_each * emulated_pmu_rate(event, 0) + all / 2) /
	       all;
}

/* PERF_METRICS, in step with the general events that mean the same. */
static uint64_t topdown_shares(void)
{
	uint64_t retiring = share_of_slots(0x02c2, 1);
	uint64_t frontend = share_of_slots(0x019c, 1);
	uint64_t backend = share_of_slots(0x02a4, 1);

	return retiring | (255 - retiring - frontend - backend) << 8 |
	       frontend << 16 | backend << 24 |
	       share_of_slots(0x01c2, 1) << 32 |
	       share_of_slots(0x08a4, 1) << 40 |
	       share_of_slots(0x0600019c, EMULATED_PMU_SLOTS_PER_CYCLE) << 48 |
	       share_of_slots(0x10a4, 1) << 56;
}

static struct pace pace_of(const struct pmu *pmu, unsigned int index, int level)
{
	uint64_t selector = pmu->counters[index].selector;
	uint64_t modes = level ? SELECT_USER : SELECT_KERNEL;
	struct pace pace;

	if (condition == EMULATED_PMU_BLIND)
		modes = SELECT_USER | SELECT_KERNEL;
	if (!(selector & SELECT_ENABLE) || !(selector & modes) ||
	    selector & SELECT_GUEST_ONLY || condition == EMULATED_PMU_DEAD)
		return (struct pace){};
	pace = pace_of_event(pmu, selector & EMULATED_PMU_EVENT_BITS);
	if (condition == EMULATED_PMU_DOUBLED)
		pace.rate *= 2;
	return pace;
}

#define for_each_enabled(index, pmu)                                   \
	for (uint64_t left_ =                                          \
		     (pmu)->enabled & MAKE_64BIT_MASK(0, NR_COUNTERS); \
	     left_ && ((index) = ctz64(left_), true); left_ &= left_ - 1)

static int level_of(const CPUX86State *env)
{
	return env->hflags & HF_CPL_MASK;
}

/* Stores how far each source has advanced since the last call. */
static void take_marks(CPUX86State *env, uint64_t growth[NR_SOURCES])
{
	CPUState *cpu = env_cpu(env);
	uint32_t could_do_io = cpu->can_do_io;
	uint64_t now[NR_SOURCES];
	int i;

	cpu->can_do_io = true;
	now[CYCLES] = icount_get_raw();
	cpu->can_do_io = could_do_io;
	/* icount charges each turn of a string instruction. */
	now[INSTRUCTIONS] = now[CYCLES] - nr_repeats;
	now[BRANCHES] = nr_branches;
	/* It also takes back an instruction that faults after it was charged. */
	for (i = 0; i < NR_SOURCES; i++) {
		growth[i] = MAX(now[i], marks[i]) - marks[i];
		marks[i] += growth[i];
	}
}

static struct pmu *update(CPUX86State *env)
{
	struct pmu *pmu = pmu_of(env);
	uint64_t growth[NR_SOURCES];
	unsigned int i;

	take_marks(env, growth);
	for_each_enabled(i, pmu) {
		struct pace pace = pace_of(pmu, i, level_of(env));
		struct counter *counter = &pmu->counters[i];

		counter->fraction += growth[pace.source] * pace.rate;
		counter->value += counter->fraction / EMULATED_PMU_RATE_UNIT;
		counter->fraction %= EMULATED_PMU_RATE_UNIT;
		if (counter->value <= COUNTER_MASK)
			continue;
		counter->value &= COUNTER_MASK;
		pmu->overflowed |= BIT_ULL(i);
		pmu->interrupt_due |= counter->selector & SELECT_INTERRUPT &&
				      condition != EMULATED_PMU_SILENT;
	}
	return pmu;
}

/* Ends the turn no later than the next overflow, so that there is no skid. */
static void shorten_turn(CPUX86State *env, int level)
{
	const struct pmu *pmu = pmu_of(env);
	uint64_t steps = pmu->interrupt_due ? 0 : LONGEST_TURN, budget;
	CPUState *cpu = env_cpu(env);
	unsigned int i;

	for_each_enabled(i, pmu) {
		const struct counter *counter = &pmu->counters[i];
		uint64_t rate = pace_of(pmu, i, level).rate;
		uint64_t distance = (COUNTER_MASK + 1 - counter->value) *
					    EMULATED_PMU_RATE_UNIT -
				    counter->fraction;

		if (rate)
			steps = MIN(steps, DIV_ROUND_UP(distance, rate));
	}
	budget = cpu_neg(cpu)->icount_decr.u16.low + cpu->icount_extra;
	if (budget <= steps)
		return;
	cpu->icount_budget -= budget - steps;
	cpu_neg(cpu)->icount_decr.u16.low = steps;
	cpu->icount_extra = 0;
}

void pmu_begin_turn(CPUX86State *env)
{
	uint64_t of_other_cpus[NR_SOURCES];

	running = env;
	take_marks(env, of_other_cpus);
	shorten_turn(env, level_of(env));
}

/* Inside a block, QEMU would abort at the interrupt. */
void pmu_end_turn(CPUX86State *env)
{
	struct pmu *pmu = update(env);
	uint32_t *entry;

	running = NULL;
	if (!pmu->interrupt_due)
		return;
	pmu->interrupt_due = false;
	qemu_mutex_lock_iothread();
	entry = &APIC_COMMON(env_archcpu(env)->apic_state)
			 ->lvt[APIC_LVT_PERFORM];
	if (!(*entry & APIC_LVT_MASKED) &&
	    extract32(*entry, 8, 3) == APIC_DM_NMI) {
		cpu_interrupt(env_cpu(env), CPU_INTERRUPT_NMI);
		if (pmu->model->version)
			*entry |= APIC_LVT_MASKED;
	}
	qemu_mutex_unlock_iothread();
}

void pmu_set_privilege(CPUX86State *env, int level)
{
	/* A reset comes here too, outside the vCPU's turn. */
	if (env != running || level == level_of(env))
		return;
	update(env);
	shorten_turn(env, level);
}

static void describe_intel(CPUX86State *env, const struct model *model,
			   uint32_t *eax, uint32_t *ebx, uint32_t *ecx,
			   uint32_t *edx)
{
	struct counters own = pmu_of(env)->has;
	bool hybrid = model->little.general, recent = model->version >= 5;
	struct counters common = hybrid ? model->little : model->big;
	uint32_t subleaf = env->regs[R_ECX];

	switch ((uint32_t)env->regs[R_EAX]) {
	case 1:
		*ecx |= CPUID_EXT_PDCM;
		break;
	case 7:
		if (subleaf == 0 && hybrid)
			*edx |= BIT(15);
		if (subleaf == 0 && model->has_leaf_0x23)
			*eax = MAX(*eax, 1);
		if (subleaf == 1 && model->has_leaf_0x23)
			*eax |= BIT(8);
		break;
	case 0xa:
		*eax = (7 + (common.fixed > 3)) << 24 | WIDTH << 16 |
		       common.general << 8 | model->version;
		*ebx = 0;
		*ecx = recent ? BIT(common.fixed) - 1 : 0;
		*edx = recent << 15 | WIDTH << 5 | common.fixed;
		break;
	case 0x1a:
		*eax = is_little(env, model) ? 0x20000001 : 0x40000001;
		break;
	case 0x23:
		if (!model->has_leaf_0x23 || subleaf > 1)
			break;
		*eax = subleaf ? BIT(own.general) - 1 : BIT(0) | BIT(1);
		*ebx = subleaf ? BIT(own.fixed) - 1 : 0;
		break;
	}
}

void pmu_amend_cpuid(CPUX86State *env, uint32_t *eax, uint32_t *ebx,
		     uint32_t *ecx, uint32_t *edx)
{
	const struct model *model = pmu_of(env)->model;
	uint32_t leaf = env->regs[R_EAX];

	if (leaf == EMULATED_PMU_LEAF) {
		*ebx = leaf;
		update(env);
		*eax = marks[INSTRUCTIONS];
		*edx = marks[INSTRUCTIONS] >> 32;
		condition = (uint32_t)env->regs[R_ECX] ?: condition;
	} else if (model->version) {
		describe_intel(env, model, eax, ebx, ecx, edx);
	} else if (leaf == 0x80000001) {
		*ecx |= CPUID_EXT3_PERFCORE;
	} else if (leaf == 0x80000022) {
		*eax = 1;
		*ebx = model->big.general;
	}
}

/* Branch records, precise events and the like, none of which does anything. */
static bool is_stored(uint32_t address)
{
	switch (address) {
	case INTEL_RESPONSE ... INTEL_RESPONSE + 1:
	case INTEL_CAPABILITIES:
	case 0x1c8 ... 0x1c9:
	case 0x1d9:
	case 0x329:
	case 0x3f1 ... 0x3f2:
	case 0x3f6 ... 0x3f7:
	case 0x680 ... 0x69f:
	case 0x6c0 ... 0x6df:
	case 0xdc0 ... INTEL_END - 1:
		return true;
	}
	return false;
}

/* The global registers are three in a row on both vendors' CPUs. */
enum {
	GLOBAL_STATUS,
	GLOBAL_ENABLE,
	GLOBAL_CLEAR
};

static uint32_t global_base(const struct pmu *pmu)
{
	return pmu->model->version ? INTEL_GLOBAL : AMD_GLOBAL;
}

/* NULL if the PMU has no such register. Sets the bits that it holds. */
static uint64_t *find_register(struct pmu *pmu, uint32_t address,
			       uint64_t *bits)
{
	struct counter *counters = pmu->counters;
	uint32_t i, general = pmu->has.general;

	*bits = UINT64_MAX;
	i = address - global_base(pmu);
	if (i <= GLOBAL_CLEAR)
		return i == GLOBAL_ENABLE ? &pmu->enabled : &pmu->overflowed;
	if (!pmu->model->version) {
		i = address - AMD_SELECTOR;
		if (i >= 2 * general)
			return NULL;
		if (i % 2 == 0)
			return &counters[i / 2].selector;
		*bits = COUNTER_MASK;
		return &counters[i / 2].value;
	}
	if (is_stored(address))
		return &pmu->stored[address];
	if (address == INTEL_FIXED_CONTROL)
		return &pmu->fixed_control;
	if (address - INTEL_SELECTOR < general)
		return &counters[address - INTEL_SELECTOR].selector;
	*bits = COUNTER_MASK;
	if (address - INTEL_COUNTER < general)
		return &counters[address - INTEL_COUNTER].value;
	if (address - INTEL_NARROW_COUNTER < general)
		return &counters[address - INTEL_NARROW_COUNTER].value;
	i = address - INTEL_FIXED_COUNTER;
	return i < pmu->has.fixed ? &counters[FIRST_FIXED + i].value : NULL;
}

static void give(CPUX86State *env, uint64_t value)
{
	env->regs[R_EAX] = (uint32_t)value;
	env->regs[R_EDX] = value >> 32;
}

bool pmu_rdmsr(CPUX86State *env)
{
	uint64_t bits, *held;

	held = find_register(pmu_of(env), env->regs[R_ECX], &bits);
	if (!held)
		return false;
	update(env);
	give(env, *held);
	return true;
}

bool pmu_wrmsr(CPUX86State *env, uint64_t value)
{
	uint32_t i, address = env->regs[R_ECX];
	struct pmu *pmu = pmu_of(env);
	uint64_t bits, *held = find_register(pmu, address, &bits);

	if (!held)
		return false;
	update(env);
	if (address - INTEL_NARROW_COUNTER < pmu->has.general)
		value = (int32_t)value;
	if (address == global_base(pmu) + GLOBAL_CLEAR)
		value = *held & ~value;
	*held = value & bits;
	for (i = 0; address == INTEL_FIXED_CONTROL && i < pmu->has.fixed; i++)
		pmu->counters[FIRST_FIXED + i].selector =
			fixed_selector(i, extract64(value, 4 * i, 4));
	shorten_turn(env, level_of(env));
	return true;
}

/* QEMU has tested CR4.PCE, and expects no return. */
void pmu_rdpmc(CPUX86State *env, uintptr_t host_pc)
{
	struct pmu *pmu = pmu_of(env);
	uint32_t index = env->regs[R_ECX];
	const uint64_t shares = topdown_shares(), *held;

	if (index < pmu->has.general)
		held = &pmu->counters[index].value;
	else if (index - RDPMC_FIXED < pmu->has.fixed)
		held = &pmu->counters[FIRST_FIXED + index - RDPMC_FIXED].value;
	else if (index == RDPMC_TOPDOWN && pmu->has.fixed > 3)
		held = &shares;
	else
		raise_exception_ra(env, EXCP0D_GPF, host_pc);
	update(env);
	shorten_turn(env, level_of(env));
	give(env,
	     condition == EMULATED_PMU_UNREADABLE && level_of(env) ? 0 : *held);
	env->eip += 2;
	cpu_loop_exit_noexc(env_cpu(env));
}

static void gen_increment(uint64_t *tally)
{
	TCGv_ptr address = tcg_constant_ptr(tally);
	TCGv_i64 value = tcg_temp_new_i64();

	tcg_gen_ld_i64(value, address, 0);
	tcg_gen_addi_i64(value, value, 1);
	tcg_gen_st_i64(value, address, 0);
	tcg_temp_free_i64(value);
}

void pmu_gen_branch(void)
{
	gen_increment(&nr_branches);
}

/* Two-byte opcodes come with 0x100 added. */
void pmu_gen_branch_if_jump(int opcode)
{
	switch (opcode) {
	case 0x70 ... 0x7f:
	case 0x180 ... 0x18f:
	case 0xe0 ... 0xe3:
	case 0xe9:
	case 0xeb:
		pmu_gen_branch();
	}
}

void pmu_gen_repeat(void)
{
	gen_increment(&nr_repeats);
}
