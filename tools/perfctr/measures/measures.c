// SPDX-License-Identifier: LGPL-2.1-or-later
#include "measures.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"

static int compare_measures(const void *a, const void *b)
{
	const struct measure *left = a, *right = b;

	return strcmp(left->region, right->region) ?:
		       strcasecmp(left->name, right->name);
}

struct measure *measures_find(const struct measures *measures,
			      const char *region, const char *name)
{
	const struct measure key = { .region = (char *)region,
				     .name = (char *)name };
	struct measure **found =
		tfind(&key, &measures->index, compare_measures);

	return found ? *found : NULL;
}

struct measure *measures_get(struct measures *measures, const char *region,
			     const char *name, const char *unit)
{
	struct measure *measure = measures_find(measures, region, name);

	if (measure)
		return measure;
	measure = allocated(calloc(1, sizeof(*measure)));
	measure->region = allocated(strdup(region));
	measure->name = allocated(strdup(name));
	measure->unit = allocated(strdup(unit));
	allocated(tsearch(measure, &measures->index, compare_measures));
	if (!(measures->count & (measures->count - 1)))
		measures->all = allocated(reallocarray(measures->all,
						       2 * measures->count ?: 1,
						       sizeof(measure)));
	return measures->all[measures->count++] = measure;
}

static void free_measure(void *data)
{
	struct measure *measure = data;

	free(measure->region);
	free(measure->name);
	free(measure->unit);
	free(measure);
}

void measures_free(struct measures *measures)
{
	tdestroy(measures->index, free_measure);
	free(measures->all);
	ranks_free(&measures->ranks);
	*measures = (struct measures){};
}

void measures_add_run(struct measures *measures, const struct measures *run)
{
	if (!measures->runs++ &&
	    ranks_add(&measures->ranks, &run->ranks.origin, 0, 0))
		fatal("out of memory");
	measures->kind = run->kind;
	measures->coverage = run->coverage;
	measures->coverage.left_out = strcpy(measures->left_out, run->left_out);
	measures->is_incomplete |= run->is_incomplete;
	for (unsigned int i = 0; i < run->count; i++) {
		const struct measure *from = run->all[i];
		struct measure *to = measures_get(measures, from->region,
						  from->name, from->unit);

		to->is_metric = from->is_metric;
		to->coverage = from->coverage;
		to->coverage.left_out = measures->left_out;
		stats_add(&to->stats, from->stats.mean, from->stats.status);
		to->self += (from->self - to->self) / to->stats.runs;
	}
}

void measures_take_counts(struct measures *measures,
			  const struct selection *selection,
			  const struct stats *items,
			  const struct account *account)
{
	struct origin origin;

	origin_find(&origin);
	if (ranks_add(&measures->ranks, &origin, 0, 0))
		fatal("out of memory");
	measures->runs = items->runs;
	measures->coverage =
		account_coverage(account, account_modes(account, selection));
	for (unsigned int i = 0; i < selection_size(selection); i++) {
		struct measure *measure =
			measures_get(measures, "", selection_name(selection, i),
				     selection_unit(selection, i));

		measure->is_metric = i >= selection_first_metric(selection);
		measure->is_blind = account_is_blind(account, selection, i);
		measure->stats = account_rate(account, &items[i]);
		measure->lacks_rate = isnan(measure->stats.mean) &&
				      !isnan(items[i].mean);
		measure->coverage = account_coverage(
			account, account_item_modes(account, selection, i));
	}
}

int measures_load(struct measures *measures, const struct inputs *inputs)
{
	int error;

	if (inputs->kind == INPUT_COUNTS)
		return measures_load_json(measures, inputs);
	if (inputs->kind == INPUT_RECORDING)
		return fail_usage(
			"%s is neither JSON from 'perfctr stat -j' nor a trace; for recordings, use 'perfctr diff'",
			*inputs->paths);
	error = measures_load_trace(measures, inputs);
	return error == -ENODATA ? fail_library() : error;
}
