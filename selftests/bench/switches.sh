#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# What recording a context switch adds, in the kernel and in the recorder together.
# perf records no wake-up, and so cannot tell a sleep from the wait that follows it.
# with: perf
# shellcheck disable=SC2086
set -e
cd "$(mktemp -d)"
export HOME="$PWD"
# The recorder shares the one CPU, and drains its ring several times meanwhile.
ping_pong="/opt/perfctr/tests/switches/phases ping_pong 30000"

plain=$($ping_pong)
if bench peers-turn; then
	recorded=$(perf record -q -o perf.data --switch-events -e dummy:u --no-bpf-event -B -N $ping_pong)
	bench peer "perf record --switch-events" $((recorded - plain))
else
	recorded=$(perfctr trace --switches -e none $ping_pong 2>said)
	if grep lost said >&2; then
		exit 1
	fi
	bench row "Switches: recording one" $((recorded - plain)) "perf record --switch-events" 1
fi
