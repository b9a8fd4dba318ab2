// SPDX-License-Identifier: LGPL-2.1-or-later
/* JUnit's XML, which CI systems show as tests: a case for each limit that applied. */
#include <stdlib.h>

#include "compare.h"
#include "lib/util/quote.h"

static void print_attribute(FILE *out, const char *name, const char *value)
{
	fprintf(out, " %s=\"", name);
	quote_xml(out, value);
	fputc('"', out);
}

static bool is_case(const struct comparison *comparison,
		    const struct pair *pair)
{
	return pair->verdict != VERDICT_NONE || !comparison->limits.count;
}

static void print_case(FILE *out, const struct comparison *comparison,
		       const struct pair *pair,
		       const struct measures regions[NR_SIDES])
{
	const char *element = pair->verdict == VERDICT_FAIL ? "failure" :
							      "error";

	fputs("    <testcase", out);
	print_attribute(out, "classname",
			*pair->any->region ? pair->any->region : "perfctr");
	print_attribute(out, "name", pair->any->name);
	fputs(">\n", out);
	if (pair->verdict > VERDICT_PASS) {
		char *why = pair_explain(comparison, pair);
		char *growth = pair_list_growth(comparison, pair, regions);

		fprintf(out, "      <%s", element);
		print_attribute(out, "message", why);
		fputc('>', out);
		quote_xml(out, growth);
		fprintf(out, "</%s>\n", element);
		free(why);
		free(growth);
	}
	fprintf(out, "      <system-out>from %s",
		number_plain(pair->stats[SIDE_A].mean, -1).text);
	fprintf(out, " to %s</system-out>\n    </testcase>\n",
		number_plain(pair->stats[SIDE_B].mean, -1).text);
}

static void print_property(FILE *out, const char *side, const char *name,
			   const char *value)
{
	fprintf(out, "      <property name=\"%s%s\"", side, name);
	print_attribute(out, "value", value);
	fputs("/>\n", out);
}

void comparison_print_junit(FILE *out, const struct comparison *comparison,
			    const struct measures regions[NR_SIDES])
{
	const struct pair *pair,
		*end = comparison->pairs + comparison->nr_pairs;
	unsigned int cases = 0, failures = 0, others = 0;

	for (pair = comparison->pairs; pair < end; pair++) {
		cases += is_case(comparison, pair);
		failures += pair->verdict == VERDICT_FAIL;
		others += pair->verdict > VERDICT_PASS;
	}
	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
		"  <testsuite name=\"perfctr compare\" tests=\"%u\" failures=\"%u\" errors=\"%u\" skipped=\"0\">\n"
		"    <properties>\n",
		cases, failures, others - failures);
	print_property(out, "", "version",
		       number_plain(RESULT_VERSION, 0).text);
	for (int i = 0; i < NR_SIDES; i++) {
		const struct origin *origin =
			&comparison->sides[i].measures.ranks.origin;
		const char *side = i == SIDE_A ? "a" : "b";

		print_property(out, side, "", comparison->sides[i].operand);
		print_property(out, side, "_host", origin->host);
		print_property(out, side, "_cpu_model", origin->cpu_model);
		print_property(out, side, "_kernel", origin->kernel);
	}
	fputs("    </properties>\n", out);
	for (pair = comparison->pairs; pair < end; pair++)
		if (is_case(comparison, pair))
			print_case(out, comparison, pair, regions);
	fputs("  </testsuite>\n</testsuites>\n", out);
}
