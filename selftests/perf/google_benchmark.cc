// SPDX-License-Identifier: LGPL-2.1-or-later
#include <benchmark/benchmark.h>

#include "selftests/common/loop.h"

static void million(benchmark::State &state)
{
	for (auto _ : state)
		loop_nops(1000000);
}

BENCHMARK(million)->Iterations(20);
