#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# "make demo" runs this in an emulated machine. It starts as root, which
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

case $(uname -m) in
aarch64) arch=arm64 instructions=08 cycles=11 ;;
*) arch=x86-64 instructions=c0 cycles=3c ;;
esac
PATH=$PATH:/opt/perfctr/examples
cd /tmp
seq 100000 >numbers

heading "An ordinary user, on a stock kernel that refuses perf to such users"
as_user id
as_user cat /proc/sys/kernel/perf_event_paranoid

heading "A real program, counted"
as_user 'perfctr stat -e instructions,cycles,page-faults gzip -k numbers'

heading "The same with classic perfex: 0x$instructions is instructions, 0x$cycles cycles"
as_user "perfex -e 0x4100$instructions -e 0x4100$cycles gzip -kf numbers"

heading "A program that measures itself (examples/self.c)"
as_user self

heading "What a read of two counters costs, beside perf and PAPI run by root"
sh /opt/perfctr/tests/bench/guest.sh read >$arch
sh /opt/perfctr/tests/bench/table.sh $arch
