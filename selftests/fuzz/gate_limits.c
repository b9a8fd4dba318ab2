// SPDX-License-Identifier: LGPL-2.1-or-later
/* The value of --fail-above. */
#include <math.h>

#include "cmd/compare/compare.h"
#include "fuzz.h"

void fuzz_seeds(void)
{
	fuzz_seed_text(" 1.5 %,");
	fuzz_seed_text("5,instructions=1e-1, cycles:u = -2\r\n");
	fuzz_seed_text("@solve/*=0,cycles@[a-s]tep=7%,load=3,ipc=9");
}

static void check_measure(struct limits *limits, const struct measure *measure)
{
	double percent = limits_find(limits, measure);
	bool was_given = isnan(percent);

	for (unsigned int i = 0; i < limits->count; i++)
		was_given |= limits->all[i].is_used &&
			     limits->all[i].percent == percent;
	assert(was_given && !isinf(percent) && !(percent < -100));
	/* One for everything leaves no event of the whole run without. */
	assert(!isnan(percent) || isnan(limits_general(limits)) ||
	       *measure->region || measure->is_metric);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct measure measures[] = {
		{ .region = "", .name = "instructions" },
		{ .region = "", .name = "ipc", .is_metric = true },
		{ .region = "load", .name = "time" },
		{ .region = "solve/step", .name = "cycles:u" },
	};
	struct limits limits = { .lacks_whole_run = size % 2 };

	fuzz_nr_errors = 0;
	if (limits_parse(&limits, fuzz_text(data, size))) {
		assert(fuzz_nr_errors == 1);
	} else {
		assert(limits.count && !fuzz_nr_errors);
		for (size_t i = 0; i < sizeof(measures) / sizeof(*measures);
		     i++)
			check_measure(&limits, &measures[i]);
		assert(!limits_check_used(&limits) == !fuzz_nr_errors);
	}
	limits_free(&limits);
	return 0;
}
