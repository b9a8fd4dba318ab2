#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# Runs as root, for the sake of the global example.
# shellcheck disable=SC2317,SC2016 source=tap.sh
. "$TAP_SH"
PATH=/opt/perfctr/examples:$PATH

# prints AWK-CONDITION COMMAND...: it succeeds, and a line meets the condition.
prints()
{
	condition=$1
	shift
	output=$("$@") || return
	echo "$output"
	echo "$output" | awk "$condition { met = 1 } END { exit !met }"
}

check global_counts_the_last_cpu prints "\$2 == $(nproc) - 1 && \$4 > 0" global
check classic_counts_ticks prints '$1 == "tsc" && $2 > 0' classic
if [ "$1" = exact ]; then
	# A sort of n numbers takes some n log2 n comparisons.
	check self_counts_its_sort prints '$6 > 1500000 && $6 < 150000000' self
	if can_read_fast; then
		check self_reads_in_user_mode prints '/no system call/' self
		reading=100
	else
		check self_reads_through_the_kernel prints '/through the kernel/' self
		reading=500
	fi
	check classic_counts_its_loop \
		prints '$1 == "instructions" && $2 > 1000000 && $2 % 1000000 < '"$reading${SANITIZE:+0}" classic
	[ -e /sys/kernel/realtime ] || check signal_comes_once_a_period \
		prints '$1 == 100 && int($4 / 1000000) == 100' signal
	check threads_count_their_own_loops \
		prints 'NR == 1 { one = int($5 / 1000000) } NR == 3 && one && int($5 / 1000000) == 3 * one' threads
else
	check self_counts_ticks prints '$6 > 0' self tsc
	[ -e /sys/kernel/realtime ] || check signal_takes_a_timer \
		prints '$1 >= 100 && $4 >= 100000000' signal cpu-clock
	check threads_count_ticks prints 'NR == 3 && $5 > 0' threads tsc task-clock
fi
finish
