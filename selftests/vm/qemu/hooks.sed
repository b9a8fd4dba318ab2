# SPDX-License-Identifier: LGPL-2.1-or-later
# Connects pmu.c to QEMU 7.2. Each line that it adds ends with the word HOOK, and
# make-qemu counts them.

# cpu.h. Every change of privilege loads SS.
/^int cpu_x86_support_mca_broadcast/a #include "pmu/hooks.h" /* HOOK */
/int cpl = (flags >> DESC_DPL_SHIFT)/a pmu_set_privilege(env, cpl); /* HOOK */

# tcg/misc_helper.c
/^void helper_cpuid/,/^}/ {
	/R_EAX] = eax/i pmu_amend_cpuid(env, &eax, &ebx, &ecx, &edx); /* HOOK */
}
/SVM_EXIT_RDPMC/a pmu_rdpmc(env, GETPC()); /* HOOK */

# tcg/sysemu/misc_helper.c
/^void helper_wrmsr/,/^}/ {
	/^    switch/i if (pmu_wrmsr(env, val)) return; /* HOOK */
}
/SVM_EXIT_MSR, 0/a if (pmu_rdmsr(env)) return; /* HOOK */

# tcg/tcg-cpu.c
/^static void x86_cpu_exec_enter/,/^}/ {
	/^}/i pmu_begin_turn(env); /* HOOK */
}
/^static void x86_cpu_exec_exit/,/^}/ {
	/^}/i pmu_end_turn(env); /* HOOK */
}

# tcg/translate.c. icount is exact only in a block's last instruction.
/gen_helper_rdmsr/a s->base.is_jmp = DISAS_TOO_MANY; /* HOOK */
/gen_jmp_rel_csize(s, -cur_insn_len/i pmu_gen_repeat(); /* HOOK */
/now check op code/a pmu_gen_branch_if_jump(b); /* HOOK */
# Calls, returns and indirect jumps can fault, so they count once they cannot.
/case 0xe8: /,/break;/ {
	/gen_push_v/a pmu_gen_branch(); /* HOOK */
}
/^    case DISAS_JUMP:/a pmu_gen_branch(); /* HOOK */
# Turns are short anyway, and ending one at each pause would double a boot's time.
/gen_helper_pause/i break; /* HOOK */

# tcg/sysemu/meson.build
/'smm_helper.c'/a '../../pmu/pmu.c', # HOOK
