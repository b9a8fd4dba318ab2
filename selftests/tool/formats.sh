#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# What perfctr stat writes, and where.
# shellcheck source=selftests/tool/helpers.sh
. ./helpers.sh

json_keeps_the_users_text()
{
	text=$(printf 'a"b\\c\n\té')
	counts -e task-clock --metric 'say "x"=1' true "$text"
	[ "$(jq -r '.command[1]' out)" = "$text" ]
	holds '.version == 1 and .metrics[0].name == "say \"x\""'
	holds '.events[0] | .unit == "ns" and .time_enabled > 0 and .time_running > 0'
}

csv_has_a_header_and_fixed_columns()
{
	header=name,value,unit,status,time_enabled,time_running,raw,stddev,runs
	header=$header,kind,cpu,thread,time,version,modes,cpu_seconds,covered_percent
	header=$header,missed_kernel_percent,missed_user_percent,missed_children_percent
	header=$header,missed_outside_percent,missed_paused_percent,missed_lost_percent,left_out
	header=$header,socket,above_threshold,cgroup,host,cpu_model,cpuid,kernel,date,job,rank,command
	for options in '' '-r 2' '-I 1'; do
		exits 0 perfctr stat --format CSV $options work 3
		[ "$(head -n 1 err)" = $header ]
		[ "$(grep -c ^name err)" = 1 ]
		awk -F, 'NF != 35 { exit 1 }' err
	done
	event=$(by_arch cpu/event=8,long=0/ cpu/event=0xc0,umask=0/)
	exits 0 perfctr stat --format csv -e $event --metric x=1/0 work 3
	grep -q "^\"$event\",3[0-9]\{6\},,exact," err
	grep -q '^x,,,undefined,' err
}

output_ignores_the_locale()
{
	export LOCPATH="$here/share" LC_ALL=tr_TR
	exits 0 perfctr stat --format csv --metric x=1.5 true
	grep -q '^x,1\.5,' err
	counts --metric x=1.5 true
	grep -q '"value": 1\.5,' out
}

text_groups_digits_and_shows_no_missing_number()
{
	exits 0 perfctr stat -e instructions --metric x=1/0 work 12
	grep -q '^ *12,[0-9]\{3\},[0-9]\{3\} *instructions$' err
	grep -q '<undefined> *x$' err
}

a_file_is_replaced_only_by_results()
{
	echo precious >file
	exits 2 perfctr stat -o file -e nonsense true
	exits 127 perfctr stat -o file absent
	[ "$(cat file)" = precious ]
	exits 0 perfctr stat -o file --format csv -e cycles true
	exits 0 perfctr stat -o file --format csv -e cs --append true
	[ "$(cut -d, -f1 file | xargs)" = "name cycles cs" ]
}

a_file_that_cannot_be_written_is_an_error()
{
	refused 1 "cannot write /no/file" perfctr stat -o /no/file touch ran
	[ ! -e ran ]
	refused 1 "No space left" perfctr stat -o /dev/full true
}

run_tests \
	json_keeps_the_users_text \
	csv_has_a_header_and_fixed_columns \
	output_ignores_the_locale \
	text_groups_digits_and_shows_no_missing_number \
	a_file_is_replaced_only_by_results \
	a_file_that_cannot_be_written_is_an_error
