// SPDX-License-Identifier: LGPL-2.1-or-later
#include "subcommand.h"

#include <stdlib.h>
#include <string.h>

#include "lib/util/suggest.h"
#include "option_table.h"

#define NR_SUBCOMMANDS \
	(__stop_perfctr_subcommands - __start_perfctr_subcommands)

const struct subcommand *subcommand_find(const char *name)
{
	struct suggestion suggestion = { .typed = name };
	const char *advice;

	for (int i = 0; i < NR_SUBCOMMANDS; i++)
		if (!strcasecmp(name, __start_perfctr_subcommands[i]->name))
			return __start_perfctr_subcommands[i];
	for (int i = 0; i < NR_SUBCOMMANDS; i++)
		suggestion_offer(&suggestion,
				 __start_perfctr_subcommands[i]->name);
	advice = perf_advice("perfctr", name);
	if (!advice && suggestion.best[0])
		fail("unknown subcommand '%s'; did you mean '%s'?", name,
		     suggestion.best);
	else
		fail("unknown subcommand '%s'; %s", name,
		     advice ?: "see 'perfctr --help'");
	return NULL;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct subcommand *)a)->name,
		      ((const struct subcommand *)b)->name);
}

void subcommand_list(FILE *out)
{
	struct subcommand sorted[NR_SUBCOMMANDS];

	for (int i = 0; i < NR_SUBCOMMANDS; i++)
		sorted[i] = *__start_perfctr_subcommands[i];
	qsort(sorted, NR_SUBCOMMANDS, sizeof(*sorted), by_name);
	fputs("Usage: perfctr SUBCOMMAND [OPTION...] [ARGUMENT...]\n\n", out);
	for (int i = 0; i < NR_SUBCOMMANDS; i++)
		fprintf(out, "  %-9s %s\n", sorted[i].name, sorted[i].summary);
	fputs("\nStart with 'perfctr stat COMMAND'. If that fails, run 'perfctr doctor'.\n"
	      "'perfctr SUBCOMMAND --help' lists the options.\n",
	      out);
}
