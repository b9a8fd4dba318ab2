// SPDX-License-Identifier: LGPL-2.1-or-later
/* For the summary of "make check-hardware": the machine, and costs in cycles. */
#include <sched.h>
#include <sys/utsname.h>

#include "kselftest.h"
#include "selftests/bench/peers.h"
#include "selftests/bench/perf_loop.h"
#include "selftests/common/guest.h"

#define TIMES 10000

#define summarize(format, ...) \
	ksft_print_msg("summary: " format "\n", __VA_ARGS__)

#define CYCLES(...) BENCH_COST_BY(cycles_now, TIMES, __VA_ARGS__)

/* Not static, so that the compiler must store to it. */
uint64_t values[3];
static struct perfctr_set *cycles;

static double cycles_now(void)
{
	uint64_t count;

	MUST(!perfctr_set_read(cycles, &count));
	return count;
}

static void describe_cpu(void)
{
	static const char *const keys[] = { "model name", "cpu family",
					    "model\t", "CPU implementer",
					    "CPU part" };
	FILE *file = fopen("/proc/cpuinfo", "r");
	char line[256], text[512] = "";

	MUST(file);
	while (fgets(line, sizeof(line), file) && *line != '\n') {
		line[strcspn(line, "\n")] = '\0';
		for (unsigned int i = 0; i < ARRAY_SIZE(keys); i++)
			if (!strncmp(line, keys[i], strlen(keys[i])))
				snprintf(strchr(text, '\0'), 100, "%.*s%.64s; ",
					 (int)strcspn(line, "\t"), line,
					 strchr(line, ':') + 1);
	}
	fclose(file);
	summarize("CPU      %s%d CPUs", text, guest_nr_cpus());
}

static void describe_machine(const struct perfctr_machine *machine)
{
	struct utsname system;

	describe_cpu();
	uname(&system);
	summarize("Kernel   %s %s; perfctr " PERFCTR_VERSION, system.release,
		  system.machine);
	summarize(
		"PMU      %u programmable and %u fixed counters of %u bits; %u core type%s",
		machine->nr_counters, machine->nr_fixed_counters,
		machine->counter_width, machine->nr_core_pmus,
		machine->nr_core_pmus == 1 ? "" : "s");
}

/* Returns whether both costs are plausible. */
static bool compare_reads(bool fast)
{
	struct perfctr_set *set = bench_set_open(PAIR, fast);
	struct perf_pair pair;
	double ours, perfs;

	ours = CYCLES(perfctr_set_read_inline(set, values, 2));
	perfctr_set_close(set);
	perf_pair_open_on(&pair, fast, sched_getcpu());
	if (fast)
		perfs = CYCLES(values[0] = perf_loop_read(pair.pages[0]),
			       values[1] = perf_loop_read(pair.pages[1]));
	else
		perfs = CYCLES(
			MUST(read(pair.fds[0], values, sizeof(values)) > 0));
	perf_pair_close(&pair);
	summarize(
		"Cost     %.0f cycles to read two counters %s; perf takes %.0f",
		ours, fast ? "in user space" : "through the kernel", perfs);
	return ours > 0 && perfs > 0;
}

int main(void)
{
	struct perfctr_machine machine;

	ksft_print_header();
	ksft_set_plan(1);
	MUST(!perfctr_get_machine(&machine));
	describe_machine(&machine);
	pin_to_cpu(sched_getcpu());
	cycles = bench_set_open("cycles:uk", false);
	ksft_test_result((!machine.fast_read || compare_reads(true)) &&
				 compare_reads(false),
			 "reads_take_cycles\n");
	ksft_finished();
}
