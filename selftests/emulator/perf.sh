#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# The emulated PMU, as Debian's own perf sees it. A unit of work is a loop of
# 1,000,000 instructions.
# shellcheck disable=SC2317 source=tap.sh
. "$TAP_SH"
work=../common/work
data=$(mktemp)
trap 'rm -f "$data"' EXIT

# counted EVENT UNITS
counted()
{
	with_fixed_addresses perf stat -x, -e "$1" "$work" "$2" 2>&1 | cut -d, -f1
}

# adds EVENT COUNT: for four more units.
adds()
{
	short=$(counted "$1" 1) long=$(counted "$1" 5)
	echo "$short $long"
	[ $((long - short)) = "$2" ]
}

samples_land_in_the_loop()
{
	perf record -q -o "$data" -e instructions:u -c 1000003 "$work" 50 &&
		[ "$(perf script -i "$data" -F ip,sym | grep -c ' work$')" = 50 ]
}

check perf_stat_counts_instructions adds instructions:u 4000000
check perf_stat_counts_branches adds branches:u 2000000
check samples_land_in_the_loop samples_land_in_the_loop
finish
