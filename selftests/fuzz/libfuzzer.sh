#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# libfuzzer.sh BUILD SECONDS TARGET...: the second half of "make fuzz".
# Each target's corpus, log and failing inputs stay in BUILD/runs.
. "${0%/*}/../tap.sh"

build=$1 seconds=$2
shift 2

fuzz()
{
	run=$build/runs/$1
	mkdir -p "$run/corpus"
	FUZZ_CORPUS=$run/corpus "$build/fuzz/$1" -max_total_time="$seconds" \
		-timeout=20 -rss_limit_mb=1024 -artifact_prefix="$run/" \
		"$run/corpus" >"$run/log" 2>&1 && return
	tail -n 60 "$run/log"
	return 1
}

for target; do
	check "$target" fuzz "$target"
	sed -n 's/^Done /# /p' "$build/runs/$target/log"
done
finish
