// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The runs of one benchmark. Each reads around an empty block and then around
 * the real one, so that both meet the same state of the machine.
 */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench.h"

#define USUAL_RUNS 1001
#define LEAST_RUNS 5
#define RUNS_NS 500000000
#define USUAL_WARMUP 10
#define WARMUP_NS 50000000

enum reading {
	BEFORE_EMPTY,
	AFTER_EMPTY,
	BEFORE_BLOCK,
	AFTER_BLOCK,
	NR_READINGS
};

/* What the two reads work on. */
struct window {
	struct perfctr_set *set; /* NULL for the clock */
	unsigned int nr_taken, status;
	uint64_t readings[NR_READINGS][PERFCTR_SET_MAX_EVENTS];
};

struct measurement {
	struct window window;
	char *name;
	int error;
	unsigned int pass, nr_runs;
	/* Both since the pass began, or since it became warm. */
	unsigned int run;
	uint64_t began_ns;
	bool is_running, is_warm;
	double *samples;
	struct series series[];
};

static __thread struct window *open_window
	__attribute__((tls_model("initial-exec")));

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* Nothing after it starts until all before it has finished. */
static inline void fence(void)
{
#ifdef __aarch64__
	__asm__ __volatile__("isb" ::: "memory");
#else
	__asm__ __volatile__("lfence" ::: "memory");
#endif
}

/* It takes the same path for each of the four readings. */
static inline __attribute__((always_inline)) void take_reading(void)
{
	struct window *window = open_window;
	uint64_t *values;
	int status = 0;

	if (!window)
		return;
	values = window->readings[window->nr_taken++ % NR_READINGS];
	fence();
	if (window->set)
		status = perfctr_set_read(window->set, values);
	else
		*values = now_ns();
	window->status |= status < 0 ? PERFCTR_STATUS_LOST : status;
	fence();
}

void perfctr_bench_start(void)
{
	take_reading();
}

void perfctr_bench_stop(void)
{
	take_reading();
}

static int fail_benchmark(struct perfctr_bench *bench, int error)
{
	bench->is_incomplete = true;
	return bench_note(bench, error);
}

static int explain_left(const struct measurement *measurement)
{
	return error_explain(
		ECANCELED,
		"benchmark '%s' did not finish a run; its block must not jump out, or hold another benchmark",
		measurement->name);
}

static void free_measurement(struct perfctr_bench *bench)
{
	struct measurement *measurement = bench->current;

	if (open_window == &measurement->window)
		open_window = NULL;
	perfctr_set_close(measurement->window.set);
	free(measurement->samples);
	free(measurement->name);
	free(measurement);
	bench->current = NULL;
}

void bench_abandon(struct perfctr_bench *bench)
{
	if (!bench->current)
		return;
	fail_benchmark(bench, explain_left(bench->current));
	free_measurement(bench);
}

static int begin(struct perfctr_bench *bench, const char *name)
{
	size_t nr_series = bench->info->nr_counts + 1;
	size_t runs = bench->runs ?: USUAL_RUNS;
	struct measurement *measurement;

	if (!name || !*name)
		return error_explain(EINVAL, "a benchmark needs a name");
	if (benchmarks_find(bench->results, name))
		return error_explain(
			EEXIST,
			"there is a benchmark '%s' already; give each its own name",
			name);
	measurement = calloc(1, sizeof(*measurement) +
					nr_series * sizeof(struct series));
	if (!measurement)
		return bench_fail_memory();
	bench->current = measurement;
	measurement->name = strdup(name);
	measurement->samples = calloc(2 * nr_series * runs, sizeof(double));
	if (!measurement->name || !measurement->samples) {
		free_measurement(bench);
		return bench_fail_memory();
	}
	for (size_t i = 0; i < nr_series; i++) {
		measurement->series[i].empty =
			measurement->samples + 2 * i * runs;
		measurement->series[i].block =
			measurement->series[i].empty + runs;
	}
	measurement->nr_runs = runs;
	measurement->began_ns = now_ns();
	return 0;
}

int perfctr_bench_begin(struct perfctr_bench *bench, const char *name)
{
	int error;

	if (!bench)
		return -1;
	bench_abandon(bench);
	error = begin(bench, name);
	return error ? fail_benchmark(bench, error) : 0;
}

static void keep_run(struct measurement *measurement, const struct pass *pass)
{
	const struct window *window = &measurement->window;

	for (unsigned int i = 0; i < (pass->nr_events ?: 1); i++) {
		struct series *series =
			&measurement->series[pass->positions[i]];

		series->pass = measurement->pass;
		series->empty[measurement->run] =
			window->readings[AFTER_EMPTY][i] -
			window->readings[BEFORE_EMPTY][i];
		series->block[measurement->run] =
			window->readings[AFTER_BLOCK][i] -
			window->readings[BEFORE_BLOCK][i];
	}
}

/* A read tells only that some event has a status. */
static void close_pass(struct measurement *measurement, const struct pass *pass)
{
	struct window *window = &measurement->window;
	struct perfctr_set_state state;
	unsigned int explained = 0;

	if (!window->set)
		return;
	if (window->status && !perfctr_set_state(window->set, 0, &state))
		for (unsigned int i = 0; i < pass->nr_events; i++)
			explained |=
				measurement->series[pass->positions[i]].status =
					state.counts[i].status;
	for (unsigned int i = 0; i < pass->nr_events; i++)
		measurement->series[pass->positions[i]].status |=
			window->status & ~explained;
	perfctr_set_close(window->set);
	window->set = NULL;
	window->status = 0;
}

static void start_phase(struct measurement *measurement, bool is_warm)
{
	measurement->is_warm = is_warm;
	measurement->run = 0;
	measurement->began_ns = now_ns();
}

static int count_run(const struct perfctr_bench *bench,
		     struct measurement *measurement)
{
	const struct pass *pass = &bench->passes[measurement->pass];
	uint64_t ns = now_ns() - measurement->began_ns;

	if (measurement->window.nr_taken != NR_READINGS)
		return explain_left(measurement);
	keep_run(measurement, pass);
	measurement->run++;
	if (!measurement->is_warm) {
		if (measurement->run == (bench->warmup ?: USUAL_WARMUP) ||
		    (!bench->warmup && ns > WARMUP_NS))
			start_phase(measurement, true);
		return 0;
	}
	/* The first pass decides for all. The median of an odd number is a real run. */
	if (!bench->runs && !measurement->pass && ns > RUNS_NS &&
	    measurement->run >= LEAST_RUNS && measurement->run % 2)
		measurement->nr_runs = measurement->run;
	if (measurement->run < measurement->nr_runs)
		return 0;
	close_pass(measurement, pass);
	if (++measurement->pass == bench->nr_passes)
		return 0;
	measurement->window.set = pass_open(pass + 1);
	if (!measurement->window.set)
		return -errno;
	start_phase(measurement, false);
	return 0;
}

int perfctr_bench_next(struct perfctr_bench *bench)
{
	struct measurement *measurement = bench ? bench->current : NULL;

	if (!measurement)
		return 0;
	if (measurement->is_running)
		measurement->error = count_run(bench, measurement);
	measurement->is_running = !measurement->error &&
				  measurement->pass < bench->nr_passes;
	measurement->window.nr_taken = 0;
	open_window = measurement->is_running ? &measurement->window : NULL;
	return measurement->is_running;
}

int perfctr_bench_end(struct perfctr_bench *bench)
{
	struct measurement *measurement = bench ? bench->current : NULL;
	int error;

	if (!measurement)
		return -1;
	error = measurement->is_running ? explain_left(measurement) :
					  measurement->error;
	if (!error)
		error = bench_summarize(bench, measurement->name,
					measurement->series,
					measurement->nr_runs);
	free_measurement(bench);
	return error ? fail_benchmark(bench, error) : 0;
}

/* In assembly, so that it is the same however this file is compiled. */
#if defined(__ARM_FEATURE_BTI_DEFAULT)
#define LANDING_PAD "hint 34\n"
#elif defined(__CET__)
#define LANDING_PAD "endbr64\n"
#else
#define LANDING_PAD ""
#endif
__attribute__((visibility("hidden"))) void bench_only_return(void *data);
__asm__(".pushsection .text\n"
	".globl bench_only_return\n"
	".hidden bench_only_return\n"
	".type bench_only_return, %function\n"
	".balign 16\n"
	"bench_only_return:\n" LANDING_PAD "ret\n"
	".size bench_only_return, . - bench_only_return\n"
	".popsection");

static __attribute__((noinline)) void run_function(void (*function)(void *data),
						   void *data)
{
	/* Or the compiler makes a copy that calls the empty one directly. */
	PERFCTR_HIDE(function);
	PERFCTR_BENCH_ONCE(function(data));
}

int perfctr_bench_function(struct perfctr_bench *bench, const char *name,
			   void (*function)(void *data), void *data)
{
	perfctr_bench_begin(bench, name);
	while (perfctr_bench_next(bench)) {
		run_function(bench_only_return, data);
		run_function(function, data);
	}
	return perfctr_bench_end(bench);
}
