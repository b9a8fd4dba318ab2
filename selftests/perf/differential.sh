#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2317
# The same random calls get the same answers from perf and from perfctr.
. ./common.sh

# agree PROGRAM FIRST-SEED LAST-SEED
agree()
{
	natively "$@" >perf
	through "$@" >perfctr
	diff -U12 perf perfctr
	for word in ENOSPC EINVAL members ' [1-9][0-9]* units' 'child works'; do
		grep -q -- "$word" perf
	done
}

calls_through_the_library_agree()
{
	agree random_calls 1 "${SEEDS:-30}"
}

calls_through_the_filter_agree()
{
	agree random_calls_static 1001 $((1000 + ${SEEDS:-10}))
}

run_tests calls_through_the_library_agree calls_through_the_filter_agree
