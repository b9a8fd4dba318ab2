// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Every option of every subcommand, in the order of --help. To add one, add a
 * field to struct options, a row here and a paragraph to the manuals.
 *
 * The manuals of released versions show --event, --metric and --cpu, which work
 * as beginnings of longer names. So no second name may begin with one of them.
 */
#include "option_table.h"

#include <limits.h>
#include <linux/perfctr_ring.h>
#include <stddef.h>

#define MAX_RUNS 1000000
#define HOUR_MS 3600000
#define DAY_MS (24 * HOUR_MS)

#define SAMPLES "report diff annotate"
#define RESULTS "stat compare report diff annotate list doctor info sets watch"

/* clang-format off */
#define AS(type, name) .take = take_##type, .field = offsetof(struct options, name)
#define FLAG(name) AS(flag, name), .combines = true
#define LIST(name) AS(list, name), .combines = true
#define IDS(name) AS(ids, name), .combines = true
#define NUMBER(type, name, from, to) AS(type, name), .least = from, .most = to

const struct option_row option_table[] = {
	/* What to measure */
	{ "events", 'e', "EVENTS", "stat compare top serve record trace report diff annotate",
	  "events, which count user mode unless they end in :k or :uk",
	  LIST(events) },
	{ "metrics", 'M', "METRICS", "stat compare top serve trace report",
	  "metrics, groups of them, or your own as NAME=EXPRESSION", LIST(metrics) },
	{ NULL, 'm', "METRICS", "report", "the same as -M", LIST(metrics) },
	{ "topdown", 0, NULL, "stat",
	  "show where the CPU's time goes, and the bottleneck", FLAG(topdown) },
	{ "td-level", 0, "N", "stat", "the same, down to level N",
	  NUMBER(count, td_level, 1, 6) },
	{ "definitions", 0, "FILE", "stat compare top serve record trace report list",
	  "more events and metrics, as in perf's pmu-events", LIST(definitions) },
	{ "detailed", 'd', NULL, "stat",
	  "add cache and stall events; repeat it for more", FLAG(detailed) },
	{ "exact", 0, NULL, "stat compare",
	  "never multiplex; run a pass for each group instead", FLAG(exact) },
	{ "period", 'c', "N", "record",
	  "take a sample every N events, or nanoseconds",
	  NUMBER(count, period, 1, INT64_MAX / 2) },
	{ "frequency", 'F', "HZ", "record",
	  "take so many samples a second, or max (1000)",
	  NUMBER(frequency, frequency, 1, INT_MAX), .choices = "max" },
	{ NULL, 'g', NULL, "record", "record the callers too",
	  AS(call_graph, call_graph), .combines = true },
	{ "call-graph", 0, "METHOD", "record",
	  "the same, by dwarf[,SIZE] (the default) or by fp, for frame pointers",
	  NUMBER(call_graph, call_graph, 8, 65536), .combines = true, .choices = "dwarf fp",
	  .optional = "fp dwarf lbr" },
	{ "branches", 'b', NULL, "record",
	  "record the last branches too, if the CPU can", FLAG(branches) },
	{ "stacks", 0, NULL, "trace", "record the callers of each region",
	  FLAG(stacks) },
	{ "memory", 0, NULL, "trace",
	  "charge allocations to the innermost region", FLAG(memory) },
	{ "switches", 0, NULL, "trace",
	  "record when the threads wait for a CPU, or sleep", FLAG(switches) },
	{ "domains", 0, "LIST", "trace",
	  "record the regions of these domains alone", LIST(domains) },

	/* Where */
	{ "pid", 'p', "PIDS", "stat record", "measure running processes",
	  IDS(pids) },
	{ "tid", 't', "PIDS", "stat", "measure running threads", IDS(tids) },
	{ "all-cpus", 'a', NULL, "stat record top",
	  "measure every CPU; needs CAP_PERFMON", FLAG(all_cpus) },
	{ "cpus", 'C', "LIST", "stat record top serve",
	  "measure some CPUs, like 0,2-5", LIST(cpus) },
	{ "cgroup", 'G', "CGROUPS", "stat top serve",
	  "measure these cgroups, with all below them; needs CAP_PERFMON", LIST(cgroups) },
	{ "for-each-cgroup", 0, "CGROUPS", "stat top serve",
	  "the same, and a name may be a regular expression", LIST(cgroup_patterns) },
	{ "no-inherit", 'i', NULL, "stat", "leave out new threads and children",
	  FLAG(no_inherit) },
	{ "no-filter", 0, NULL, "run",
	  "serve only the calls that go through the C library", FLAG(no_filter) },

	/* When, and how often */
	{ "repeat", 'r', "N", "stat compare", "run N times, and show the mean",
	  NUMBER(count, repeat, 1, MAX_RUNS) },
	{ "warmup", 'w', "N", "compare", "first run N times uncounted (1)",
	  NUMBER(count, warmup, 0, MAX_RUNS) },
	{ "delay", 'D', "MS", "stat record",
	  "leave out the first MS milliseconds",
	  NUMBER(milliseconds, delay_ms, 0, DAY_MS) },
	{ "timeout", 0, "MS", "stat",
	  "stop after MS milliseconds, and terminate the command",
	  NUMBER(milliseconds, timeout_ms, 1, DAY_MS) },
	{ "interval-print", 'I', "MS", "stat serve",
	  "print the counts of each MS milliseconds",
	  NUMBER(milliseconds, interval_ms, 1, DAY_MS) },
	{ "interval-count", 0, "N", "stat", "stop likewise after N intervals",
	  NUMBER(count, interval_count, 1, INT_MAX) },
	{ "delay", 'd', "SECONDS", "top", "the time between updates (1)",
	  NUMBER(seconds, refresh_ms, 50, HOUR_MS) },
	{ "paused", 0, NULL, "stat compare record",
	  "start paused, until the command resumes", FLAG(paused) },
	{ "fail-above", 0, "LIMITS", "compare",
	  "exit with 0 only if nothing grew by more percent, like 1 or cycles=5,instructions@solve=1",
	  LIST(fail_above) },
	{ "ignore-failure", 0, NULL, "compare",
	  "go on when a command exits with an error", FLAG(ignore_failure) },

	/* What to keep */
	{ "ring", 0, "SECONDS", "trace",
	  "keep only the last SECONDS, or up to twice that",
	  NUMBER(seconds, ring_ms, 1000, DAY_MS) },
	{ "ring-kb", 0, "KB", "record",
	  "the size of the buffer, a power of two (1024; more with -g)",
	  NUMBER(kilobytes, ring_kb, PERFCTR_RING_MIN_KB, 1 << 22) },
	{ "no-bind", 0, NULL, "record",
	  "keep no copy of the symbols in ~/.debug", FLAG(no_bind) },

	/* What to show */
	{ "input", 'i', "FILE", "report export diff annotate",
	  "read this; the -i may be left out", AS(input, inputs), .combines = true },
	{ "import", 0, "FILE", "export",
	  "add the system's events, from ftrace's text or a trace.dat", AS(text, import) },
	{ "per-thread", 0, NULL, "stat", "show each thread", FLAG(per_thread) },
	{ "per-cpu", 'A', NULL, "stat", "with -a or -C, show each CPU",
	  FLAG(per_cpu) },
	{ "per-process", 0, NULL, "top", "start with the view of processes", FLAG(per_process) },
	{ "per-cgroup", 0, NULL, "top", "start with the view of cgroups", FLAG(per_cgroup) },
	{ "per-socket", 0, NULL, "stat", "with -a or -C, show each socket",
	  FLAG(per_socket) },
	{ "sort", 's', "KEYS", "report diff",
	  "group samples by function (the default), line, module, thread, comm or cpu",
	  LIST(sort), .choices = "function line module thread comm cpu" },
	{ "top", 'n', "N", "report diff", "show the first N rows",
	  NUMBER(count, top, 1, UINT32_MAX) },
	{ "percent-limit", 0, "PERCENT", "report",
	  "leave out smaller rows (0.5 in the text of a tree)",
	  AS(percent, percent_limit) },
	{ "callers", 0, "FUNCTION", "report", "show a tree of its callers, or of everyone's",
	  AS(text, callers), .optional = "" },
	{ "callees", 0, "FUNCTION", "report", "show a tree of its callees, or of everyone's",
	  AS(text, callees), .optional = "" },
	{ "symbols", 'S', "LIST", "report diff",
	  "take the samples in or below these functions", LIST(symbols) },
	{ "dsos", 'd', "LIST", "report diff", "take those in these modules",
	  LIST(dsos) },
	{ "comms", 'c', "LIST", SAMPLES, "take those of threads with these names",
	  LIST(comms) },
	{ "pid", 'p', "PIDS", SAMPLES, "take those of these processes", IDS(pids) },
	{ "tid", 0, "PIDS", SAMPLES, "take those of these threads", IDS(tids) },
	{ "cpus", 'C', "LIST", SAMPLES, "take those on these CPUs", LIST(cpus) },
	{ "time", 0, "START,END", SAMPLES,
	  "take those between two times, like 0.5,2 or 10%-20%", AS(text, time) },
	{ "full-names", 0, NULL, SAMPLES,
	  "show parameters and all template arguments", FLAG(full_names) },
	{ "no-inline", 0, NULL, "report diff",
	  "count an inlined function as the one that holds it", FLAG(no_inline) },
	{ "threads", 0, NULL, "report", "show a tree of regions for each thread",
	  FLAG(threads) },
	{ "sizes", 0, NULL, "report", "show each region's allocations by size",
	  FLAG(sizes) },
	{ "stdio", 0, NULL, "report annotate", "print the report, as is always done",
	  FLAG(without_effect) },
	{ "no-children", 0, NULL, "report",
	  "order the rows by their own samples, as is always done",
	  FLAG(without_effect) },
	{ "all", 0, NULL, "list", "show what cannot be counted too, and why",
	  FLAG(all) },
	{ "raw-dump", 0, NULL, "list help", "print bare names, for scripts",
	  FLAG(raw_dump) },

	/* How, and where to */
	{ "format", 'f', "FORMAT", RESULTS " export serve",
	  "the default goes by the ending of -o", AS(format, format) },
	{ NULL, 'j', NULL, RESULTS, "the same as --format json",
	  AS(format, format), .implied = "json" },
	{ "output", 'o', "FILE", RESULTS " record trace export serve",
	  "write the result there", AS(text, output) },
	{ "listen", 0, "ADDRESS", "serve",
	  "a port, or an address and a port (" DEFAULT_LISTEN ")", AS(text, listen) },
	{ "append", 0, NULL, "stat", "add to the file of -o", FLAG(append) },
	{ "quiet", 'q', NULL, "record trace", "print only warnings and errors",
	  FLAG(quiet) },
	{ "verbose", 'v', NULL, "run",
	  "print each call, with its outcome and the reason", FLAG(verbose) },
	{ "help", 'h', NULL, NULL, "show this", FLAG(help) },
};
/* clang-format on */

const unsigned int option_table_size =
	sizeof(option_table) / sizeof(*option_table);
