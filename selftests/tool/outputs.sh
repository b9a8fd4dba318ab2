#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# What -o may replace, and what reaches a terminal.
# shellcheck source=selftests/tool/helpers.sh
. ./helpers.sh

stat="perfctr stat -e cs"

runs_that_share_a_name_all_keep_their_results()
{
	mkfifo first second
	$stat -j -o same sh -c 'echo >first; read _ <second' one 2>told &
	read -r _ <first
	$stat -j -o same true two 2>>told
	echo >second
	wait
	[ "$(jq -r '.command[-1]' same same.1 | sort | xargs)" = "one two" ]
	grep -q 'this result is in same\.1' told
}

another_kind_of_file_is_not_replaced()
{
	printf 'PERFILE2\0' >data
	echo text >input
	refused 1 "data exists and is not" $stat -o data true
	refused 1 "data exists and is not" $stat -o data --append true
	refused 2 "data exists and is not" perfctr compare -o data true true
	refused 1 "is an input" $stat -o input cat input
	refused 1 "is an input" $stat -o input --append cat input
	refused 2 "is an input" perfctr compare -o input true 'cat<input'
	[ "$(wc -c <data) $(cat input)" = "9 text" ]
}

links_and_devices_are_written_through()
{
	ln -s target link
	$stat -j -o link true
	[ -L link ]
	holds '.runs == 1' target
	$stat -j -o /dev/stdout true | cat >out
	holds '.runs == 1'
}

results_that_cannot_be_written_are_a_failure()
{
	exits 1 sh -c "$stat true 2>/dev/full"
	exits 2 sh -c 'perfctr compare -r 2 -e cs true true >/dev/full'
	exits 1 sh -c 'perfctr info >/dev/full'
}

no_message_lands_in_a_result_when_standard_error_is_closed()
{
	sh -c "exec $stat -o file --append ./absent 2>&-" || true
	[ ! -s file ]
	$stat -o file sh -c '[ ! -e /proc/$$/fd/2 ]' 2>&-
}

appending_keeps_to_the_columns_of_an_older_file()
{
	echo name,value,unit,status,time_enabled,time_running,raw,stddev,runs,kind,cpu,thread,time,version >old
	$stat --format csv --append -o old true
	[ "$(awk -F, '{ print NF }' old | xargs)" = "14 14" ]
}

no_control_character_reaches_a_terminal()
{
	name=$(printf 'a\033[2Jb')
	refused 127 "cannot run 'a?[2Jb'" $stat "$name"
	refused 2 "not 'a?[2Jb'" $stat --format "$name" true
	load terminal $stat --format csv --metric "$name=1" true >screen
	grep -qF 'a?[2Jb,1,' screen
	$stat --format csv --metric "$name=1" true 2>file
	grep -qF "$name,1," file
}

run_tests \
	runs_that_share_a_name_all_keep_their_results \
	another_kind_of_file_is_not_replaced \
	links_and_devices_are_written_through \
	results_that_cannot_be_written_are_a_failure \
	no_message_lands_in_a_result_when_standard_error_is_closed \
	appending_keeps_to_the_columns_of_an_older_file \
	no_control_character_reaches_a_terminal
