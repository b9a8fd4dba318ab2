# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=sh
# shellcheck source=selftests/tool/helpers.sh
. ../tool/helpers.sh

# value NAME: of an event or a metric in the file out.
value()
{
	jq --arg name "$1" '(.events + .metrics)[] | select(.name == $name) | .value' out
}

# near A B [SLACK]: within 1%, or within the slack.
near()
{
	awk -v a="$1" -v b="$2" -v slack="${3:-0}" 'BEGIN {
		gap = a > b ? a - b : b - a
		exit !(a != "null" && b != "" && (gap <= 0.01 * (b < 0 ? -b : b) || gap <= slack))
	}'
}

# perf_metric NAME: perf prints one decimal, and needs time if it multiplexes.
perf_metric()
{
	# A newer perf adds the threshold's events, to a group that then never fits.
	plain=$(perf stat -h 2>&1 | grep -o -e --metric-no-threshold || :)
	taskset -c 0 perf stat -x';' --all-user ${plain:+"$plain"} -M "$1" work "${2:-30}" 2>&1 |
		tee /dev/stderr |
		awk -F';' -v name="$1" '$NF ~ name "$" { print $(NF - 1); exit }'
}

# Each of our events that perf knows by the same name counts what perf's counts.
encodings_agree()
{
	unit=${1:+$1/}
	perfctr list --raw-dump native | grep "^${unit}[^:/]*\.[^:]*$" | grep -v SLOTS$ >ours
	perf list --raw-dump pmu | tr ' ' '\n' >known
	sed "s|^$unit||; s|/$||" ours | grep -ixFf known | sed "s|.*|$unit&${unit:+/}|" >both
	[ "$(wc -l <both)" -ge 8 ]
	xargs -n 3 <both | tr ' ' , | while read -r list; do
		taskset -c "$2" perfctr stat -f csv -o counts -e "$list" work 5
		taskset -c "$2" perf stat -x, -o perf --all-user -e "$list" work 5
		grep '^[0-9<]' perf | cut -d, -f1 >theirs
		tail -n +2 counts | cut -d, -f1,2 | tr , ' ' | paste - theirs
	done >pairs
	[ "$(wc -l <pairs)" = "$(wc -l <both)" ]
	while read -r _ ours theirs; do
		near "$ours" "$theirs"
	done <pairs
}
