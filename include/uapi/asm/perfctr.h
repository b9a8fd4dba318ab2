/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The CPU-level structures of the classic perfctr interface. They have one
 * layout on x86-64, i386 and arm64.
 *
 * A slot is an index into the per-counter arrays, not a hardware counter.
 * The first nractrs slots only accumulate (a-mode); the next nrictrs also
 * signal when they overflow (i-mode).
 */
#ifndef _UAPI_ASM_PERFCTR_H
#define _UAPI_ASM_PERFCTR_H

#define PERFCTR_CPU_VERSION 0x0501
#define PERFCTR_MAX_SLOTS 18

/* Values of perfctr_info.cpu_type. GENERIC means no PMU, on any CPU. */
#define PERFCTR_X86_GENERIC 0
#define PERFCTR_X86_INTEL_P5 1
#define PERFCTR_X86_INTEL_P5MMX 2
#define PERFCTR_X86_INTEL_P6 3
#define PERFCTR_X86_INTEL_PII 4
#define PERFCTR_X86_INTEL_PIII 5
#define PERFCTR_X86_CYRIX_MII 6
#define PERFCTR_X86_WINCHIP_C6 7
#define PERFCTR_X86_WINCHIP_2 8
#define PERFCTR_X86_AMD_K7 9
#define PERFCTR_X86_VIA_C3 10
#define PERFCTR_X86_INTEL_P4 11
#define PERFCTR_X86_INTEL_P4M2 12
#define PERFCTR_X86_AMD_K8 13
#define PERFCTR_X86_INTEL_PENTM 14
#define PERFCTR_X86_AMD_K8C 15
#define PERFCTR_X86_INTEL_P4M3 16
#define PERFCTR_X86_INTEL_CORE 17
#define PERFCTR_X86_INTEL_CORE2 18
#define PERFCTR_X86_AMD_FAM10H 19
#define PERFCTR_X86_AMD_FAM10 PERFCTR_X86_AMD_FAM10H
#define PERFCTR_X86_INTEL_ATOM 20
#define PERFCTR_X86_INTEL_NHLM 21
#define PERFCTR_X86_INTEL_COREI7 PERFCTR_X86_INTEL_NHLM
#define PERFCTR_X86_INTEL_WSTMR 22
#define PERFCTR_X86_INTEL_ARCH 23
#define PERFCTR_X86_AMD_ZEN 24
#define PERFCTR_ARM_PMUV3 0x400

/* Bits of evntsel that mean the same on every architecture. */
#define PERFCTR_EVNTSEL_USER (1U << 16)
#define PERFCTR_EVNTSEL_KERNEL (1U << 17)
#define PERFCTR_EVNTSEL_INTERRUPT (1U << 20)
#define PERFCTR_EVNTSEL_ENABLE (1U << 22)

/* pmc_map of Intel's fixed counter n is this plus n. */
#define PERFCTR_PMC_FIXED 0x40000000U

/* The overflow signal's si_code, and its mask of overflowed slots. */
#define SI_PMC_OVF 0x50
#define si_pmc_ovf_mask _sifields._pad[0]

/**
 * struct perfctr_sum_ctrs - totals
 * @tsc: ticks of the TSC (CNTVCT_EL0 on arm64), in user and kernel mode alike
 * @pmc: events, by slot
 */
struct perfctr_sum_ctrs {
	unsigned long long tsc;
	unsigned long long pmc[PERFCTR_MAX_SLOTS];
};

/*
 * What to count.
 *
 * pmc_map names a distinct counter for each slot. It is validated and echoed,
 * but the kernel picks the real one; only a fixed counter's number matters,
 * for it selects the event.
 *
 * evntsel has the layout of the x86 event-select register. On arm64 its low
 * 16 bits are the PMUv3 event number, with the PERFCTR_EVNTSEL_* bits above.
 *
 * ireset is minus the period of an i-mode slot.
 */
struct perfctr_cpu_control {
	unsigned int tsc_on;
	unsigned int nractrs;
	unsigned int nrictrs;
	unsigned int pmc_map[PERFCTR_MAX_SLOTS];
	unsigned int evntsel[PERFCTR_MAX_SLOTS];
	__extension__ union {
		struct {
			unsigned int escr[PERFCTR_MAX_SLOTS];
			unsigned int pebs_enable;
			unsigned int pebs_matrix_vert;
		} p4;
		unsigned int evntsel_high[PERFCTR_MAX_SLOTS];
		struct {
			unsigned int _padding[PERFCTR_MAX_SLOTS];
			unsigned int offcore_rsp[2];
		} nhlm;
	};
	int ireset[PERFCTR_MAX_SLOTS];
	unsigned int _reserved1;
	unsigned int _reserved2;
	unsigned int _reserved3;
	unsigned int _reserved4;
};

/*
 * The classic page, valid in the counted thread only. A total is its sum plus
 * the 32-bit difference between the hardware and its start. Read tsc_start
 * before and after, and repeat if it changed. Bit 31 of cstatus is clear
 * whenever the counters must be read with VPERFCTR_READ_SUM instead.
 */
struct perfctr_cpu_state {
	unsigned int cstatus;
	struct {
		unsigned int id;
		int isuspend_cpu;
	} k1;
	unsigned int tsc_start;
	unsigned long long tsc_sum;
	struct {
		unsigned int map;
		unsigned int start;
		unsigned long long sum;
	} pmc[PERFCTR_MAX_SLOTS];
};

/* __inline__, because programs of the period are often built with -ansi. */
static __inline__ unsigned int __perfctr_mk_cstatus(unsigned int tsc_on,
						    unsigned int have_ictrs,
						    unsigned int nrictrs,
						    unsigned int nractrs)
{
	return tsc_on << 31 | have_ictrs << 16 | (nractrs + nrictrs) << 8 |
	       nractrs;
}

static __inline__ unsigned int perfctr_mk_cstatus(unsigned int tsc_on,
						  unsigned int nractrs,
						  unsigned int nrictrs)
{
	return __perfctr_mk_cstatus(tsc_on, nrictrs, nrictrs, nractrs);
}

static __inline__ unsigned int perfctr_cstatus_enabled(unsigned int cstatus)
{
	return cstatus;
}

static __inline__ int perfctr_cstatus_has_tsc(unsigned int cstatus)
{
	return (int)(cstatus >> 31);
}

static __inline__ unsigned int perfctr_cstatus_nractrs(unsigned int cstatus)
{
	return cstatus & 0x7f;
}

static __inline__ unsigned int perfctr_cstatus_nrctrs(unsigned int cstatus)
{
	return cstatus >> 8 & 0x7f;
}

static __inline__ unsigned int perfctr_cstatus_has_ictrs(unsigned int cstatus)
{
	return cstatus & 0x7f0000;
}

#endif
