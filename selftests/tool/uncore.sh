#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# The tool on a simulated uncore PMU.
# shellcheck source=selftests/tool/helpers.sh
. ./helpers.sh

an_uncore_event_needs_whole_cpus()
{
	refused 1 "use 'perfctr stat -a'" perfctr stat -e uncore_sim/reads/ true
	counts -a -e uncore_sim/reads/ true
	perfctr list uncore_sim | grep 'needs -a'
	$as_user perfctr list uncore_sim | grep 'not permitted'
}

run_tests an_uncore_event_needs_whole_cpus
