#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# As root, where time is exact: perfctr trace --switches, run by an ordinary user.
# shellcheck disable=SC2317,SC2016,SC2094 source=tap.sh
. "$TAP_SH"
PATH=$PWD:$PATH
limit=/sys/module/perfctr/parameters/max_ring_kb
usual_limit=$(cat $limit)

as_user()
{
	/bin/setpriv --reuid user --regid user --init-groups "$@"
}

trace()
{
	as_user perfctr trace -q --switches "$@"
}

# fields NAME...: those columns of the CSV on standard input.
fields()
{
	awk -F, -v wanted="$*" '
	{ gsub(/"[^"]*"/, "text") }
	NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
	{
		count = split(wanted, names, " ")
		for (i = 1; i <= count; i++)
			printf "%s%s", $column[names[i]] == "" ? "-" : $column[names[i]], i < count ? " " : "\n"
	}'
}

splits()
{
	perfctr report -f csv | fields name running_ns waiting_ns sleeping_ns ns
}

# Each phase in the file "known" has its three times, within 1% of its length.
is_as_known()
{
	splits | tee /dev/stderr | awk '
	NR == FNR { known[$1] = $0; left++; next }
	$1 in known {
		split(known[$1], wanted, " ")
		for (i = 2; i <= 4; i++)
			if ($i == "-" || $i > wanted[i] + $5 / 100 || $i < wanted[i] - $5 / 100)
				wrong = 1
		wrong += $2 + $3 + $4 != $5
		left--
	}
	END { exit wrong || left || NR == FNR }' known -
}

clean_up()
{
	echo "$usual_limit" >"$limit"
	echo 0 >/proc/sys/fs/suid_dumpable
}

known_phases_are_split_within_1_percent()
{
	trace phases known >known
	cat known
	is_as_known
	# The phases that are about waiting did wait.
	[ "$(awk '$3 > 10000000' known | wc -l)" = 2 ]
	exits 0 perfctr report
	grep -q 'self  *running  *waiting  *sleeping ' out
	[ ! -s err ]
	[ "$(splits | wc -l)" = 5 ]
	perfctr report -f json | grep -q '"name": "sleeps".*"sleeping_ns": 100[0-9]\{6\},'

	# The timeline has the same sleep, on the same thread.
	perfctr export -f csv -o - | fields domain name tid ns >items
	tid=$(awk '$2 == "sleeps" { print $3 }' items)
	grep -q "^sched sleeping $tid 100[0-9]\{6\}$" items
	grep -q '^sched waiting for a CPU' items
	for format in chrome btf dgml dot qt; do
		exits 0 perfctr export -f "$format" -o -
		grep -q sleeping out
	done
}

programs_that_a_script_runs_are_followed()
{
	trace sh -c 'phases naps; :' >known
	is_as_known
	# An earlier trace with switches is still known for a trace.
	trace sh -c 'exec phases naps' >known
	is_as_known
	[ -s perfctr.trace.old/switches ]
}

region_that_never_ends_sleeps_to_the_end()
{
	exits 137 perfctr trace --switches phases killed
	# The thread has 200 ms, less the time to open its counters.
	if kernel_is_before 6 1; then least=170e6; else least=190e6; fi
	splits | awk -v least="$least" '{ print }
		$1 == "never_ends" && $4 > 0.99 * $5 && $5 > least + 0 { found = 1 }
		END { exit !found }'
}

equal_ids_in_two_namespaces_are_told_apart()
{
	perfctr trace --switches phases namespaces >known
	[ "$(wc -l <known)" = 2 ]
	is_as_known
}

lost_switches_spoil_only_their_regions_and_are_told_of()
{
	echo 64 >"$limit"
	trace phases floods 2000 >known 2>said
	grep 'switches that were lost: [1-9]' said
	exits 1 perfctr report
	grep 'switches that were lost: [1-9]' err
	grep 'lost  *lost  *lost .* flood$' out
	splits | grep '^flood - - - '
	is_as_known
}

small_ring_is_drained_in_time()
{
	echo 256 >"$limit"
	exits 0 perfctr trace -q --switches sh -c 'phases ping_pong 5000 >cost; phases naps'
	[ ! -s err ]
	[ "$(wc -c <perfctr.trace/switches)" -gt 160000 ]
	mv out known
	is_as_known
}

program_that_hides_itself_has_no_split()
{
	cp "$(command -v phases)" hidden
	chmod 111 hidden
	trace -e none ./hidden naps
	refused 1 'time is not split' perfctr report
	splits | grep '^sleeps - - - '
}

# With fs.suid_dumpable, a set-id program ends the whole set, and not just its own part.
set_id_program_leaves_no_wrong_split()
{
	cp "$(command -v phases)" privileged
	chmod 4755 privileged
	echo 1 >/proc/sys/fs/suid_dumpable
	trace -e none sh -c './privileged naps; phases naps'
	refused 1 'time is not split' perfctr report
	splits | grep '^sleeps - - - '
}

damaged_file_gives_no_wrong_split()
{
	trace phases naps
	cp perfctr.trace/switches whole
	size=$(wc -c <whole)
	for place in 24 48 66 $((size - 20)); do
		cp whole perfctr.trace/switches
		printf '\377' | dd of=perfctr.trace/switches bs=1 seek="$place" conv=notrunc
		refused 1 'switches is damaged' perfctr report
		splits | grep '^sleeps - - - '
	done
	head -c $((size - 56)) whole >perfctr.trace/switches
	refused 1 'switches is damaged' perfctr report
}

refusals_come_before_the_command()
{
	refused 2 'only one of them' perfctr trace --switches --ring 1 touch ran
	echo 0 >"$limit"
	refused 1 max_ring_kb /bin/setpriv --reuid user --regid user --init-groups \
		perfctr trace --switches touch ran
	[ ! -e ran ]
	[ ! -e perfctr.trace ]
}

run_tests known_phases_are_split_within_1_percent \
	programs_that_a_script_runs_are_followed \
	region_that_never_ends_sleeps_to_the_end \
	equal_ids_in_two_namespaces_are_told_apart \
	lost_switches_spoil_only_their_regions_and_are_told_of \
	small_ring_is_drained_in_time program_that_hides_itself_has_no_split \
	set_id_program_leaves_no_wrong_split \
	damaged_file_gives_no_wrong_split refusals_come_before_the_command
