#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# What recording a context switch adds, in the kernel and in the recorder together.
# perf records no wake-up, and so cannot tell a sleep from the wait that follows it.
# with: perf
# shellcheck disable=SC2086
set -e
cd "$(mktemp -d)"
export HOME="$PWD"
ping_pong="/opt/perfctr/tests/switches/phases ping_pong"
few=500 many=4500

# per_switch COMMAND...: the difference of two runs leaves the start out.
per_switch()
{
	echo $((($(bench cost "$@" $many) - $(bench cost "$@" $few)) / (2 * (many - few))))
}

plain=$(per_switch $ping_pong)
if bench peers-turn; then
	bench peer "perf record --switch-events" $(($(per_switch \
		perf record -q --switch-events -e dummy:u --no-bpf-event -B -N $ping_pong) - plain))
else
	bench row "Switches: recording one" $(($(per_switch \
		perfctr trace -q --switches -e none $ping_pong) - plain)) \
		"perf record --switch-events" 1
fi
