#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2317,SC2016
# Other people's programs count at paranoid 3 what they count natively at 2.
. ./common.sh

# agree AWK-PROGRAM COMMAND...: the numbers that it picks are within 0.1%, or within
# $slack, for a program that binds a symbol while it counts.
agree()
{
	pick=$1
	shift
	natively "$@" >perf.out 2>&1 || { cat perf.out && false; }
	through "$@" >perfctr.out 2>&1 || { cat perfctr.out && false; }
	awk "$pick" perf.out >perf
	awk "$pick" perfctr.out | paste perf - | awk -v slack="${slack:-0}" '
		{ print }
		NF != 2 || $1 <= 0 || $2 < $1 * 0.999 - slack || $2 > $1 * 1.001 + slack { wrong = 1 }
		END { exit wrong || !NR }'
}

papi_command_line_agrees()
{
	agree '$1 == "PAPI_TOT_INS" { print $3 }' papi_command_line PAPI_TOT_INS
}

papi_validation_agrees()
{
	agree '$5 == "Average:" { print $6 }' "$(by_arch papi_tot_ins papi_br_ins)"
	grep PASSED perfctr.out
}

papi_examples_agree()
{
	[ "$(at_level 3 PAPI_reset 2>&1 | grep -c 'value is')" = 0 ]
	slack=100
	agree '/value is/ { print $NF }' PAPI_reset
	agree '/total instructions/ { print $6 + 0 }' PAPI_add_remove_events
}

papi_overflows_agree()
{
	# QEMU notices an overflow of Arm's instructions only at the next exception.
	slack=$(by_arch 1 0)
	agree '/total no of overflows/ { print $NF }' PAPI_overflow
	through PAPI_profil
}

google_benchmark_agrees()
{
	agree '/"(CYCLES|INSTRUCTIONS)"/ { print $2 + 0 }' google_benchmark \
		--benchmark_perf_counters=INSTRUCTIONS,CYCLES --benchmark_format=json
	grep '"INSTRUCTIONS": 1\.000' perfctr.out
}

# So short a program would show it if it were charged for our library.
perf_stat_agrees()
{
	for events in instructions:u,cycles:u '{instructions,cycles}'; do
		agree '/^[0-9]+,,instructions/ { print $1 + 0 }' perf stat -x, -e "$events" client loop
	done
	agree '/^[0-9]+,,instructions/ { print $1 + 0 }' perf stat -x, -r 2 sh -c 'client loop; client loop'
}

reason_to_skip()
{
	case $1 in
	papi*)
		natively papi_command_line PAPI_TOT_INS 2>&1 | grep -q '^PAPI_TOT_INS' ||
			echo "this PAPI cannot count on this CPU even without us"
		clean_up
		;;
	esac
}

run_tests papi_command_line_agrees papi_validation_agrees papi_examples_agree \
	papi_overflows_agree google_benchmark_agrees perf_stat_agrees
