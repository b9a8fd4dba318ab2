#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# Runs the benchmarks that are named, or all: the programs in bench/ and the
# other scripts here. The peers go first, with the module unloaded so that its
# hook does not tax them. The rows are for table.sh.
here=/opt/perfctr/tests/bench
PATH=$here:$PATH
names=" $* "
status=0

run_each()
{
	for file in /opt/perfctr/bench/* "$here"/*.sh; do
		name=$(basename "$file" .sh)
		case $name/$names in
		guest/* | table/*) continue ;;
		*/"  " | *" $name "*) ;;
		*) continue ;;
		esac
		case $file in
		*.sh) sh "$file" ;;
		*) "$file" ;;
		esac || { echo "$name failed" >&2 && status=1; }
	done
}

paranoid=$(cat /proc/sys/kernel/perf_event_paranoid)
rmmod perfctr || exit
echo 2 >/proc/sys/kernel/perf_event_paranoid
export BENCH_PEERS_TURN=1
run_each
unset BENCH_PEERS_TURN
echo "$paranoid" >/proc/sys/kernel/perf_event_paranoid
insmod /opt/perfctr/modules/perfctr.ko && chgrp perfctr /dev/perfctr || exit

run_each
exit $status
