/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A command line, parsed. option_table.c says what each field means. */
#ifndef TOOL_CLI_OPTIONS_H
#define TOOL_CLI_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#define MAX_IDS 256
/* The value of -F max. */
#define FREQUENCY_MAX UINT64_MAX
#define NOT_GIVEN UINT64_MAX
#define DEFAULT_LISTEN "127.0.0.1:9738"

struct subcommand;

/* Without repeats. */
struct id_list {
	pid_t ids[MAX_IDS];
	unsigned int count;
};

struct call_graph {
	enum {
		CALL_GRAPH_NONE,
		CALL_GRAPH_DWARF,
		CALL_GRAPH_FP
	} method;
	unsigned int stack_kb;
};

/* What was not given is 0 or NULL, unless a comment says otherwise. */
struct options {
	char **operands, **inputs; /* each ends with NULL */
	const char *output, *time, *listen, *import;
	const char *callers, *callees; /* empty if no function is named */
	int format; /* an index into the subcommand's formats */
	/* Lists, with the values of repeated options joined by commas. */
	char *events, *metrics, *cpus, *domains, *sort, *definitions;
	char *symbols, *dsos, *comms, *cgroups, *cgroup_patterns, *fail_above;
	struct id_list pids, tids;
	uint64_t repeat, interval_count, period, frequency, ring_kb, top;
	uint64_t td_level;
	struct call_graph call_graph;
	uint64_t warmup; /* NOT_GIVEN by default */
	uint64_t delay_ms, interval_ms, timeout_ms, refresh_ms, ring_ms;
	double percent_limit; /* NaN by default */
	/* Flags: how often each was given. */
	unsigned int all, all_cpus, append, branches, detailed;
	unsigned int exact, help, ignore_failure, memory, no_bind, no_inherit;
	unsigned int paused, per_cpu, per_thread, quiet, raw_dump, sizes;
	unsigned int no_filter, stacks, threads, verbose, without_effect;
	/* No option: another subcommand runs this one, and wants only errors. */
	bool is_part_of_other;
	unsigned int per_socket, topdown, full_names, no_inline;
	unsigned int per_process, per_cgroup, switches;
};

/* argv[0] is the subcommand. Call options_free() whether or not it fails. */
int options_parse(struct options *options, const struct subcommand *subcommand,
		  int argc, char **argv);
void options_free(struct options *options);

void options_print_help(const struct subcommand *subcommand);

/*
 * For shell completion: a line for each spelling of each option, with the name
 * of its value if it takes one, and then the values to choose from.
 */
void options_print_table(const struct subcommand *subcommand);

#endif
