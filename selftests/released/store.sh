#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# Fills the working directory with a file of each format, as root in a guest.
# A release's own perfctr runs this once, and today's at each test.
set -e

# in_both NAME SUBCOMMAND ARGUMENT...
in_both()
{
	name=$1 subcommand=$2
	shift 2
	for format in csv json; do
		perfctr "$subcommand" --format $format "$@" >"$name.$format"
	done
}

in_both stat stat -o - -r 2 -e instructions,cycles -M ipc true
in_both stat-cpus stat -o - -a --per-cpu -I 100 -e instructions,cycles -M ipc sleep 0.15
in_both stat-threads stat -o - -p $$ --per-thread -e instructions,cycles -M ipc true
in_both compare compare -r 2 -e instructions,cycles -M ipc true true
in_both list list branch-misses
in_both info info
for format in csv json; do
	# Its status judges the machine.
	perfctr doctor --format $format >doctor.$format || [ -s doctor.$format ]
	perfctr stat -o /dev/null -e instructions -- \
		perfctr sets --format $format >sets.$format
	: >watch.$format
	perfctr watch --format $format >watch.$format &
	until grep -q instructions watch.$format; do
		kill -0 $!
		perfctr stat -o /dev/null -e instructions true
	done
	kill $!
	wait
done

perfctr record -g -e instructions -c 200000 -o perf.data -- scene
in_both samples report -i perf.data
in_both samples-threads report -i perf.data --sort thread

perfctr trace --memory -e instructions,cycles -o trace -- scene
perfctr report -i trace --format csv >regions.csv
perfctr export -i trace --format csv -o tasks.csv
perfctr export -i trace --format chrome -o tasks.json
