#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# perfctr stat for root.
# shellcheck source=selftests/tool/helpers.sh
. ./helpers.sh

# The events that take every counter of the CPU that can count instructions.
hog="perfctr stat -o /dev/null -a --exact -e $(repeat "$(by_arch 6 5)" instructions)"

# perf_counts EVENT COMMAND...
perf_counts()
{
	perf stat -x, -o peer -e "$@" >/dev/null
	awk -F, '/instructions/ { print $1 }' peer
}

stat_agrees_with_perf_on_a_forking_threaded_program()
{
	for event in instructions:u instructions:uk; do
		# The newest kernels free the launcher's memory after its exec, and perf's is large.
		counts -e $event true
		excess=$(($(perf_counts $event true) - $(jq '.events[0].value' out)))
		counts -e $event family 3 3 40
		peer=$(($(perf_counts $event family 3 3 40) - excess))
		holds "(.events[0].value / $peer - 1 | fabs) < 0.001"
		# Its own work differs from run to run.
		! on_debug_kernel || break
	done
}

the_defaults_include_kernel_mode()
{
	counts true
	holds 'any(.events[]; .name == "instructions:uk") and
		any(.metrics[]; .name == "ipc")'
}

whole_cpus_include_other_processes()
{
	mkfifo go finished
	(read -r _ <go && taskset 1 work 50 && echo >finished) &
	counts -C 0 --per-cpu -e instructions sh -c 'echo >go; read _ <finished'
	holds '(.events[0].value / 1e7 | floor) == 5'
	holds '.cpus[0].cpu == 0 and .cpus[0].events == .events'
	holds '.modes == "user" and .cpu_seconds > 0.02 and .covered_percent > 50'
	refused 1 "CPU 5 is not online" perfctr stat -C 5 true
}

a_lost_count_gives_no_number()
{
	counts --exact -e instructions --metric x=instructions $hog work 5
	holds '[.events[0], .metrics[0]] | all(.value == null and .status == "lost")'
	refused 2 "cannot judge instructions" perfctr compare -r 2 -w 0 --exact \
		-e instructions --fail-above 1000 true "$hog work 5"
}

an_event_that_never_had_a_counter_gives_no_number()
{
	exits 0 $hog perfctr stat -j -o - -e instructions --metric x=instructions work 5
	holds '[.events[0], .metrics[0]] |
		all(.value == null and .status == "not counted")'
	refused 0 "stop the counters' other users" $hog perfctr stat -a -e instructions true
	[ "$(grep -c fewer err)" = 0 ]
}

a_set_id_program_is_reported_as_cut()
{
	cp "$here/family" privileged
	chmod 4755 privileged
	exits 0 $as_user perfctr stat -j -o - -e instructions ./privileged 0 0 5
	holds '.events[0].status == "cut"'
}

doctor_fixes_the_fast_read()
{
	switch=$(by_arch /proc/sys/kernel/perf_user_access /sys/devices/cpu/rdpmc)
	clean_up() { echo 1 >"$switch"; }
	echo 0 >"$switch"
	exits 0 $as_user perfctr doctor
	sed -n '/^note  *fast read/ { n; s/.*\$ //; s/sudo //p; }' out >remedy
	sh remedy
	perfctr doctor | grep '^ok  *fast read'
}

reason_to_skip()
{
	[ "$1" != doctor_fixes_the_fast_read ] || can_read_fast || echo "needs the fast read"
}

run_tests \
	doctor_fixes_the_fast_read \
	stat_agrees_with_perf_on_a_forking_threaded_program \
	the_defaults_include_kernel_mode \
	whole_cpus_include_other_processes \
	a_lost_count_gives_no_number \
	an_event_that_never_had_a_counter_gives_no_number \
	a_set_id_program_is_reported_as_cut
