#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2317,SC2016 source=tap.sh
. "$TAP_SH"
out=$(mktemp)
trap 'rm -f "$out"' EXIT
tab=$(printf '\t')
instructions=$(by_arch 410008 4100C0) cycles=$(by_arch 410011 41003C)
count='[ 0-9]\{18\}[0-9]'

# gives STATUS PATTERN ARGUMENT...: a line of stderr matches.
gives()
{
	wanted=$1 pattern=$2
	shift 2
	perfex "$@" 2>"$out" >/dev/null
	status=$?
	cat "$out"
	[ "$status" = "$wanted" ] && grep -q -- "$pattern" "$out"
}

without()
{
	unwanted=$1
	shift
	"$@" && ! grep -q "$unwanted" "$out"
}

prints()
{
	perfex "$1" | tee "$out" && grep -q "$2" "$out"
}

# The command outlives it, so there are counts too.
termination_of_the_group_arrives_once()
{
	setsid perfex sh -c 'trap "echo got it" TERM; kill 0; sleep 0.2; :' >"$out" 2>&1
	cat "$out"
	[ "$(grep -c 'got it' "$out")" = 1 ] && grep -q ^tsc "$out"
}

output_goes_to_the_file()
{
	[ "$(perfex -o "$out" echo hello 2>&1)" = hello ] && grep ^tsc "$out"
}

command_inherits_no_descriptor()
{
	[ "$(perfex -o "$out" ls /proc/self/fd)" = "$(ls /proc/self/fd)" ]
}

reload()
{
	rmmod perfctr && insmod /opt/perfctr/modules/perfctr.ko "$@" &&
		chgrp perfctr /dev/perfctr || exit
}

instructions()
{
	with_fixed_addresses perfex -e "0x$instructions" "$@" 2>&1 | awk '/^event/ { print $3 }'
}

# A digit above 5 would take strtol() two instructions more.
longer_loop_adds_exactly_its_length()
{
	short=$(instructions ../common/work 1)
	long=$(instructions ../common/work 5)
	echo "$short $long"
	[ $((long - short)) = 4000000 ]
}

# adds_up MILLIONS COMMAND...: starting it costs less than two more.
adds_up()
{
	millions=$1
	shift
	count_is=$(instructions "$@")
	echo "$count_is"
	[ "$count_is" -ge "${millions}000000" ] && [ "$count_is" -lt "$((millions + 2))000000" ]
}

# keeps_the_file STATUS PATTERN ARGUMENT...
keeps_the_file()
{
	directory=$(mktemp -d) && echo earlier >"$directory/counts" || return
	wanted=$1 pattern=$2
	shift 2
	gives "$wanted" "$pattern" -o "$directory/counts" "$@" &&
		[ "$(cat "$directory/counts") $(ls -A "$directory")" = "earlier counts" ]
}

input_is_not_replaced()
{
	input=$(mktemp) && echo data >"$input" &&
		gives 1 "$input" -o "$input" cat "$input" && [ "$(cat "$input")" = data ]
}

# The child lives until the test closes the pipe that it reads.
child_that_runs_on_is_named()
{
	fifo=$(mktemp -u) && mkfifo "$fifo" || return
	gives 0 'children of the command are still running' sh -c "cat $fifo & :"
	result=$?
	: >"$fifo"
	return "$result"
}

check tsc_line_has_the_classic_form gives 0 "^tsc$tab\{4\}$count\$" true
check status_is_the_commands gives 7 ^tsc sh -c 'exit 7'
check options_end_at_the_command gives 0 ^tsc echo -e nonsense
check fatal_signal_gives_no_counts without ^tsc gives 1 'signal 9' sh -c 'kill -9 $$'
check failed_exec_still_gives_counts gives 1 ^tsc /no/such/program
check output_goes_to_the_file output_goes_to_the_file
check command_inherits_no_descriptor command_inherits_no_descriptor
check failed_exec_keeps_the_file keeps_the_file 1 'cannot run' /no/such/program
check fatal_signal_keeps_the_file keeps_the_file 1 'signal 9' sh -c 'kill -9 $$'
check refused_event_keeps_the_file keeps_the_file 1 'cannot start' -e 0x8 true
check input_is_not_replaced input_is_not_replaced
check child_that_runs_on_is_named child_that_runs_on_is_named
check interrupt_kills_perfex_too gives 130 'signal 2' sh -c 'kill -INT $PPID $$'
check lone_termination_reaches_the_command gives 143 'signal 15' sh -c 'kill $PPID; exec sleep 20'
check termination_of_the_group_arrives_once termination_of_the_group_arrives_once
check unwritable_file_is_named gives 1 'cannot write /no/file' -o /no/file true
check no_control_character_is_echoed gives 1 'cannot run a?\[2Jb' "$(printf 'a\033[2Jb')"
check full_disk_is_an_error gives 1 'No space' -o /dev/full true
check help_goes_to_stderr gives 0 ^usage: --help
check command_is_needed gives 1 'no command' -x
for spec in instructions '' 1/ 1@ 1@2/3 -1 100000000 '1 2'; do
	check "bad_event_is_refused: '$spec'" gives 1 "bad event '$spec'" -x -e "$spec" true
done
# shellcheck disable=SC2046
check nineteenth_event_is_refused gives 1 'limit is 18' -x $(seq 19 | sed s/^/-e/) true
check info_has_the_classic_form prints -i "^abi_version$tab${tab}0x05020501\$"

case $1 in
exact)
	check longer_loop_adds_exactly_its_length longer_loop_adds_exactly_its_length
	check children_are_counted adds_up 12 sh -c '../common/work 9; ../common/work 3; :'
	check threads_are_counted adds_up 8 ./team join
	check threads_that_outlive_the_first_are_counted adds_up 8 ./team pthread_exit
	check threads_that_exit_kills_are_counted adds_up 8 ./team exit
	check event_line_has_the_classic_form gives 0 "^event 0x00$cycles@1$tab$tab$count\$" \
		-e "0x$instructions" --event="0x$cycles" true
	check numbers_are_hex_with_a_warning gives 0 "warning.*'410008'" -e 410008 true
	check hex_option_silences_it without warning gives 0 0x00410008@3 -x -e ' 410008 @ 3' true
	check decimal_option_follows_c gives 0 0x00410008@0 -d -e 4259848 true
	check missing_enable_bit_is_explained without ^tsc gives 1 0x400000 -e 0x10008 true
	check kernel_mode_is_explained gives 1 'run as root' -e 0x420008 true
	check list_tells_the_counters prints -l '^7 performance counters'
	;;
nopmu)
	check event_needs_a_pmu gives 1 'no PMU' -e 0x4100c0 true
	check list_tells_the_counters prints -L '^0 performance counters'
	;;
nehalem)
	reload cpu_type=21
	check fixed_counter_has_the_classic_form \
		gives 0 "^event 0x00410000@0x40000001$tab$count\$" -x -e 410000@40000001 true
	check offcore_value_is_echoed \
		gives 0 '^NHLM_OFFCORE_RSP_0 0x00000411$' -x --p4pe=0411 -e 4101b7 true
	reload cpu_type=-1
	;;
esac
finish
