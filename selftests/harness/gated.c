// SPDX-License-Identifier: LGPL-2.1-or-later
/* gated LENGTH [fork | FILE]: two benches, of which one grows with LENGTH. */
#include <err.h>
#include <perfctr/bench.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "selftests/common/loop.h"

static void measure(const char *name, unsigned long length, const char *path)
{
	const struct perfctr_bench_options options = { .size = sizeof(options),
						       .runs = 11 };
	struct perfctr_bench *bench = perfctr_bench_open(NULL, &options);

	PERFCTR_BENCH(bench, name, loop_instructions(length));
	perfctr_bench_print(bench, stdout);
	if (path)
		perfctr_bench_save(bench, path);
	if (perfctr_bench_close(bench))
		errx(1, "%s", perfctr_error_message());
}

int main(int argc, char **argv)
{
	int forks = argc > 2 && !strcmp(argv[2], "fork");

	measure("the \"same\"", 100, NULL);
	if (forks && !fork()) {
		measure("child", 100, NULL);
		return 0;
	}
	wait(NULL);
	measure("growing", atol(argv[1]), forks ? NULL : argv[2]);
	return 0;
}
