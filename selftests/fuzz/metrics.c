// SPDX-License-Identifier: LGPL-2.1-or-later
/* Definitions of metrics. */
#include <errno.h>
#include <math.h>
#include <perfctr/metrics.h>
#include <stdio.h>
#include <stdlib.h>

#include "fuzz.h"

void fuzz_seeds(void)
{
	fuzz_seed_text(" IPC\r\n");
	fuzz_seed_text("x = 1e3 * (cycles - -.5) / (seconds + ipc)");
	fuzz_seed_text(
		"c=min(a, 1) if #smt_on | has_event(cpu@a\\,b\\=1@k) else d_ratio(2 % 3, 1 < 2)");
	fuzz_seed_text("a b=-(-(1/0))+0x10*1e308/(2-2)");
	fuzz_seed_text("y={software/config=2,name=z/}/z - cs:k*l1d-miss-rate");
	fuzz_seed_text(
		"deep=((((((((((((((((((((((((((((((r1))))))))))))))))))))))))))))))");
}

/* There is a finite number, or a status that says why not. */
static double evaluate(const struct perfctr_metric *metric,
		       unsigned int input_status, unsigned int *status)
{
	struct perfctr_count counts[PERFCTR_SET_MAX_EVENTS];
	double value;

	for (unsigned int i = 0; i < PERFCTR_SET_MAX_EVENTS; i++)
		counts[i] = (struct perfctr_count){ .value = 1000 * i,
						    .status = input_status };
	*status = perfctr_metric_evaluate(metric, counts, 2, &value);
	assert(*status & ~(PERFCTR_METRIC_ESTIMATE | PERFCTR_METRIC_ONE_MODE) ?
		       isnan(value) :
		       isfinite(value));
	return value;
}

static void check_negation(const struct perfctr_metric *metric,
			   struct perfctr_event_list *list)
{
	struct perfctr_metric *negated;
	unsigned int status, same;
	char *definition;
	double value = evaluate(metric, 0, &status);

	assert(asprintf(&definition, "n=-(%s)",
			perfctr_metric_info(metric)->expression) > 0);
	/* It may be just past a limit. */
	negated = perfctr_metric_new(definition);
	if (negated && !perfctr_metric_bind(negated, list, 0)) {
		assert(evaluate(negated, 0, &same) == -value || status);
		assert(same == (status & ~PERFCTR_METRIC_ONE_MODE));
	}
	perfctr_metric_free(negated);
	free(definition);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct perfctr_metric *metric;
	struct perfctr_event_list *list;
	unsigned int status;

	metric = perfctr_metric_new(fuzz_text(data, size));
	if (!metric) {
		assert(errno == ENOENT || errno == EINVAL);
		return 0;
	}
	evaluate(metric, 0, &status);
	list = perfctr_event_list_parse(NULL);
	if (perfctr_metric_bind(metric, list, PERFCTR_METRIC_ADD_EVENTS)) {
		assert(!perfctr_event_list_size(list));
	} else {
		evaluate(metric, PERFCTR_STATUS_LOST, &status);
		assert(!perfctr_event_list_size(list) ==
		       !(status & PERFCTR_STATUS_LOST));
		check_negation(metric, list);
	}
	perfctr_event_list_free(list);
	perfctr_metric_free(metric);
	return 0;
}
