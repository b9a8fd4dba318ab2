// SPDX-License-Identifier: LGPL-2.1-or-later
/* Lists of events of every kind: presets, sysfs terms and native names. */
#include <errno.h>
#include <perfctr/events.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

/* The same native names on every machine. */
static void __attribute__((constructor)) choose_cpu(void)
{
#ifdef __aarch64__
	setenv("LIBPFM_FORCE_PMU", "arm_ac57", 1);
#else
	setenv("LIBPFM_FORCE_PMU", "core", 1);
#endif
}

void fuzz_seeds(void)
{
	fuzz_seed_text(" Cycles : uk ,\r\n r1a8:k,, cs");
	fuzz_seed_text("LLC-misses/name='a,b/c',freq=9/k,{cs,tsc}");
	fuzz_seed_text("PAPI_TOT_INS:u:k,papi_l2_dcm");
	fuzz_seed_text(
		"software/config=0x2,config1=18446744073709551615/u,tsc");
	fuzz_seed_text("software/config2,r3,name=mine/:k");
	fuzz_seed_text("cpu/event=0x3c,umask=1,inv/,cpu/cycles/,msr/tsc/");
	fuzz_seed_text("core::INST_RETIRED:ANY_P:c=2:i,UOPS_RETIRED.ANY:k=1");
	fuzz_seed_text("arm_ac57::INST_RETIRED:u,CPU_CYCLES");
}

static void check_events(struct perfctr_event_list *list)
{
	unsigned int i, size = perfctr_event_list_size(list);

	assert(size > 1 && size <= PERFCTR_SET_MAX_EVENTS);
	for (i = 1; i < size; i++) {
		const char *name = perfctr_event_list_names(list)[i];

		assert(*name);
		assert(perfctr_event_list_events(list)[i].flags &
		       (PERFCTR_EVENT_USER | PERFCTR_EVENT_KERNEL |
			PERFCTR_EVENT_HYPERVISOR));
		/* A metric can refer to it by the name that is printed. */
		assert(perfctr_event_list_need(list, name) >= 0);
		assert(perfctr_event_list_size(list) == size);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct perfctr_event_list *list = perfctr_event_list_parse("faults");

	assert(list);
	if (perfctr_event_list_add(list, fuzz_text(data, size))) {
		assert(errno == ENOENT || errno == EINVAL ||
		       errno == EOPNOTSUPP || errno == E2BIG);
		assert(*perfctr_error_message());
		assert(perfctr_event_list_size(list) == 1);
	} else {
		check_events(list);
	}
	perfctr_event_list_free(list);
	return 0;
}
