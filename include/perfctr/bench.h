/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Micro-benchmarks, for C and C++. Link with libperfctr-profile and libperfctr.
 *
 *	struct perfctr_bench *bench = perfctr_bench_open("instructions", NULL);
 *
 *	PERFCTR_BENCH(bench, "hash", PERFCTR_KEEP(hash(key)));
 *	perfctr_bench_limit(bench, "hash", "instructions", 40);
 *	perfctr_bench_print(bench, stdout);
 *	if (perfctr_bench_close(bench))
 *		errx(1, "%s", perfctr_error_message());
 *
 * Calls fail with NULL or -1 and set errno; perfctr_error_message() explains.
 * Each takes the NULL of a failed open, and closing repeats the first failure,
 * so one check at the end is enough. Any thread or forked child may use a
 * bench, one at a time, and the caller is the one that is counted.
 */
#ifndef PERFCTR_BENCH_H
#define PERFCTR_BENCH_H

#include <perfctr/set.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define PERFCTR_BENCH_MAX_RUNS 1000000

struct perfctr_bench;

/**
 * struct perfctr_bench_options - how to measure; zero means the default
 * @size: sizeof this structure
 * @metrics: as for perfctr_plan_add_metrics(). The default is the built-in ones
 *	that the events allow.
 * @runs: of a block in each pass. The default is 1,001, or as few as 5 if those
 *	would take over half a second.
 * @warmup: runs before those. The default is 10, or as few as 1 likewise.
 */
struct perfctr_bench_options {
	size_t size;
	const char *metrics;
	unsigned int runs;
	unsigned int warmup;
};

/**
 * struct perfctr_bench_value - an event or metric, over the runs of a block
 * @median: for one run, without @overhead; NaN if there is no value
 * @min: likewise
 * @max: likewise
 * @spread: from the lower quartile to the upper
 * @overhead: an event's median for an empty block in the same place
 * @runs: how many
 * @status: 0 if exact, or as from perfctr_metric_evaluate()
 */
struct perfctr_bench_value {
	double median, min, max, spread, overhead;
	unsigned int runs;
	unsigned int status;
};

/**
 * perfctr_bench_open() - choose what to count
 * @events: as for perfctr_plan_add_events(). NULL means what the metrics need, or
 *	else instructions and cycles. What does not fit takes further passes.
 * @options: or NULL
 *
 * Return: a bench for perfctr_bench_close(), or NULL if anything cannot be counted.
 */
struct perfctr_bench *
perfctr_bench_open(const char *events,
		   const struct perfctr_bench_options *options);

/**
 * perfctr_bench_close() - free a bench
 * @bench: the bench
 *
 * If PERFCTR_BENCH_OUTPUT names a file, it gets the results of all the benches that
 * this process has closed.
 *
 * Return: 0, or -1 if that or any earlier call on @bench failed.
 */
int perfctr_bench_close(struct perfctr_bench *bench);

/**
 * perfctr_bench_function() - measure a function, less one that only returns
 * @bench: the bench
 * @name: what to call the result; no other of @bench may have it
 * @function: called for each run
 * @data: passed to @function
 *
 * Return: 0 or -1.
 */
int perfctr_bench_function(struct perfctr_bench *bench, const char *name,
			   void (*function)(void *data), void *data);

/**
 * perfctr_bench_get() - look up a result
 * @bench: the bench
 * @name: the benchmark
 * @what: an event, a metric or "duration_time", in either letter case
 * @value: the result
 *
 * Return: 0, or -1 with ENOENT.
 */
int perfctr_bench_get(struct perfctr_bench *bench, const char *name,
		      const char *what, struct perfctr_bench_value *value);

/**
 * perfctr_bench_limit() - assert that a median is at most @most
 * @bench: the bench
 * @name: the benchmark
 * @what: as for perfctr_bench_get()
 * @most: the limit
 *
 * Return: 0, or -1 with ERANGE above the limit, ENODATA if the value is not
 * exact, or ENOENT.
 */
int perfctr_bench_limit(struct perfctr_bench *bench, const char *name,
			const char *what, double most);

/**
 * perfctr_bench_print() - write the results as a table
 * @bench: the bench
 * @out: where
 *
 * Return: 0 or -1.
 */
int perfctr_bench_print(struct perfctr_bench *bench, FILE *out);

/**
 * perfctr_bench_save() - write them as JSON, a baseline for "perfctr compare"
 * @bench: the bench. If one of its benchmarks failed, nothing is written.
 * @path: a file, or "-" for standard output
 *
 * Return: 0 or -1.
 */
int perfctr_bench_save(struct perfctr_bench *bench, const char *path);

/*
 * From here to the pop is for the macros. The two reads take no argument, so
 * that the compiler has nothing of theirs to put among the block's instructions.
 */
int perfctr_bench_begin(struct perfctr_bench *bench, const char *name);
int perfctr_bench_next(struct perfctr_bench *bench);
PERFCTR_PREBOUND void perfctr_bench_start(void);
PERFCTR_PREBOUND void perfctr_bench_stop(void);
int perfctr_bench_end(struct perfctr_bench *bench);

#pragma GCC visibility pop

#define PERFCTR_BENCH_PINNED(call)             \
	__asm__ __volatile__("" ::: "memory"); \
	call();                                \
	__asm__ __volatile__("" ::: "memory")

/* At -O0, clang would give a body with nothing in it one more jump. */
#define PERFCTR_BENCH_ONCE(...)                    \
	PERFCTR_BENCH_PINNED(perfctr_bench_start); \
	do {                                       \
		__asm__ __volatile__("");          \
		__VA_ARGS__;                       \
	} while (0);                               \
	PERFCTR_BENCH_PINNED(perfctr_bench_stop)

/**
 * PERFCTR_BENCH_AFTER() - PERFCTR_BENCH(), for a block that uses up its input
 * @bench: the bench
 * @name: as for perfctr_bench_function()
 * @setup: an expression, which is evaluated before each run and not counted
 * @...: the block
 */
#define PERFCTR_BENCH_AFTER(bench, name, setup, ...)                     \
	__extension__({                                                  \
		struct perfctr_bench *const perfctr_the_bench = (bench); \
                                                                         \
		perfctr_bench_begin(perfctr_the_bench, name);            \
		while (perfctr_bench_next(perfctr_the_bench)) {          \
			setup;                                           \
			PERFCTR_BENCH_ONCE((void)0);                     \
			PERFCTR_BENCH_ONCE(__VA_ARGS__);                 \
		}                                                        \
		perfctr_bench_end(perfctr_the_bench);                    \
	})

/**
 * PERFCTR_BENCH() - measure a block, by running it many times
 * @bench: the bench
 * @name: as for perfctr_bench_function()
 * @...: statements, with or without braces. To leave them by return, goto or an
 *	exception fails the benchmark.
 *
 * Return: 0 or -1.
 */
#define PERFCTR_BENCH(bench, name, ...) \
	PERFCTR_BENCH_AFTER(bench, name, (void)0, __VA_ARGS__)

/* Wherever the value is already, so that naming it takes no instruction. */
#if defined(__clang__)
#define PERFCTR_BENCH_ANYWHERE "r,m"
#elif defined(__aarch64__)
#define PERFCTR_BENCH_ANYWHERE "m,r,w"
#else
#define PERFCTR_BENCH_ANYWHERE "m,r,x"
#endif

/**
 * PERFCTR_KEEP() - make the compiler compute a value that nothing uses
 * @...: an expression. What a pointer leads to is kept as well.
 */
#define PERFCTR_KEEP(...)                                          \
	__asm__ __volatile__(""                                    \
			     :                                     \
			     : PERFCTR_BENCH_ANYWHERE(__VA_ARGS__) \
			     : "memory")

/**
 * PERFCTR_HIDE() - make the compiler forget what a variable holds
 * @variable: an input of the block, from which it could work out the result once
 *	for all runs
 */
#define PERFCTR_HIDE(variable)                                      \
	__asm__ __volatile__(""                                     \
			     : "+" PERFCTR_BENCH_ANYWHERE(variable) \
			     :                                      \
			     : "memory")

#ifdef __cplusplus
}
#endif

#endif
