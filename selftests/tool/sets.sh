#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# perfctr sets and perfctr watch.
# shellcheck source=selftests/tool/helpers.sh
. ./helpers.sh

quietly="perfctr stat -o /dev/null"

# Starts a watch that writes to the file seen.
start_watch()
{
	"$@" perfctr watch --format json >seen 2>banner &
	watcher=$!
	clean_up() { kill $watcher; }
	eventually grep -q Watching banner
}

# Ends it, and makes an array in the file out.
stop_watch()
{
	kill -INT $watcher
	wait $watcher
	jq -s . seen | tee out
}

sets_shows_owner_target_events_and_totals()
{
	exits 0 $as_user $quietly -e instructions,r11 \
		sh -c 'echo $$ >pid; work 30; perfctr sets --format json'
	holds ".sets | length == 1 and (.[0] | .uid == 1000 and .inherited and
		.target == \"thread\" and .target_id == $(cat pid))"
	holds '.sets[0].events | map(.name) == ["instructions", "r11"] and
		(.[0].value / 1e7 | floor == 3 or (. > 3 and env.SANITIZE == "1"))'
	exits 0 $quietly -a -e cycles:k perfctr sets
	grep -qE '^set .* user root\) on (CPU 0|2 CPUs)$' out
	grep -q '[0-9]  cycles:k$' out
	exits 0 $quietly -e cycles,cs perfctr sets --format csv
	awk -F, 'NF != 17 { exit 1 } END { exit NR != 3 }' out
}

a_user_does_not_see_roots_sets()
{
	exits 0 $quietly -a -e cycles $as_user perfctr sets --format json
	holds '.sets == []'
}

watch_reports_creation_and_the_final_totals()
{
	start_watch $as_user
	$quietly -e cycles true
	$as_user perfctr stat -j -o counted -e instructions work 5
	stop_watch
	# The first set is the tool's trial of its event.
	holds 'map(.state) == ["created", "ended", "created", "ended"]'
	holds ".[3].events[0].value == $(jq '.events[0].value' counted)"
}

watch_reports_a_lost_counter()
{
	start_watch
	$quietly --exact -e instructions sh -c \
		"$quietly -a --exact -e $(repeat "$(by_arch 6 5)" instructions) work 5; sleep 3"
	stop_watch
	holds 'any(.state == "lost" and .events[0].status == "lost")'
}

watch_survives_an_overrun_and_says_so()
{
	buffer=/proc/sys/net/core/rmem_max
	old_size=$(cat $buffer)
	echo 8192 >$buffer
	start_watch
	echo "$old_size" >$buffer
	kill -STOP $watcher
	$quietly -r 30 -e cs true
	kill -CONT $watcher
	eventually grep -q "notices were lost" banner
	sleep 1
	$quietly -e cycles true
	stop_watch
	holds '.[-1].events[0].name == "cycles"'
}

run_tests \
	sets_shows_owner_target_events_and_totals \
	a_user_does_not_see_roots_sets \
	watch_reports_creation_and_the_final_totals \
	watch_reports_a_lost_counter \
	watch_survives_an_overrun_and_says_so
