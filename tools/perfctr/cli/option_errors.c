// SPDX-License-Identifier: LGPL-2.1-or-later
/* One line for a wrong option, with what to type in its place. */
#include <string.h>

#include "lib/util/suggest.h"
#include "option_table.h"

#define ALWAYS "it is always so here; leave it out"

/* clang-format off */
static const struct {
	const char *subcommands, *words, *advice;
} perf_words[] = {
	{ "perfctr", "version -v", "use 'perfctr --version'" },
	{ "perfctr", "script evlist inject archive buildid-list buildid-cache data",
	  "perf has it, and reads the perf.data that 'perfctr record' writes" },
	{ "perfctr", "bench c2c config daemon ftrace iostat kallsyms kmem kvm kwork lock mem probe sched test timechart",
	  "only perf has it" },

	{ "stat record top", "--all-user", "name the events with -e, and end them in :u" },
	{ "stat record top", "--all-kernel", "name the events with -e, and end them in :k" },
	{ "record", "-G --cgroup --all-cgroups",
	  "'perfctr stat -G' counts a cgroup; to sample one, give its process to -p" },
	{ "stat record top", "-u --uid", "give the processes to 'perfctr stat -p'" },
	{ "stat record top", "--filter", "only perf counts tracepoints" },
	{ "stat record", "--control", "use -D, or --paused and perfctr_sampling_resume(3)" },
	{ "stat list", "--cputype", "name a core type's events, as in cpu_atom/cycles/" },
	{ "stat report", "-x -t --field-separator", "use --format csv" },
	{ "stat", "--json --json-output", "use -j" },
	{ "stat", "--no-aggr --per-core --per-die --per-node", "use --per-cpu or --per-socket" },
	{ "stat", "-v --verbose", "-j and --format csv have the raw counts and their times" },
	{ "stat", "-g --group --metric-no-group", "put the events in braces, as in -e '{cycles,instructions}'" },
	{ "stat", "-n --null", "use -e duration_time" },
	{ "stat", "--log-fd", "use -o /dev/fd/N" },
	{ "stat", "-q --quiet", "use -o /dev/null" },
	{ "stat", "--metric-only --metric-no-merge --metric-no-threshold", "choose metrics with -M, and pick them from -j or --format csv" },
	{ "stat", "--interval-clear", "'perfctr top' redraws the screen" },
	{ "stat", "-B --big-num --scale --hybrid-merge", ALWAYS },

	{ "record", "--count", "use -c or --period" },
	{ "record", "-P --period -T --timestamp --sample-cpu --user-callchains",
	  "every sample has its period, time and CPU" },
	{ "record", "-D --delay", "--paused waits until the command resumes sampling" },
	{ "record", "-t --tid --per-thread -s --stat",
	  "sample the process with -p, then use 'perfctr report --sort thread'" },
	{ "record", "-j --branch-any --branch-filter", "use -b or --branches" },
	{ "record", "-m --mmap-pages", "use --ring-kb" },
	{ "record", "-N --no-buildid-cache -B --no-buildid", "use --no-bind" },
	{ "record", "-n --no-samples", "use 'perfctr stat'" },

	{ "report", "-g --call-graph -G --inverted --hierarchy",
	  "use --callers or --callees, or --format folded or svg" },
	{ "report", "-n --show-nr-samples", "the number of samples is always shown" },
	{ "report", "--show-total-period", "--format csv has it as the count" },
	{ "report", "--children", "a recording with callers has a column Total" },
	{ "report", "-f --force --demangle", "perfctr needs no such option" },
	{ "report", "--inline", ALWAYS },
	{ "report diff", "--function --functions", "use --symbols" },
	{ "report diff", "--module --modules", "use --dsos" },
	{ "report", "-T --per-thread", "use --sort thread, or for a trace --threads" },
	{ "report", "-F --fields -w --column-widths", "use --format csv, and pick the columns" },
	{ "report", "-b --branch-stack --branch-history -D --dump-raw-trace --header --header-only --tui",
	  "'perf report' has it, and reads the same file" },

	{ "top", "-p --pid -t --tid -g --call-graph -F --freq -c --count -s --sort -E --entries",
	  "top shows the rates of CPUs, processes and cgroups; for functions use 'perfctr record' and 'perfctr report'" },
	{ "top", "--stdio", "use 'perfctr stat -a --per-cpu -I 1000'" },
	{ "list", "-d --desc -v --long-desc --details", "descriptions are always shown" },
	{ "list", "--no-desc", "use --raw-dump" },
	{ "export", "-j", "use --format chrome, which is JSON" },
};
/* clang-format on */

const char *perf_advice(const char *subcommand, const char *word)
{
	for (size_t i = 0; i < sizeof(perf_words) / sizeof(*perf_words); i++)
		if (has_word(perf_words[i].subcommands, subcommand) &&
		    has_word(perf_words[i].words, word))
			return perf_words[i].advice;
	return NULL;
}

/* @name is like -e or --events. A long one may be only the beginning. */
static bool is_spelt(const struct option_row *row, const char *name)
{
	if (name[1] != '-')
		return row->letter == name[1];
	return row->name && !strncmp(row->name, name + 2, strlen(name + 2));
}

/* Returns the first row after @row that the subcommand has by that name. */
static const struct option_row *find_next(const struct subcommand *subcommand,
					  const struct option_row *row,
					  const char *name)
{
	for (row = row ? row + 1 : option_table;
	     row < option_table + option_table_size; row++)
		if (option_is_for(row, subcommand) && is_spelt(row, name))
			return row;
	return NULL;
}

static int explain_unknown(const struct subcommand *subcommand,
			   const char *name)
{
	const char *advice = perf_advice(subcommand->name, name);
	struct suggestion suggestion = { .typed = name + 2 };
	const struct option_row *row, *elsewhere = NULL;

	for (row = option_table; row < option_table + option_table_size; row++)
		if (row->name && option_is_for(row, subcommand))
			suggestion_offer(&suggestion, row->name);
		else if (row->name && !strcmp(row->name, name + 2))
			elsewhere = row;
	if (advice)
		return fail_usage("%s has no option %s; %s", subcommand->name,
				  name, advice);
	if (elsewhere)
		return fail_usage("%s has no option %s; these have it: %s",
				  subcommand->name, name,
				  elsewhere->subcommands);
	if (name[1] == '-' && suggestion.best[0])
		return fail_usage("%s has no option %s; did you mean --%s?",
				  subcommand->name, name, suggestion.best);
	return fail_usage("%s has no option %s; see 'perfctr %s --help'",
			  subcommand->name, name, subcommand->name);
}

int option_explain(const struct subcommand *subcommand, const char *word)
{
	const struct option_row *row, *other;
	char name[64] = "-";
	const char *advice;

	if (word[1] == '-') {
		snprintf(name, sizeof(name), "%.*s", (int)strcspn(word, "="),
			 word);
		row = find_next(subcommand, NULL, name);
	} else {
		/* Flags may come before it in the word. */
		do {
			name[1] = *++word;
			row = find_next(subcommand, NULL, name);
		} while (row && !row->value && word[1]);
	}
	if (!row)
		return explain_unknown(subcommand, name);
	other = find_next(subcommand, row, name);
	if (other && strcmp(row->name, name + 2))
		return fail_usage("%s could be --%s or --%s; type more of it",
				  name, row->name, other->name);
	if (!row->value)
		return fail_usage("%s takes no value", name);
	advice = perf_advice(subcommand->name, name);
	return fail_usage("%s needs a value, as in %s %s%s%s", name, name,
			  row->value, advice ? "; " : "", advice ?: "");
}
