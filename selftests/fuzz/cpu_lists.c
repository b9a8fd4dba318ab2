// SPDX-License-Identifier: LGPL-2.1-or-later
/* Lists of CPUs, against a regular expression and sscanf(). */
#include <errno.h>
#include <perfctr/set.h>
#include <regex.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "fuzz.h"

#define SPACES "[ \t\r\n]*"
#define CPU SPACES "[0-9]+" SPACES
#define RANGE CPU "(-" CPU ")?"

static regex_t grammar;

void fuzz_seeds(void)
{
	assert(!regcomp(&grammar, "^(" SPACES "|" RANGE "(," RANGE ")*)$",
			REG_EXTENDED | REG_NOSUB));
	fuzz_seed_text("0,2-5");
	fuzz_seed_text(" 31 - 33 ,\t007\r\n");
	fuzz_seed_text("1023,4095,8191,64-64");
	fuzz_seed_text("4294967297,18446744073709551617");
}

static bool reference(const char *list, uint32_t *mask)
{
	if (regexec(&grammar, list, 0, NULL, 0))
		return false;
	for (; list; list = strchr(list, ',')) {
		double first, last;
		int numbers;

		list += *list == ',';
		numbers = sscanf(list, "%lf -%lf", &first, &last);
		if (numbers < 1)
			break;
		if (numbers == 1)
			last = first;
		if (last < first || last >= PERFCTR_CPU_WORDS * 32)
			return false;
		for (unsigned int cpu = first; cpu <= last; cpu++)
			mask[cpu / 32] |= 1U << cpu % 32;
	}
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint32_t mask[PERFCTR_CPU_WORDS], expected[PERFCTR_CPU_WORDS] = { 0 };
	const char *list = fuzz_text(data, size);

	if (reference(list, expected)) {
		assert(!perfctr_cpu_list_parse(list, mask));
		assert(!memcmp(mask, expected, sizeof(mask)));
	} else {
		assert(perfctr_cpu_list_parse(list, mask) && errno == EINVAL);
	}
	return 0;
}
