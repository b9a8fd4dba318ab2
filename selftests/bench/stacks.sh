#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# True stacks, beside perf's --call-graph dwarf.
# with: perf jq
# shellcheck disable=SC2086
set -e
cd "$(mktemp -d)"
export HOME="$PWD"
seq 30000 >numbers
# Or the time of perf's samples would lower the rate for every later benchmark.
limit=/proc/sys/kernel/perf_cpu_time_max_percent
echo 0 >$limit
trap 'echo 25 >$limit' EXIT

if bench peers-turn; then
	tool=perf report="--stdio --no-inline -i perf.data"
	record="record -q --call-graph dwarf -e cycles:u -c 500009 --no-bpf-event -o perf.data"
else
	tool=perfctr report=--callees
	record="record -q -g -e cycles:u -c 500009"
fi

# state OPERATION PEER TARGET COST
state()
{
	if [ $tool = perf ]; then
		bench peer "$2" "$4"
	else
		bench row "$1" "$4" "$2" "$3"
	fi
}

samples()
{
	perfctr report | sed -n '1s/.*: \([0-9]*\) samples.*/\1/p'
}

added=$(($($tool $record sampling_work own) - $(sampling_work own)))
state "Stacks: one sample, in the thread" "perf, dwarf" 1 $((added / $(samples)))

took=$(bench cost sh -c "$tool $record jq -s 'map(tostring) | sort' numbers && $tool report $report")
state "Stacks: record and report of jq, in 1000s" "perf, the same" 0.333 $((took / 1000))
bare=$(bench cost jq -s 'map(tostring) | sort' numbers)
state "Stacks: the same, less jq itself" "perf, less jq" 0.333 $(((took - bare) / 1000))
state "Stacks: bytes in that file" "perf's file" 0.1 "$(wc -c <perf.data)"

[ $tool = perfctr ] || exit 0
for count in 20 200; do
	command time -f %M -o peak $tool $record sh -c \
		"for i in \$(seq $count); do seq 10000; done" >/dev/null
	bench figure "Stacks: recorder's KB, $count programs" "$(cat peak)"
done
