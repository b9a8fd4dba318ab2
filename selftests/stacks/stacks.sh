#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2119
# perfctr record -g on optimised code, as an ordinary user.
. ./common.sh

every_kind_of_frame_is_unwound()
{
	for program in scene framed; do
		# Emulated CPUs share one clock, so a thread is slower while another runs.
		taskset -c 0 perfctr record -g -e cycles:u -c 50021 --ring-kb 8192 "$here/$program" 1000000 \
			left right sorting signalling threaded recursing roomy inlining time linking
		fold
		between 99 "$(part "$start")" 100
		between 0 "$(part incomplete)" 1
		# Nine parts call the same loop, and left has three of them.
		between 32.33 "$(part ';main;left;nearest ' ';nearest ')" 34.33
		for callers in 'main;right' 'main;sorting;qsort.*;compare' \
			'main;signalling;raise;.*;handler' 'libstdc.*_M_run.*' \
			'main(;recursing){201}' 'main;roomy<20000>'; do
			between 10.11 "$(grep -E ";$callers;nearest " stacks |
				awk -v all="$(awk '/;nearest /{ sum += $NF } END { print sum }' stacks)" \
					'{ sum += $NF } END { print 100 * sum / all }')" 12.11
		done
		grep ';main;inlining;in_between;innermost ' stacks
		grep ';main;linking;strlen@plt ' stacks
		between 100 "$(part ';main;telling_time;' 'clock_gettime')" 100
		grep ';telling_time;clock_gettime;.*clock_gettime ' stacks
	done
}

system_calls_and_code_made_at_run_time_have_their_callers()
{
	perfctr record -g "$here/framed" 10000000 asking compiling
	rm /tmp/perf-*.map
	fold
	between 100 "$(part '_start;.*;main;asking;getppid ' ';getppid ')" 100
	between 100 "$(part '_start;.*;main;compiling;JS:.made at run time;nearest ' nearest)" 100
}

perf_reads_the_same_callers()
{
	perfctr record -g -c 50021 "$scene" 1000000 left right huge
	perf script -F ip,sym --no-inline |
		awk '{ sub(/\(.*/, ""); printf "%s%s", $2, NF ? ";" : "\n" }' >theirs
	perfctr report --callers nearest -f csv | awk -F, '$6 == "left()" { print $4 }' >ours
	[ "$(grep -c '^nearest;left;main;.*_start;$' theirs)" = "$(cat ours)" ]
}

a_stack_that_ends_early_is_marked()
{
	taskset -c 0 perfctr record -g -c 200003 "$scene" 8000000 right huge
	fold 2>err
	between 35 "$(part '^scene;.incomplete stack.;(main;)?roomy<100000>;nearest ')" 51
	grep 'of the stacks end early, as they are deeper' err
	perfctr report | grep '^[345][0-9.]*% of the stacks end early'
	# Frame pointers lead on from the end of the copy.
	perfctr record -g -c 50021 "$here/framed" 1000000 huge
	fold
	between 100 "$(part ';main;roomy<100000>;nearest ' nearest)" 100
	perfctr record --call-graph dwarf,8192 -c 50021 "$scene" 1000000 roomy
	fold
	between 100 "$(part incomplete nearest)" 100
}

frame_pointers_that_skip_a_caller_are_named()
{
	perfctr record --call-graph fp -c 50021 "$here/framed" 4000000 left
	perfctr report | grep '^[789][0-9.]*% of the stacks lack a caller'
}

the_file_has_none_of_the_programs_data()
{
	SECRET=swordfish perfctr record -g -c 50021 sh -c 'i=0; while [ $i -lt 300 ]; do
		echo "$SECRET"; i=$((i + 1)); done' >/dev/null
	[ "$(samples)" -gt 50 ]
	[ "$(grep -c swordfish perf.data)" = 0 ]
	[ "$(perf script -F ip | grep -c '^[[:space:]]*ffff[0-9a-f]\{12\}')" = 0 ]
}

a_deleted_program_keeps_its_names_and_stacks()
{
	cp "$scene" gone
	perfctr record -g ./gone 20000000 vanish left
	[ ! -e gone ]
	fold
	between 90 "$(part '_start;.*;main;left;nearest ')" 100
	cp "$scene" gone
	./gone 4000000000 vanish left &
	busy=$!
	clean_up() { kill $busy; }
	eventually test ! -e gone
	rm -r .debug
	perfctr record -g -p $busy sleep 0.05
	fold
	between 90 "$(part '_start;.*;main;left;nearest ')" 100
}

copies_are_kept_as_perf_keeps_them()
{
	cp "$scene" program
	perfctr record ./program 5000000 left
	[ -L "$(echo .debug/.build-id/*/* | cut -d' ' -f1)" ]
	cmp .debug/"$PWD"/program/*/elf "$scene"
	cp "$here/framed" program
	perfctr annotate nearest >out
	grep -E '%  .* (add|sub)' out
}

run_tests every_kind_of_frame_is_unwound \
	system_calls_and_code_made_at_run_time_have_their_callers perf_reads_the_same_callers \
	a_stack_that_ends_early_is_marked frame_pointers_that_skip_a_caller_are_named \
	the_file_has_none_of_the_programs_data a_deleted_program_keeps_its_names_and_stacks \
	copies_are_kept_as_perf_keeps_them
