#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2317,SC2016
# Where perfctr record puts its file, and what it leaves alone.
. ./common.sh

is_complete()
{
	perfctr report -f json -i "$1" | grep '"state": "complete"'
}

runs_that_share_a_name_keep_their_results()
{
	for run in 1 2 3; do
		perfctr record -o same sh -c 'touch started.$1
			until [ -e started.1 -a -e started.2 -a -e started.3 ]; do sleep 0.01; done
			exec "./$1" brief 1000000' sh "$run" 2>said."$run" &
		ln -s "$work" "$run"
	done
	wait
	for run in 1 2 3; do
		file=$(sed -n 's/.* samples to \([^,]*\).*/\1/p' said."$run")
		perfctr report -i "$file" -f folded | grep "^$run;heavy "
	done
	[ "$(echo same*)" = "same same.1 same.2" ]
}

other_files_stay()
{
	echo notes >notes
	refused 1 'notes exists and is not a recording' perfctr record -o notes touch ran
	perfctr record -o p true
	refused 1 'is an input' perfctr record -o p perfctr report -i p
	echo notes >p.old
	refused 1 'p.old, which is not a recording' perfctr record -o p touch ran
	[ "$(cat notes p.old | xargs)" = "notes notes" ]
	[ ! -e ran ]
	is_complete p
}

links_and_descriptors_are_written_through()
{
	ln -s target link
	perfctr record -o link true
	[ -L link ]
	is_complete target
	perfctr record -o /dev/stdout "$work" brief 1000000 >redirected
	perfctr record -o /dev/stdout "$work" brief 1000000 | cat >perf.data
	[ -L /dev/stdout ]
	is_complete redirected
	is_complete perf.data
	[ "$(perf_share heavy)" = "$(share heavy)" ]
}

run_tests runs_that_share_a_name_keep_their_results other_files_stay \
	links_and_descriptors_are_written_through
