// SPDX-License-Identifier: LGPL-2.1-or-later
/* Puts the target's seeds in the directory $FUZZ_CORPUS, for libFuzzer. */
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "../fuzz.h"

void fuzz_seed(const void *data, size_t size)
{
	static unsigned int count;
	const char *corpus = getenv("FUZZ_CORPUS");
	char path[PATH_MAX];
	FILE *file;

	if (!corpus)
		return;
	snprintf(path, sizeof(path), "%s/seed-%u", corpus, count++);
	file = fopen(path, "w");
	if (!file || fwrite(data, 1, size, file) != size || fclose(file))
		err(1, "%s", path);
}

__attribute__((visibility("default"))) int LLVMFuzzerInitialize(int *argc,
								char ***argv)
{
	(void)argc;
	(void)argv;
	fuzz_seeds();
	fuzz_seed_found();
	return 0;
}
