#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# Pause and resume, under perfctr stat and compare.
# shellcheck source=selftests/jobs/common.sh
. ./common.sh

a_pause_is_left_out()
{
	for exact in '' --exact --per-thread; do
		counts $exact -e instructions paced 3 pause 50 sleep resume 4 pause 9
		holds "(.events[0] | .status == \"exact\" and (.value | $(about 7))) and
			.elapsed < 0.04 and .missed_paused_percent > 70"
	done
}

counting_can_start_paused()
{
	counts --paused -r 2 -e instructions paced 50 resume 4 pause 9
	holds ".events[0].value | $(about 4 "$(by_arch 0.003 0.001)")"
	exits 0 perfctr compare -r 2 --paused -e instructions --fail-above 0.1 \
		'paced 1 resume 5 pause' 'paced 30 resume 5 pause'
}

a_pause_ends_with_its_process()
{
	counts -e instructions sh -c 'paced pause 50; paced 6; true'
	holds ".events[0] | .status == \"exact\" and (.value | $(about 6 2))"
	counts -e instructions sh -c 'paced pause die; paced 6; true'
	holds '.events[0].status == "partial" and (.left_out | test("paced"))'
}

work_beside_a_pause_makes_the_count_partial()
{
	counts -e instructions sh -c 'paced sleep 20 & paced pause sleep sleep sleep resume; wait'
	holds '.events[0].status == "partial"'
}

run_tests \
	a_pause_is_left_out \
	counting_can_start_paused \
	a_pause_ends_with_its_process \
	work_beside_a_pause_makes_the_count_partial
