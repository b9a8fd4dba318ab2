// SPDX-License-Identifier: LGPL-2.1-or-later
/* Uses all that PERFCTR_DISABLE removes, and succeeds only if it has. */
#include <VtuneApi.h>
#include <perfctr/regions.h>
#include <perfctr/sampling.h>

static int nr_names_made;

static const char *make_name(void)
{
	nr_names_made++;
	return "made";
}

int main(void)
{
	char only_a_name[] = "array";
	PERFCTR_REGION("literal");
	PERFCTR_REGION(__func__);
	PERFCTR_REGION(only_a_name);
	PERFCTR_REGION(make_name());

	PERFCTR_REGION_BEGIN(make_name());
	perfctr_region_end();
	perfctr_region_begin("function");
	perfctr_region_arg_int("int", 1);
	perfctr_region_arg_real("real", 0.5);
	perfctr_region_arg_text("text", "words");
	perfctr_region_mark("mark");
	perfctr_region_counter("counter", 2);
	perfctr_region_end();
	perfctr_sampling_pause();
	perfctr_sampling_resume();
	VTPause();
	VTResume();
	VTPauseSampling();
	VTResumeSampling();
	return nr_names_made || perfctr_regions_enabled();
}
