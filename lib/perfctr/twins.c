// SPDX-License-Identifier: LGPL-2.1-or-later
/* The headers' inline functions, as symbols for other languages. */
#include <libperfctr.h>
#include <perfctr/inline.h>

#include "twin.h"

EXPORTED_TWIN(int, perfctr_abi_check_fd, int fd)
{
	return _perfctr_abi_check_fd(fd, PERFCTR_ABI_VERSION);
}

EXPORTED_TWIN(int, perfctr_set_read_inline, const struct perfctr_set *set,
	      uint64_t *values, unsigned int count)
{
	return perfctr_set_read_inline(set, values, count);
}
