/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Written as programs were for the 2.6 library: C89, and also valid C++. */
#include <libperfctr.h>
#include <perfctr_event_codes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if !defined(PERFCTR_X86_INTEL_CORE2) || !defined(VPERFCTR_CONTROL_CLOEXEC) || \
	!defined(VPERFCTR_OPEN_CREAT_EXCL) || PERFCTR_ABI_VERSION >> 24 != 5
#error "PAPI's configure script would reject these headers"
#endif

int main(void)
{
	struct perfctr_cpus_info *cpus;
	struct perfctr_cpu_mask *masks;
	struct vperfctr_control control;
	struct perfctr_info info;

	memset(&info, 0, sizeof(info));
	info.abi_version = PERFCTR_ABI_VERSION;
	strcpy(info.driver_version, "2.6.41");
	info.cpu_type = PERFCTR_X86_INTEL_COREI7;
	info.cpu_features = PERFCTR_FEATURE_RDPMC | PERFCTR_FEATURE_PCINT;
	info.cpu_khz = 2660000;
	info.tsc_to_cpu_mult = 1;
	perfctr_info_print(&info);

	cpus = (struct perfctr_cpus_info *)malloc(sizeof(*cpus));
	masks = (struct perfctr_cpu_mask *)calloc(2, sizeof(*masks));
	masks[0].nrwords = 1;
	masks[0].mask[0] = 0x80000005;
	cpus->cpus = &masks[0];
	cpus->cpus_forbidden = &masks[1];
	perfctr_cpus_info_print(cpus);
	free(masks);
	free(cpus);

	memset(&control, 0, sizeof(control));
	control.cpu_control.tsc_on = 1;
	control.cpu_control.nractrs = 1;
	control.cpu_control.nrictrs = 1;
	control.cpu_control.pmc_map[0] = 0x40000001;
	control.cpu_control.evntsel[0] = 0x410000;
	control.cpu_control.pmc_map[1] = 3;
	control.cpu_control.evntsel[1] = 0x5100c0;
	control.cpu_control.p4.escr[1] = 0x104;
	control.cpu_control.ireset[1] = -25;
	control.cpu_control.nhlm.offcore_rsp[1] = 0x701;
	perfctr_cpu_control_print(&control.cpu_control);
	return perfctr_cstatus_nrctrs(perfctr_mk_cstatus(1, 1, 1)) != 2;
}
