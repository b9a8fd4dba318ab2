#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# perfctr list and perfctr info.
# shellcheck source=selftests/tool/helpers.sh
. ./helpers.sh

what_is_called_available_opens()
{
	for who in '' "$as_user"; do
		$who perfctr list --format json >out
		jq -r '.names[] | select(.status == "available") |
			(if .kind == "metrics" then "-M" else "-e" end) + .name' out >names
		grep -qx -- -etask-clock names
		$who xargs -n 16 sh -c 'perfctr stat "$@" true 2>report' sh <names
		rm report
	done
}

what_is_called_unsupported_does_not_open()
{
	perfctr list --format csv generic | grep ',not supported,' | head -n 3 >names
	[ -s names ]
	while IFS=, read -r name _; do
		exits 1 perfctr stat -e "$name" true
	done <names
}

patterns_pick_names_and_show_descriptions()
{
	exits 0 perfctr list PAGE-F
	grep -q '^  page-faults  *available  *Page faults$' out
	[ "$(grep -c '^  ' out)" = 1 ]
	[ "$(perfctr list --raw-dump 'm??or-*' | xargs)" = "minor-faults major-faults" ]
	exits 0 perfctr list --format json generic metrics
	holds 'all(.names[]; .description != "") and any(.names[]; .name == "ipc")'
	refused 1 "no event or metric matches 'zzz'" perfctr list zzz
}

info_agrees_with_sysfs()
{
	exits 0 $as_user perfctr info --format json
	for key in driver_version cpu_name cpu_type cpu_khz cpus_online; do
		holds ".$key | tostring == \"$(cat /sys/class/misc/perfctr/$key)\""
	done
	holds ".max_sets == $(cat /sys/module/perfctr/parameters/max_sets)"
}

stat_has_defaults_with_any_pmu_or_none()
{
	counts -d true
	holds 'any(.events[]; .name == "task-clock" and .value > 0)'
}

run_tests \
	what_is_called_available_opens \
	what_is_called_unsupported_does_not_open \
	patterns_pick_names_and_show_descriptions \
	info_agrees_with_sysfs \
	stat_has_defaults_with_any_pmu_or_none
