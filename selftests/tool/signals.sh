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
	the_tool_ends_as_the_command_did
