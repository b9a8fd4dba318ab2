#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2317
# What needs root: whole CPUs, the kernel, and a disk small enough to fill.
. ./common.sh

whole_cpus_cover_old_and_new_processes()
{
	start_busy
	perfctr record "$rate" -a -- "$work" plugin "$steps" "$here/plugin.so"
	between 1 "$(share heavy)" 100
	between 1 "$(share 'plugin::box<long>::churn(long)')" 100
	[ "$(perf_share heavy)" = "$(share heavy)" ]
}

only_the_named_cpu_is_sampled()
{
	start_busy
	perfctr record "$rate" -C 0 -- taskset 1 "$work" brief 1000000
	[ "$(perf script -F cpu | sort -u | xargs)" = '[000]' ]
}

kernel_functions_are_named()
{
	perfctr record -e cpu-clock:uk -F 5000 -- "$work" calls 100000
	top=$(perfctr report -f csv | grep -m1 'kernel.kallsyms' | cut -d, -f6)
	grep " $top\$" /proc/kallsyms
	between 1 "$(perf_share "$top")" 100
}

kernel_time_goes_to_its_own_functions_by_default()
{
	perfctr record "$here/hidden_work" reading 2000000
	between 82 "$(share '[kernel.kallsyms]' -s module)" 95
	between 82 "$(field total_percent fetch)" 93
	grep " $(field function)\$" /proc/kallsyms
}

file_of_perf_record_is_read()
{
	perf record -e cpu-clock:u -F 5000 -g --no-bpf-event -o perf.data -- \
		"$work" family 1000000
	between 1 "$(share heavy)" 100
	[ "$(perf_share heavy)" = "$(share heavy)" ]
	perfctr report -f folded | grep '^first;.*split_as;split;heavy '
}

full_disk_leaves_a_file_that_opens()
{
	mkdir disk
	mount -t tmpfs -o size=16k disk disk
	clean_up() { umount disk; }
	ln -s disk/file perf.data
	# shellcheck disable=SC2016
	refused 1 'No space left on device; it keeps the first' \
		perfctr record "$rate" -o disk/file -- \
		sh -c '"$0" brief 50000000 && touch ended' "$work"
	[ -e ended ]
	grep "first $(samples) samples" err
	between 100 "$(samples)" 300
	[ "$(perf script -F ip | wc -l)" = "$(samples)" ]
	refused 1 'No space left' perfctr record -o disk/other touch ran
	[ ! -e ran ]
	[ "$(ls disk)" = file ]
}

run_tests whole_cpus_cover_old_and_new_processes only_the_named_cpu_is_sampled \
	kernel_functions_are_named kernel_time_goes_to_its_own_functions_by_default \
	file_of_perf_record_is_read \
	full_disk_leaves_a_file_that_opens
