#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# Signals reach the command as they would if it ran alone.
# shellcheck source=selftests/tool/helpers.sh
. ./helpers.sh

# Starts a listener under perfctr, in a process group whose number is $tool.
start()
{
	mkfifo replies
	setsid perfctr stat -o /dev/null -e cs "$@" load listen >replies &
	tool=$!
	exec 4<replies
	read -r _ <&4
}

# The tool takes signals in turn, so a SIGTERM that it passes on comes first.
heard_once()
{
	eventually grep -q '^ShdPnd:.0*$' /proc/$tool/status
	kill -HUP $tool
	read -r count <&4
	[ "$count" = 1 ]
	wait $tool
}

a_signal_to_the_group_arrives_once()
{
	start
	# Otherwise the two might merge while the first is pending.
	kill -STOP $tool
	kill -TERM -$tool
	read -r _ <&4
	kill -CONT $tool
	heard_once
}

a_signal_to_the_tool_is_passed_on()
{
	start
	kill -TERM $tool
	read -r _ <&4
	heard_once
}

a_command_in_another_group_gets_it_too()
{
	start setsid
	kill -TERM -$tool
	read -r _ <&4
	heard_once
}

# A batch system warns a job of its end in this way.
a_user_signal_is_the_commands_and_ends_nothing()
{
	for whom in '$PPID' 0; do
		exits 0 setsid perfctr stat -j -o - -r 2 -e cs sh -c \
			"trap 'echo >>heard; exit 0' USR1; kill -USR1 $whom; while :; do :; done"
		holds '.runs == 2'
	done
	[ "$(wc -l <heard)" = 4 ]
}

a_crash_is_named()
{
	refused 139 "died of signal 11" perfctr stat -e cs sh -c 'kill -SEGV $$'
}

the_tool_ends_as_the_command_did()
{
	exits 0 load ending perfctr stat -e cs sh -c 'kill -TERM $PPID; exec sleep 1000'
	grep -qx 'died of 15' out
	grep -q '^Counts for' err
	exits 0 load ending perfctr stat -e cs sh -c 'exit 143'
	grep -qx 'exited with 143' out
	exits 0 load ending perfctr compare -e cs true 'kill -INT $PPID'
	grep -qx 'died of 2' out
}

run_tests \
	a_signal_to_the_group_arrives_once \
	a_signal_to_the_tool_is_passed_on \
	a_command_in_another_group_gets_it_too \
	a_user_signal_is_the_commands_and_ends_nothing \
	a_crash_is_named \
	the_tool_ends_as_the_command_did
