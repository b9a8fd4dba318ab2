#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# counts.sh exact|software: what needs the module.
# shellcheck disable=SC2317,SC2016 source=tap.sh
. "$TAP_SH"
PATH=$PWD:$PATH
cd "$(mktemp -d)" || exit

# A sanitizer's checks are counted too.
loose=${SANITIZE:+10}

# each ROWS AWK-CONDITION: the last trace has so many rows, and each meets it.
# The program has "name", and "total" and "own" for the first event of one call.
each()
{
	perfctr report -f csv --threads | awk -F, -v rows="$1" -v loose="${loose:-1}" '
	function near(value, wanted, slack) {
		slack *= loose
		return value != "" && value >= wanted - slack && value <= wanted + slack
	}
	function as_named(slack) {
		return split(name, wanted, " ") == 2 && $12 == "exact" &&
			near(total, wanted[1], slack) && near(own, wanted[2], slack)
	}
	NR > 1 {
		name = $5; total = $18 == "" ? "" : $18 / $9; own = $19 / $9
		if (!('"$(echo "$2" | tr -d '\n')"')) { print; wrong = 1 }
	}
	END { print NR - 1, "rows"; exit wrong || NR - 1 != rows }'
}

# A reading that a switch interrupts is taken again, and the first try stays in.
regions_are_exact_on_64_threads()
{
	perfctr trace "$@" -- native nested 64 && each 256 'as_named(150)'
}

cost_of_stacks_is_subtracted()
{
	perfctr trace --stacks -- native nested 4 && each 16 'as_named(200)'
}

every_form_of_reading_is_exact()
{
	perfctr trace -- native mixed 200 && each 6 'as_named(40) && $9 == 200'
}

names_beyond_the_packed_ones_are_exact()
{
	perfctr trace -- native late_names 20 && each 33006 '$4 == "early" ? $9 == 1 : as_named(70)'
}

# A summary has arithmetic of its own for packed readings. The columns are the counts.
summary_agrees_with_the_report()
{
	for scene in 'mixed 200' 'many 20000' 'tree 1' 'deep 100' 'turns 500'; do
		# shellcheck disable=SC2086
		perfctr trace -- native $scene && perfctr report >traced &&
			PERFCTR_SUMMARY=1 native $scene 2>summed || return
		awk -v loose="${loose:-1}" '
		function near(a, b, calls) { return (a > b ? a - b : b - a) <= (2 * calls + 100 + b / 200) * loose }
		$3 !~ /s$/ || $1 !~ /^[0-9]+$/ { next }
		{ row = $0; sub(/^ *([^ ]+ +){9}[^ ]+/, "", row) }
		FILENAME == "traced" { calls[row] = $1; total[row] = $6; own[row] = $7; left++; next }
		$1 == calls[row] && near($6, total[row], $1) && near($7, own[row], $1) { left--; seen++; next }
		{ print; print "traced:", calls[row], total[row], own[row]; left = 1e9 }
		END { exit left || !seen }' traced summed || return
	done
}

packed_records_survive_jumps_and_kills()
{
	perfctr trace -- native time_outs 100 && each 4 'name != "after" || $9 == 1000' &&
		! perfctr trace -- native killed 12345 && each 2 'name != "leaf" || $9 == 12345' &&
		perfctr trace -- native deep 1024 && each 1025 '$9 == 1'
}

# A packed reading looks at 32 bits of each counter.
counts_pass_32_bits()
{
	perfctr trace -- native long_run && each 3 '
		name == "long" ? near(total, 4500000000, 50) :
		name == "step" ? near(total, 1000000, 5) : near(own, 0, 50000)'
}

summary_is_exact()
{
	PERFCTR_SUMMARY=1 native nested 64 2>&1 | awk -v slack=$((50 * ${loose:-1})) '{ print }
	function near(sum, each) { return sum >= 64 * (each - slack) && sum <= 64 * (each + slack) }
	$1 == 64 && near($6, $(NF - 1)) && near($7, $NF) { good++ }
	END { exit good != 4 }'
}

# A turn has 102 instructions of its own, and the calls cost from 150 to 1000.
# A begin whose domain must be looked up takes a longer way to its first reading.
cost_of_every_call_is_subtracted()
{
	perfctr trace --domains default -- native turns 5000 && each 8 '
		name == "empty" ? total < 20 * loose :
		name == "allocations" ||
		near(total / 5000, 102, name ~ /named|other/ ? 40 : 6)'
}

# The reference is the same loop without the shim.
cost_of_the_shim_is_subtracted()
{
	perfctr trace -- native turns 500 &&
		plain=$(perfctr report -f csv | awk -F, '$5 == "allocations" { print $18 }') &&
		perfctr trace --memory -- native turns 500 &&
		each 9 'name != "allocations" || near(total, '"$plain"', 500 * 70)'
}

itt_tasks_have_counts()
{
	perfctr trace -- itt known 100 && each 2 'as_named(70)'
}

only_live_tasks_of_one_thread_have_counts()
{
	perfctr trace -- itt spans && each 7 '
		name == "handed over" ? total == "" :
		name == "second" ? near(total, 320000, 1000) : total != ""' &&
		perfctr trace -- itt times && each 6 '(name == "live") == (total != "")'
}

too_many_counters_are_refused()
{
	! perfctr trace -e r8,r8,r8,r8,r8,r8,r8,r8 -- touch ran && [ ! -e ran ]
}

faults_are_counted_on_threads_and_after_fork()
{
	perfctr trace -e page-faults,tsc -- native faults 4 && each 12 'as_named(3) && $20 > 0'
}

# These events need the kernel, and no descriptor can go beyond the limit.
threads_leave_the_program_its_descriptors()
{
	# shellcheck disable=SC3045
	ulimit -n 128 && perfctr trace -e page-faults -- native crowd 130 2>&1 | grep 'ulimit -Hn' &&
		each 130 1 && perfctr report | grep 'waiting .8 counted'
}

program_may_close_our_descriptors()
{
	export LSAN_OPTIONS=detect_leaks=0
	perfctr trace -e page-faults -- native daemon_child && each 4 'as_named(3)' &&
		perfctr trace -e page-faults -- native robbed &&
		each 3 'name == "robbed" ? $12 == "lost" && total == "" : as_named(3)'
}

full_disk_stops_the_recording_alone()
{
	mkdir small && mount -t tmpfs -o size=256k small small || return
	perfctr trace -e tsc -o small/trace -- native many 20000 2>log &&
		grep 'recording stops.*No space' log &&
		perfctr report -i small/trace 2>log | grep ' leaf$' &&
		grep 'stopped early: No space' log
	status=$?
	umount small
	return "$status"
}

tests='faults_are_counted_on_threads_and_after_fork'
if [ "$1" = exact ]; then
	check regions_with_three_events_are_exact \
		regions_are_exact_on_64_threads -e instructions,cycles,page-faults
	tests="$tests regions_are_exact_on_64_threads summary_is_exact
		every_form_of_reading_is_exact summary_agrees_with_the_report
		names_beyond_the_packed_ones_are_exact packed_records_survive_jumps_and_kills
		counts_pass_32_bits cost_of_stacks_is_subtracted
		cost_of_every_call_is_subtracted cost_of_the_shim_is_subtracted
		itt_tasks_have_counts only_live_tasks_of_one_thread_have_counts
		too_many_counters_are_refused"
else
	tests="$tests threads_leave_the_program_its_descriptors
		program_may_close_our_descriptors full_disk_stops_the_recording_alone"
fi
for test in $tests; do
	if [ -n "$loose" ] && [ "$test" = cost_of_the_shim_is_subtracted ]; then
		skip "$test" "ASan has an allocator of its own"
	else
		check "$test" "$test"
	fi
done
finish
