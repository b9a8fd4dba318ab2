#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# "make demo" runs this in the emulated arm64 machine. It starts as root, which
# perf needs, and runs perfctr as an ordinary user.
set -e

heading()
{
	printf '\n== %s\n' "$*"
}

as_user()
{
	echo "\$ $*"
	/bin/setpriv --reuid user --regid user --init-groups sh -c "$*" 2>&1
}

PATH=$PATH:/opt/perfctr/examples
cd /tmp
seq 100000 >numbers

heading "An ordinary user, on a stock kernel that refuses perf to such users"
as_user id
as_user cat /proc/sys/kernel/perf_event_paranoid

heading "A real program, counted"
as_user 'perfctr stat -e instructions,cycles,page-faults gzip -k numbers'

heading "The same with classic perfex: 0x08 is instructions, 0x11 cycles"
as_user 'perfex -e 0x410008 -e 0x410011 gzip -kf numbers'

heading "A program that measures itself (examples/self.c)"
as_user self

heading "What a read of two counters costs, beside perf and PAPI run by root"
sh /opt/perfctr/tests/bench/guest.sh read
