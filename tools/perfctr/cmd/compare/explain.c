// SPDX-License-Identifier: LGPL-2.1-or-later
/* Says why a pair has not passed, and in which regions it grew. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "compare.h"
#include "lib/util/quote.h"

#define MAX_GROWN_REGIONS 5
/* Of that of the region which grew most. */
#define LEAST_SHARE_OF_GROWTH 0.01

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = {
		[VERDICT_PASS] = "pass",
		[VERDICT_UNSURE] = "unsure",
		[VERDICT_UNSURE_OF_KERNEL] = "unsure",
		[VERDICT_FAIL] = "fail",
		[VERDICT_INCOMPLETE] = "incomplete",
		[VERDICT_BLIND] = "incomplete",
	};

	return names[verdict];
}

static void explain(FILE *out, const struct comparison *comparison,
		    const struct pair *pair, const char *name)
{
	const struct measures *a = &comparison->sides[SIDE_A].measures;
	const struct measures *b = &comparison->sides[SIDE_B].measures;
	const char *of_a = a->coverage.left_out ?: "",
		   *of_b = b->coverage.left_out ?: "";

	if (pair->verdict == VERDICT_FAIL)
		fprintf(out, "%s grew by more than %g%%", name, pair->limit);
	else if (pair->verdict == VERDICT_UNSURE)
		fprintf(out,
			"cannot tell in %u runs whether %s grew by more than %g%%; raise -r or the limit, or choose a steadier event",
			a->runs > b->runs ? a->runs : b->runs, name,
			pair->limit);
	else if (pair->verdict != VERDICT_INCOMPLETE)
		fprintf(out,
			"cannot judge %s: it counts user mode, and CPU time grew from %s to %s, %s the kernel; end its name in :uk to count that, or in :u to judge user mode alone",
			name, number_duration(a->coverage.cpu_ns).text,
			number_duration(b->coverage.cpu_ns).text,
			pair->verdict == VERDICT_BLIND ? "with more in" :
							 "perhaps in");
	else if (!pair->of[SIDE_A] || !pair->of[SIDE_B])
		fprintf(out,
			"cannot judge %s: only %c has it; save the baseline again, or choose with -e",
			name, pair->of[SIDE_A] ? 'A' : 'B');
	else if (*of_a || *of_b)
		fprintf(out,
			"cannot judge %s: %s outlived command %c, or ran during its pause; make the command wait for its children",
			name, *of_a ? of_a : of_b, *of_a ? 'A' : 'B');
	else
		fprintf(out,
			"cannot judge %s: its count is incomplete; leave it out, or count fewer events",
			name);
}

char *pair_explain(const struct comparison *comparison, const struct pair *pair)
{
	const char *region = pair->any->region;
	char *text = NULL, *name;
	size_t size;
	FILE *out = allocated(open_memstream(&text, &size));

	if (asprintf(&name, "%s%s%s", pair->any->name, *region ? " in " : "",
		     region) < 0)
		fatal("out of memory");
	explain(out, comparison, pair, name);
	free(name);
	return allocated(fclose(out) ? NULL : text);
}

static long double self_of(const struct pair *pair, int side)
{
	return pair->of[side] ? pair->of[side]->self : 0;
}

static long double growth_of(const struct pair *pair)
{
	return fmaxl(self_of(pair, SIDE_B) - self_of(pair, SIDE_A), 0);
}

static int most_growth_first(const void *a, const void *b)
{
	return (growth_of(a) < growth_of(b)) - (growth_of(a) > growth_of(b));
}

char *pair_list_growth(const struct comparison *comparison,
		       const struct pair *pair,
		       const struct measures regions[NR_SIDES])
{
	const struct measures *a = regions->count ?
					   &regions[SIDE_A] :
					   &comparison->sides[SIDE_A].measures;
	const struct measures *b = regions->count ?
					   &regions[SIDE_B] :
					   &comparison->sides[SIDE_B].measures;
	const char *unit = pair->any->unit;
	unsigned int count, shown = 0;
	long double most = 0;
	struct pair *all = pairs_line_up(a, b, pair->any, &count);
	char *text = NULL;
	size_t size;
	FILE *out = allocated(open_memstream(&text, &size));

	if (pair->verdict != VERDICT_FAIL || !measures_have_regions(a) ||
	    !measures_have_regions(b))
		count = 0;
	qsort(all, count, sizeof(*all), most_growth_first);
	for (struct pair *one = all;
	     one < all + count && growth_of(one) && shown < MAX_GROWN_REGIONS;
	     one++) {
		if (!shown++)
			most = growth_of(one);
		if (growth_of(one) < most * LEAST_SHARE_OF_GROWTH)
			break;
		fputs("it grew in the region ", out);
		quote_terminal(out, one->any->region);
		fprintf(out, " by %s%s%s",
			show_value(growth_of(one), unit, false, 0).text,
			*unit ? " " : "", show_unit(unit, false));
		fprintf(out,
			self_of(one, SIDE_A) ? " (%+.2Lf%%)\n" : " (from 0)\n",
			100 * growth_of(one) / self_of(one, SIDE_A));
	}
	free(all);
	return allocated(fclose(out) ? NULL : text);
}

void comparison_for_each_failure(const struct comparison *comparison,
				 const struct measures regions[NR_SIDES],
				 failure_visit_fn *visit, void *data)
{
	for (const struct pair *pair = comparison->pairs;
	     pair < comparison->pairs + comparison->nr_pairs; pair++) {
		char *text, *rest, *line;

		if (pair->verdict <= VERDICT_PASS)
			continue;
		text = pair_explain(comparison, pair);
		visit(pair, text, false, data);
		free(text);
		rest = text = pair_list_growth(comparison, pair, regions);
		while (*(line = strsep(&rest, "\n")))
			visit(pair, line, true, data);
		free(text);
	}
}
