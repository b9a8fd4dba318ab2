#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# What needs a terminal, in tmux.
# shellcheck source=selftests/tool/helpers.sh
. ./helpers.sh

export LOCPATH="$here/share" LC_ALL=C.UTF-8 TERMINFO="$here/share"
tmux="tmux -S socket -f settings"

# Runs a command in a window of 80 by 12, which stays when it ends.
start()
{
	echo 'set -g default-terminal screen' >settings
	clean_up() { $tmux capture-pane -p; $tmux kill-server; touch stop; wait; }
	$tmux new-session -d -x 80 -y 12 "trap : INT; $1; echo status \$?; exec cat"
}

# Is the pattern on the screen?
shows()
{
	$tmux capture-pane -p | grep -q -- "$1"
}

top_draws_the_longer_bar_on_the_busy_cpu()
{
	start 'perfctr top -d 0.5 -e page-faults,context-switches'
	eventually shows '^perfctr top: page-faults per second'
	taskset 2 sh -c 'while [ ! -e stop ] && [ -e settings ]; do work 20; done' &
	eventually shows '^CPU1  *\[||||||||||'
	eventually shows '^CPU0  *\[|\{0,3\}  '
	touch stop
	wait
	$tmux send-keys Right
	eventually shows '^perfctr top: context-switches'
	$tmux resize-window -x 40 -y 7
	eventually shows '^CPU0  *\[[| ]*\] .*[0-9]'
	$tmux send-keys Down
	eventually shows '^CPU1'
	$tmux resize-window -x 24 -y 7
	eventually shows '^ *0  *context-s$'
	shows '^all  *[0-9]*\.[0-9][0-9]k\{0,1\}$'
	$tmux send-keys q
	eventually shows '^status 0'
}

top_shows_a_user_their_own_processes()
{
	sh -c 'while [ ! -e stop ]; do :; done' &
	$as_user awk 'BEGIN { while ((getline <"stop") < 0) close("stop") }' &
	start "$as_user perfctr top -d 0.3 -e task-clock"
	eventually shows "^ *$! .*% awk  *\[||.* [0-9.]*% "
	[ "$($tmux capture-pane -p | grep -c '% sh ')" = 0 ]
	$tmux send-keys c
	eventually shows 'CAP_PERFMON'
	touch stop
	wait
}

top_shows_cgroups()
{
	mkdir /sys/fs/cgroup/busy
	sh -c 'echo 0 >/sys/fs/cgroup/busy/cgroup.procs; while [ ! -e stop ]; do :; done' &
	start 'perfctr top -d 0.3 -e task-clock'
	eventually shows '^CPU0'
	$tmux send-keys g
	eventually shows '^/busy  *\[||||'
	touch stop
	wait
	rmdir /sys/fs/cgroup/busy
}

top_refuses_a_pipe_and_an_ordinary_user()
{
	refused 1 "needs a terminal" perfctr top
	refused 1 "needs CAP_PERFMON" $as_user perfctr top -a
}

repeats_show_progress_until_ctrl_c()
{
	start 'perfctr stat -r 1000 -e task-clock sleep 0.2'
	eventually shows '^Running \[.*s left'
	$tmux send-keys C-c
	eventually shows '^status 130'
	shows '^Mean of [0-9]* run'
	exits 0 perfctr stat -r 2 -e task-clock sleep 0.2
	[ "$(grep -c Running err)" = 0 ]
}

run_tests \
	top_draws_the_longer_bar_on_the_busy_cpu \
	top_shows_a_user_their_own_processes \
	top_shows_cgroups \
	top_refuses_a_pipe_and_an_ordinary_user \
	repeats_show_progress_until_ctrl_c
