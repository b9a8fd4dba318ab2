#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# What each rank of a job writes.
# shellcheck source=selftests/jobs/common.sh
. ./common.sh

# ranks COMMAND...: as four tasks of srun, one after another.
ranks()
{
	for rank in ${only-0 1 2 3}; do
		PMI_RANK=$rank PMI_SIZE=4 SLURM_JOB_ID=77 "$@"
	done
}

counts_are_merged_over_ranks()
{
	ranks perfctr stat -e instructions,cycles paced 10x2
	exits 0 perfctr report -j perfctr-stat.77
	holds ".slowest_rank == 2 and .job == \"77\" and (.events[0] | .max_rank == 2 and
		(.value | $(about 70 3)) and (.rank_min | $(about 10)) and (.rank_max | $(about 40)) and
		.imbalance_percent > 120 and .imbalance_percent < 129)"
	(only=1 ranks perfctr stat -e instructions sh -c 'kill -KILL $PPID') || true
	refused 1 'lacks ranks' perfctr report perfctr-stat.77
	grep '^Missing ranks: 1\.$' out
}

samples_are_merged_over_ranks()
{
	ranks perfctr record -q -e cycles:u -c 100003 -o job/ paced 10x3
	exits 0 perfctr report -j job
	holds '.slowest_rank == 3 and .missing_ranks == "" and (.command | index("10x3")) and
		(.events[0].rows[0] | .max_rank == 3 and .rank_max / .rank_min > 3.9)'
}

a_plain_name_is_never_shared()
{
	ranks perfctr stat -e instructions -o out.csv true
	[ "$(echo out*)" = 'out.0.csv out.1.csv out.2.csv out.3.csv' ]
	grep -q ',77,2,true$' out.2.csv
	only=3 ranks env TAG=a/b perfctr stat -o 'deep/%j/%q{TAG}-%h-%r-100%%.json' true
	holds '.rank == 3' "deep/77/a_b-$(hostname)-3-100%.json"
}

a_batch_script_is_no_rank()
{
	exits 0 env ENVIRONMENT=BATCH SLURM_PROCID=0 SLURM_NTASKS=4 SLURM_JOB_ID=5 perfctr stat -o a.json true
	holds '.rank == null and .job == "5"' a.json
	SLURM_PROCID=1 SLURM_NTASKS=4 SLURM_JOB_ID=5 SLURM_STEP_ID=2 perfctr stat true
	holds '.rank == 1 and .nr_ranks == 4' perfctr-stat.5.2/rank-1.json
}

run_tests \
	counts_are_merged_over_ranks \
	samples_are_merged_over_ranks \
	a_plain_name_is_never_shared \
	a_batch_script_is_no_rank
