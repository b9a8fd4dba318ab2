// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Command lines, with a NUL after each word, as a rank of a job gets them: options,
 * patterns for -o, and a report's filters. No subcommand is run.
 */
#include <stdlib.h>
#include <string.h>

#include "cli/output_name.h"
#include "cli/subcommand.h"
#include "fuzz.h"
#include "hotspots/hotspots.h"

#define MAX_WORDS 32

void fuzz_seeds(void)
{
	assert(!setenv("PMI_RANK", "3", 1) && !setenv("PMI_SIZE", "4", 1));
	fuzz_seed_words(
		"stat\0-e\0a,b\0--event=c\0-I\0 1.5 s\0-p\0 1,2 3\0-r1k\0-o\0%j/%h-%r%%%p%q{PMI_SIZE}.csv\0true");
	fuzz_seed_words(
		"record\0--call-graph\0dwarf,8k\0-Fmax\0--ring-kb=4M\0-o\0out/\0--\0true");
	fuzz_seed_words(
		"report\0--time\0 10%-20%\0-s\0comm,dso\0-S\0work<a,b>,*(int)\0--callers\0-C0-3\0-f\0svg\0rank-12.data");
	fuzz_seed_words(
		"diff\0--time=0.5ms,2min\0--tid\0 7\0-n3\0-o\0a.json\0a\0b");
	fuzz_seed_words("trace\0--ring\0 5min\0--switches\0-o\0a.trace\0true");
	fuzz_seed_words("compare\0--fail-above\0 1\0-w0\0-o\0gate.xml\0a\0b");
}

static void check_filter(const struct options *options)
{
	static const struct perfctr_recording_info info = {
		.first_time = 5000000000, .last_time = 9000000000
	};
	struct filter filter;
	unsigned int keys;

	assert(!hotspots_parse_keys(options->sort, &keys) == !fuzz_nr_errors);
	fuzz_nr_errors = 0;
	if (filter_parse(&filter, options)) {
		assert(fuzz_nr_errors == 1);
		return;
	}
	filter_start(&filter, &info);
	assert(!filter.has_times || filter.from < filter.to);
	assert(filter_has_function(filter.functions, "a::work<int>(int)",
				   "a::work<int>") ||
	       filter.functions);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *words[MAX_WORDS];
	int count = fuzz_words(data, size, words, MAX_WORDS);
	const struct subcommand *subcommand = subcommand_find(*words);
	struct options options;

	if (output_name_rank(words[count - 1]) >= 0)
		assert(!strncmp(words[count - 1], "rank-", 5) &&
		       strchr("0123456789", words[count - 1][5]));
	if (!subcommand)
		return 0;
	fuzz_nr_errors = 0;
	if (options_parse(&options, subcommand, count, words)) {
		assert(fuzz_nr_errors == 1);
	} else if (!options.help) {
		assert(!fuzz_nr_errors && (!options.output || *options.output));
		check_filter(&options);
	}
	options_free(&options);
	return 0;
}
