// SPDX-License-Identifier: LGPL-2.1-or-later
/* A bench from its opening to its close, and the questions that it answers. */
#include "bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/util/number.h"

#define DEFAULT_EVENTS "instructions,cycles"

int bench_note(struct perfctr_bench *bench, int result)
{
	if (result < 0 && !bench->error) {
		bench->error = -result;
		snprintf(bench->message, sizeof(bench->message), "%s",
			 perfctr_error_message());
	}
	return error_to_public(result);
}

static int check_options(const struct perfctr_bench_options *options)
{
	if (options->size != sizeof(*options))
		return error_explain(
			EINVAL,
			"the bench's options have size %zu; set it to sizeof(struct perfctr_bench_options)",
			options->size);
	if (options->runs > PERFCTR_BENCH_MAX_RUNS)
		return error_explain(EINVAL,
				     "%u runs are too many; ask for at most %d",
				     options->runs, PERFCTR_BENCH_MAX_RUNS);
	return 0;
}

static int make_plan(struct perfctr_bench *bench, const char *events,
		     const char *metrics)
{
	bench->plan = perfctr_plan_new();
	if (!bench->plan)
		return -errno;
	bench->info = perfctr_plan_info(bench->plan);
	if (!events && !metrics)
		events = DEFAULT_EVENTS;
	if ((events && perfctr_plan_add_events(bench->plan, events)) ||
	    (metrics && perfctr_plan_add_metrics(bench->plan, metrics)) ||
	    perfctr_plan_finish(bench->plan, PERFCTR_PLAN_PASSES |
						     PERFCTR_PLAN_STRICT |
						     PERFCTR_PLAN_BUILTINS))
		return -errno;
	return 0;
}

static void free_bench(struct perfctr_bench *bench)
{
	benchmarks_free(bench->results);
	free(bench->passes);
	perfctr_plan_free(bench->plan);
	free(bench);
}

struct perfctr_bench *
perfctr_bench_open(const char *events,
		   const struct perfctr_bench_options *options)
{
	static const struct perfctr_bench_options defaults = {
		.size = sizeof(defaults)
	};
	struct perfctr_bench *bench;
	int error;

	options = options ?: &defaults;
	if (check_options(options))
		return NULL;
	bench = calloc(1, sizeof(*bench));
	if (!bench) {
		bench_fail_memory();
		return NULL;
	}
	bench->runs = options->runs;
	bench->warmup = options->warmup;
	error = make_plan(bench, events, options->metrics);
	if (!error)
		error = bench_make_passes(bench);
	if (!error)
		error = collection_prepare();
	if (!error)
		return bench;
	free_bench(bench);
	errno = -error;
	return NULL;
}

int perfctr_bench_close(struct perfctr_bench *bench)
{
	int error;

	if (!bench)
		return -1;
	bench_abandon(bench);
	if (!bench->is_incomplete) {
		bench_note(bench, collection_add(bench->results));
		bench->results = NULL;
	}
	error = bench->error;
	if (error)
		perfctr_error_set(error, "%s", bench->message);
	free_bench(bench);
	return error_to_public(-error);
}

static int find_value(const struct perfctr_bench *bench, const char *name,
		      const char *what, struct perfctr_bench_value *value)
{
	const struct benchmark *benchmark =
		benchmarks_find(bench->results, name ?: "");

	*value = (struct perfctr_bench_value){
		NAN, NAN, NAN, NAN, NAN, 0, PERFCTR_METRIC_NOT_COUNTED
	};
	if (!benchmark)
		return error_explain(
			ENOENT,
			"benchmark '%s' has no result; measure it first, under that name",
			name ?: "");
	for (unsigned int i = 0; what && i < benchmark->nr_items; i++) {
		if (!strcasecmp(benchmark->items[i].name, what)) {
			*value = benchmark->items[i].value;
			return 0;
		}
	}
	return error_explain(
		ENOENT,
		"benchmark '%s' did not count '%s'; give that name to perfctr_bench_open()",
		name, what ?: "");
}

int perfctr_bench_get(struct perfctr_bench *bench, const char *name,
		      const char *what, struct perfctr_bench_value *value)
{
	return bench ? bench_note(bench, find_value(bench, name, what, value)) :
		       -1;
}

static int check_limit(const struct perfctr_bench *bench, const char *name,
		       const char *what, double most)
{
	struct perfctr_bench_value value;
	int error = find_value(bench, name, what, &value);

	if (error)
		return error;
	if (value.status)
		return error_explain(
			ENODATA,
			"benchmark '%s': %s is %s, and a limit needs an exact value; see 'perfctr doctor'",
			name, what, perfctr_metric_status_name(value.status));
	if (value.median <= most)
		return 0;
	return error_explain(ERANGE,
			     "benchmark '%s': %s is %s, above the limit of %s",
			     name, what, number_plain(value.median, -1).text,
			     number_plain(most, -1).text);
}

int perfctr_bench_limit(struct perfctr_bench *bench, const char *name,
			const char *what, double most)
{
	return bench ? bench_note(bench, check_limit(bench, name, what, most)) :
		       -1;
}

int perfctr_bench_print(struct perfctr_bench *bench, FILE *out)
{
	return bench ? bench_note(bench,
				  benchmarks_print(bench->results, out)) :
		       -1;
}

int perfctr_bench_save(struct perfctr_bench *bench, const char *path)
{
	if (!bench)
		return -1;
	bench_abandon(bench);
	if (bench->is_incomplete)
		return perfctr_error_set(bench->error, "%s is not written: %s",
					 path, bench->message);
	return bench_note(bench, benchmarks_save(bench->results, path));
}
