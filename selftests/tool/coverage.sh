#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# What perfctr stat says of the work that it did not count.
# shellcheck source=selftests/tool/helpers.sh
. ./helpers.sh

# field NAME LINE: of the CSV in the file out.
field()
{
	awk -F, -v name="$1" -v line="$2" '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) column = i }
		NR == line + 1 { print $column }' out
}

every_format_has_the_kernels_share()
{
	counts -e instructions,task-clock load kernel 60
	holds '.modes == "user" and .covered_percent < 20 and
		(.covered_percent + .missed_kernel_percent | round) == 100 and
		(.cpu_seconds * 1e9 / .events[1].value - 1 | fabs) < 0.01'
	holds '[.events[].modes] == ["user", "user+kernel"]'
	exits 0 perfctr stat --format csv -o - -e instructions,task-clock load kernel 60
	[ "$(field modes 1) $(field covered_percent 2)" = "user 100.00" ]
	[ "$(field missed_kernel_percent 1 | cut -d. -f1)" -ge 80 ]
	refused 0 "% was in the kernel." perfctr stat -e instructions load kernel 60
}

the_clock_rate_is_right_or_absent()
{
	counts -M ghz load kernel 60
	holds '.metrics[0].value == null'
	# An instruction takes a cycle, and a nanosecond.
	counts -M ghz work 100
	holds '.metrics[0] | (.value - 1 | fabs) < 0.15 and .status == "estimated"'
}

faults_in_the_kernel_are_counted()
{
	perfctr stat -j -o out -e page-faults,minor-faults,page-faults:u load fill 8 >seen
	holds "[.events[].value] | (.[0] - $(cat seen) | fabs) < 50 and .[0] > 2048 and
		.[1] > 2048 and .[2] < 1024"
	holds '[.events[].modes] == ["user+kernel", "user+kernel", "user"]'
	perfctr stat -j -o lines -I 2 -e page-faults sh -c 'load fill 8; load fill 8'
	jq -s 'map(.events[0].value) | add / 2048 | floor' lines >out
	holds '. == 2'
}

faults_in_an_attached_process_are_counted_too()
{
	mkfifo go finished
	sh -c 'read _ <go; load fill 8; echo >finished; exec sleep 1000' &
	pid=$!
	clean_up() { kill $pid; }
	counts -e page-faults -p $pid sh -c 'echo >go; read _ <finished'
	holds '.events[0] | (.value / 2048 | floor) == 1 and .status == "exact"'
}

a_child_that_outlives_the_command_is_named()
{
	clean_up() { kill "$(cat pid)"; }
	mkfifo up
	counts -e instructions sh -c \
		'setsid sh -c "echo \$\$ >pid; echo >up; exec sleep 1000" & read _ <up'
	holds ".events[0].status == \"partial\" and (.left_out | endswith(\" ($(cat pid))\"))"
}

an_orphan_that_ends_in_time_is_accounted_for()
{
	counts -e page-faults sh -c '(load fill 8 &) | cat >/dev/null'
	holds '.left_out == "" and (.events[0] | .value > 2048 and .status == "exact")'
}

the_tools_own_children_are_not_the_commands()
{
	clean_up() { kill "$(cat pid)"; }
	exits 0 sh -c 'sleep 1000 & echo $! >pid; exec perfctr stat -j -o - true'
	holds '.left_out == "" and .events[0].status == "exact"'
}

a_worker_from_before_the_attach_is_named()
{
	mkfifo go finished
	sh -c '(read _ <go; work 100; echo >finished; exec sleep 1000) & echo $! >worker; wait' &
	pid=$!
	clean_up() { kill "$(cat worker)"; }
	eventually test -s worker
	eventually grep -q '^State:.S' "/proc/$(cat worker)/status"
	counts -e task-clock -p $pid true
	holds '.left_out == ""'
	counts -e task-clock -p $pid sh -c 'echo >go; read _ <finished'
	holds ".left_out == \"sh ($(cat worker))\" and .events[0].status == \"partial\" and
		.missed_children_percent > 90"
}

no_inherit_says_what_it_leaves_out()
{
	counts --no-inherit -e task-clock family 0 3 20
	holds '.events[0].status == "exact" and (.missed_children_percent - 75 | fabs) < 5'
}

run_tests \
	every_format_has_the_kernels_share \
	the_clock_rate_is_right_or_absent \
	faults_in_the_kernel_are_counted \
	faults_in_an_attached_process_are_counted_too \
	a_child_that_outlives_the_command_is_named \
	an_orphan_that_ends_in_time_is_accounted_for \
	the_tools_own_children_are_not_the_commands \
	a_worker_from_before_the_attach_is_named \
	no_inherit_says_what_it_leaves_out
