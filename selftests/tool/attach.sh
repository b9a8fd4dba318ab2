#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# perfctr stat -p and -t.
# shellcheck source=selftests/tool/helpers.sh
. ./helpers.sh

if guest_has_pmu; then
	event=instructions unit=1000000
else
	event=page-faults unit=400
fi
stat="perfctr stat -j -o - -e $event"
order='echo >&3; read _ <&4'

# Starts a waiting family: two more threads, a child per order, 5 units each.
start()
{
	mkfifo orders replies
	"$@" family -w 2 1 5 <orders >replies &
	pid=$!
	exec 3>orders 4<replies
	read -r tid <&4
}

# The count in the file out is so many units.
units_are()
{
	holds "(.events[0].value / $unit | floor) == $1"
}

a_user_attaches_to_their_process_without_disturbing_it()
{
	start $as_user
	exits 0 $as_user $stat -p $pid sh -c "$order; cat /proc/$pid/status >seen"
	units_are 20
	grep -q '^TracerPid:.0$' seen
	exec 3>&-
	wait $pid
}

no_inherit_leaves_out_new_children()
{
	start $as_user
	exits 0 $as_user $stat -i -p $pid,$pid sh -c "$order"
	units_are 15
}

threads_are_counted_alone_or_each()
{
	start $as_user
	exits 0 $as_user $stat -t $tid sh -c "$order"
	units_are 5
	exits 0 $as_user $stat -i -t $tid,$pid sh -c "$order"
	units_are 10
	exits 0 $as_user $stat --per-thread -p $pid sh -c "$order"
	holds "[.threads[].events[0].value / $unit | floor] == [10, 5, 5]"
	holds ".threads[1] | .thread == $tid and .name == \"family\""
}

# Has a set been opened on the family?
is_counted()
{
	perfctr sets | grep "on [a-z]* $1"
}

counting_ends_with_the_process_or_thread()
{
	start
	$stat -p $pid >process 3>&- &
	$stat -t $tid >thread 3>&- &
	eventually is_counted $pid
	eventually is_counted $tid
	sh -c "$order"
	exec 3>&-
	wait
	mv process out
	units_are 20
	mv thread out
	units_are 5
}

an_interrupt_ends_counting_and_spares_the_process()
{
	start
	$stat -p $pid >out &
	tool=$!
	eventually is_counted $pid
	sh -c "$order"
	eventually grep -q '^SigBlk:.*[1-9]' /proc/$tool/status
	kill -INT $tool
	wait $tool
	units_are 20
	sh -c "$order"
}

refusals_name_their_cause()
{
	refused 1 "another user's" $as_user $stat -p 1 true
	refused 1 "no such thread or process" $as_user $stat -p 99999 true
}

yama_is_named_as_a_cause()
{
	start $as_user
	scope=/proc/sys/kernel/yama/ptrace_scope
	old_scope=$(cat $scope)
	clean_up() { echo "$old_scope" >$scope; }
	echo 1 >$scope
	refused 1 "ptrace_scope is 1" $as_user $stat -p $pid true
}

reason_to_skip()
{
	if [ "$1" = yama_is_named_as_a_cause ] && on_debug_kernel; then
		echo "the debug kernel has no Yama"
	fi
}

run_tests \
	a_user_attaches_to_their_process_without_disturbing_it \
	no_inherit_leaves_out_new_children \
	threads_are_counted_alone_or_each \
	counting_ends_with_the_process_or_thread \
	an_interrupt_ends_counting_and_spares_the_process \
	refusals_name_their_cause \
	yama_is_named_as_a_cause
