// SPDX-License-Identifier: LGPL-2.1-or-later
/* The file "drift" of a trace. Its checksum is put right, or it would hide every change. */
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

#include "fuzz.h"
#include "tools/perfctr/drift.h"

static struct drift written, found;

void fuzz_seeds(void)
{
	written = (struct drift){ .clock = { 1000, 0, 500 },
				  .count = 3,
				  .points = { { 1000, 1010 },
					      { 2000, 1990 },
					      { INT64_MAX, INT64_MAX - 1 } } };
	fuzz_seed(&written, drift_seal(&written));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size = MIN(size, sizeof(written));
	memcpy(&written, data, size);
	if (size > offsetof(struct drift, points) &&
	    written.count <= size / sizeof(*written.points) && size % 32)
		drift_seal(&written);
	if (drift_read(&found, fuzz_file((uint8_t *)&written, size)))
		assert(drift_apply(&found, 777) == 777);
	for (size_t i = 0; i < found.count; i++) {
		const struct drift_point *to = &found.points[i],
					 *from = to - !!i;
		uint64_t halfway = drift_apply(
			&found, (from->monotonic_ns + to->monotonic_ns) / 2);

		assert(drift_apply(&found, to->monotonic_ns) == to->trace_ns);
		assert(halfway >= MIN(from->trace_ns, to->trace_ns) &&
		       halfway <= MAX(from->trace_ns, to->trace_ns));
	}
	return 0;
}
