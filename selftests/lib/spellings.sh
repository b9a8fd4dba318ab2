#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# perf's other spellings of its generic events, against perf's own encoding.
# shellcheck disable=SC2317,SC2046 source=tap.sh
. "$TAP_SH"

# It prints the event before it tries to open it, and leaves out zeroes.
perfs_encoding()
{
	perf stat -vv -e "$1" true 2>&1 | awk '
	/^perf_event_attr/ && !seen++ { type = config = 0 }
	seen == 1 && $1 == "type" { type = $2 }
	seen == 1 && $1 == "config" { config = $2 }
	END { print type, config }'
}

agree()
{
	for name; do
		theirs=$(perfs_encoding "$name")
		ours=$("$BUILD/tests/lib/user" "$name")
		echo "$name: $ours, and perf has $theirs"
		[ "$ours" = "$theirs" ] || return
	done
}

check caches agree $(printf '%s-misses ' L1-dcache l1-d l1d L1-data L1-icache l1-i l1i \
	L1-instruction LLC dTLB d-tlb Data-TLB iTLB i-tlb Instruction-TLB bpu btb bpc node)
check operations agree $(printf 'l1d-%s ' load loads read store stores write prefetch \
	prefetches speculative-read speculative-load)
check results agree $(printf 'LLC-store-%s ' refs Reference ops access misses miss)
check orders_and_omissions agree l1d-miss-store L1-icache LLC node branch branch-miss \
	branch-misses branch-refs
check terms_and_modifiers agree 'branches/period=1000/' 'r1a8/name=x/u' 'l1d-stores//' \
	"faults/name='a,b:c'/" instructions: dummy bpf-output
finish
