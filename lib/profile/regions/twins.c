// SPDX-License-Identifier: LGPL-2.1-or-later
/* The inline functions of regions.h, as symbols for other languages. */
#include <perfctr/regions.h>

#include "lib/perfctr/twin.h"

EXPORTED_TWIN(int, perfctr_regions_enabled, void)
{
	return perfctr_regions_enabled();
}

/* Unlike the inline pair, these end in a jump: the frame is then the program's. */
EXPORTED_TWIN(void, perfctr_region_begin, const char *name)
{
	if (perfctr_regions_enabled())
		perfctr_region_enter_named(PERFCTR_DOMAIN, name);
}

EXPORTED_TWIN(void, perfctr_region_end, void)
{
	if (perfctr_regions_enabled())
		perfctr_region_leave();
}

EXPORTED_TWIN(void, perfctr_region_mark, const char *name)
{
	perfctr_region_mark(name);
}

EXPORTED_TWIN(void, perfctr_region_counter, const char *name, double value)
{
	perfctr_region_counter(name, value);
}

EXPORTED_TWIN(void, perfctr_region_arg_int, const char *key, int64_t value)
{
	perfctr_region_arg_int(key, value);
}

EXPORTED_TWIN(void, perfctr_region_arg_real, const char *key, double value)
{
	perfctr_region_arg_real(key, value);
}

EXPORTED_TWIN(void, perfctr_region_arg_text, const char *key, const char *value)
{
	perfctr_region_arg_text(key, value);
}
