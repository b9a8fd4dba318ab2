#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086
# perfctr run reaches every kind of program, and is otherwise not there.
. ./common.sh

every_kind_of_program_counts()
{
	for command in client 'client inline' 'client thread' client_static \
		'client_static thread'; do
		# shellcheck disable=SC2086
		at_level 3 $command 2>&1 | grep 'perf_event_open: Permission denied'
		[ "$(through sh -c "true; $command")" = 10 ]
	done
	[ "$(through env -i "$(command -v client)")" = 10 ]
	[ "$(through sh -c 'perfctr run client_static 2>&1')" = 10 ]
	[ "$(through /bin/busybox unshare -Urpf client_static)" = 10 ]
	[ "$(perfctr run client_static)" = 10 ]
}

container_that_denies_the_call_serves_dynamic_programs()
{
	at_level 2 client contain client 2>&1 | grep 'perf_event_open: Operation not permitted'
	[ "$(at_level 2 client contain perfctr run client)" = 10 ]
}

without_the_filter_only_the_library_answers()
{
	[ "$(through --no-filter client)" = 10 ]
	through --no-filter client_static 2>&1 | grep 'Permission denied'
	through --no-filter grep 'NoNewPrivs:.0' /proc/self/status
	perfctr run grep 'NoNewPrivs:.0' /proc/self/status
}

descendant_that_outlives_the_command_still_counts()
{
	mkfifo -m 666 gate
	# The pipeline ends with the command.
	through sh -c '(read -r _ <gate; client_static >counted) >/dev/null 2>&1 &' | cat
	echo >gate
	eventually grep -x 10 counted
	eventually sh -c '! pidof perfctr'
}

verbose_gives_each_call_with_its_reason()
{
	for program in client client_static; do
		through --verbose $program 2>err
		grep 'perf_event_open(cycles:u, pid 0, cpu -1, group -1) = 3$' err
		grep 'perf_event_open(instructions:u, pid 0, cpu -1, group 3) = 4$' err
	done
	through -v perf stat -e cycles:k true 2>&1 |
		grep 'cycles:k.* = EACCES: .*kernel mode needs CAP_PERFMON'
	through -v perf record -e cycles:u true 2>&1 | grep "= EOPNOTSUPP: .*'perfctr record'"
}

status_signals_and_descriptors_pass_through()
{
	for option in -- --no-filter; do
		exits 7 perfctr run $option sh -c 'exit 7'
		exits 127 perfctr run $option no-such-program
		sh -c 'perfctr run "$0" sh -c "kill -SEGV \$\$"; true' $option 2>&1 |
			grep 'Segmentation fault'
		[ "$(echo text | perfctr run $option cat)" = text ]
		[ "$(perfctr run $option ls /proc/self/fd)" = "$(ls /proc/self/fd)" ]
		[ "$(perfctr run $option grep '^Sig[BI]' /proc/self/status)" = \
			"$(grep '^Sig[BI]' /proc/self/status)" ]
		rm -f ready
		perfctr run $option sh -c 'trap "exit 9" TERM; touch ready; while :; do sleep 0.1; done' &
		eventually test -e ready
		kill $!
		status=0
		wait $! || status=$?
		[ $status = 9 ]
	done
	refused 2 'no command' perfctr run
}

only_the_command_sees_another_paranoid_level()
{
	[ "$(through cat /proc/sys/kernel/perf_event_paranoid)" = 2 ]
	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" = 3 ]
}

stat_takes_groups()
{
	trio='{instructions,instructions/name=b/,instructions/name=c/}:u'
	perfctr stat -f csv -o counts -e "$trio,{cycles,cycles,task-clock},{ cycles , cycles , cycles }" \
		work 40
	cat counts
	[ "$(grep -c 'multiplexed\|estimated' counts)" -ge 8 ]
	[ "$(sed -n 2,4p counts | cut -d, -f1 | xargs)" = 'instructions:u b c' ]
	[ "$(sed -n 2,4p counts | cut -d, -f2- | uniq | wc -l)" = 1 ]
	refused 1 'no hardware counter' perfctr stat -e "{$(yes instructions | head -n 9 | xargs | tr ' ' ,)}" true
	for list in '{cycles' 'cycles}' '{{cycles}}' 'name{cycles}'; do
		refused 2 'one pair of braces' perfctr stat -e "$list" true
	done
	refused 2 'put a comma' perfctr stat -e '{cycles}instructions' true
	refused 2 'is empty' perfctr stat -e '{}' true
}

run_tests every_kind_of_program_counts \
	container_that_denies_the_call_serves_dynamic_programs \
	without_the_filter_only_the_library_answers \
	descendant_that_outlives_the_command_still_counts \
	verbose_gives_each_call_with_its_reason \
	status_signals_and_descriptors_pass_through \
	only_the_command_sees_another_paranoid_level stat_takes_groups
