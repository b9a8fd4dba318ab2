// SPDX-License-Identifier: LGPL-2.1-or-later
/* The inline functions of sampling.h, as symbols for other languages. */
#include <perfctr/sampling.h>

#include "lib/perfctr/twin.h"

EXPORTED_TWIN(void, perfctr_sampling_pause, void)
{
	perfctr_sampling_pause();
}

EXPORTED_TWIN(void, perfctr_sampling_resume, void)
{
	perfctr_sampling_resume();
}
