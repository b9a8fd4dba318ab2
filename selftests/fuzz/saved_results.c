// SPDX-License-Identifier: LGPL-2.1-or-later
/* Two files of JSON with a NUL between: the sides of a gate, and the parts of a job. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

#define ORIGIN(rank)                                                                                                 \
	"{\"version\": 1, \"command\": [\"a\", \"b c\"], \"host\": \"h\", \"cpuid\": \"A-1\", \"cpu_model\": \"m\"," \
	"\"date\": \"2026-01-02T03:04:05Z\", \"job\": \"7\", \"step\": null, \"nr_ranks\": 2, \"rank\": " rank       \
	","
#define ITEM(name, value, unit, status)                                    \
	"{\"name\": \"" name "\", \"value\": " value ", \"unit\": \"" unit \
	"\", \"status\": \"" status                                        \
	"\", \"stddev\": 0.5, \"modes\": \"user\"}"
#define COUNTS(rank, value)                                                                              \
	ORIGIN(rank)                                                                                     \
	"\"exit_status\": 0, \"runs\": 3, \"elapsed\": 0.25, \"modes\": \"user\", \"cpu_seconds\": 0.2," \
	"\"missed_kernel_percent\": 1.5, \"left_out\": \"\", \"events\": [" ITEM(                        \
		"instructions", value, "",                                                               \
		"exact") "," ITEM("task-clock", "2e9", "ns",                                             \
				  "estimated") "], \"metrics\": [" ITEM("m",                             \
									"-" value,                       \
									"GB/s",                          \
									"exact") "," ITEM("ipc",         \
											  "null",        \
											  "",            \
											  "undefined") "]}"
#define BENCHMARK(name, value)                         \
	"{\"name\": \"" name "\", \"events\": [" ITEM( \
		"instructions", value, "", "exact") "], \"metrics\": []}"
#define BENCH(rank, value)                                       \
	ORIGIN(rank)                                             \
	"\"benchmarks\": [" BENCHMARK("a", value) "," BENCHMARK( \
		"a/b", value) "," BENCHMARK("a", "7") "]}"

void fuzz_seeds(void)
{
	fuzz_seed_words(
		COUNTS("0", "1000") "\0" COUNTS("1", "18446744073709551615"));
	fuzz_seed_words(BENCH("0", "10") "\0" BENCH("1", "20"));
	fuzz_seed_words(COUNTS("null", "5") "\0" BENCH("5", "0"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const formats[] = { "text", "csv", "json",
					       "markdown", "junit" };
	char *texts[3] = { NULL, NULL }, *a, *b;
	int result;

	if (fuzz_words(data, size, texts, 3) < 2)
		texts[1] = texts[0];
	a = strdup(fuzz_named_file("rank-0.json", texts[0], strlen(texts[0])));
	b = strdup(fuzz_named_file("rank-1.json", texts[1], strlen(texts[1])));
	result = fuzz_run_tool("compare", "--fail-above", "1", "-f",
			       formats[size % 5], "-o", "/dev/null", a, b,
			       NULL);
	assert(result >= 0 && result <= 2 && (result == 2 || !fuzz_nr_errors));
	/* Nothing has grown from itself. */
	assert(fuzz_run_tool("compare", "--fail-above", "0,m=5", "-o",
			     "/dev/null", a, a, NULL) != 1);
	result = fuzz_run_tool("report", "-f", formats[size % 3], "-o",
			       "/dev/null", fuzz_directory(), NULL);
	assert(!result == !fuzz_nr_errors);
	free(a);
	free(b);
	return 0;
}
