/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The calls that hooks.sed adds to QEMU. Its cpu.h includes this. */
#ifndef EMULATED_PMU_HOOKS_H
#define EMULATED_PMU_HOOKS_H

void pmu_amend_cpuid(CPUX86State *env, uint32_t *eax, uint32_t *ebx,
		     uint32_t *ecx, uint32_t *edx);
/* These two return false for a register that is not the PMU's. */
bool pmu_rdmsr(CPUX86State *env);
bool pmu_wrmsr(CPUX86State *env, uint64_t value);
G_NORETURN void pmu_rdpmc(CPUX86State *env, uintptr_t host_pc);

void pmu_begin_turn(CPUX86State *env);
void pmu_end_turn(CPUX86State *env);
/* Comes before the CPU's flags change. */
void pmu_set_privilege(CPUX86State *env, int level);

/* These add to the code that is being generated. */
void pmu_gen_branch(void);
void pmu_gen_branch_if_jump(int opcode);
void pmu_gen_repeat(void);

#endif
