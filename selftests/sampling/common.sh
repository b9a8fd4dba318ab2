# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=sh disable=SC2034
# What the scripts here share.
# shellcheck source=../tap.sh
. "$TAP_SH"

here=$PWD
work=$here/workload
# Five to ten thousand samples a second, on the default event.
if guest_has_pmu; then
	rate=-c100003 exact=true steps=3000000
else # by time, in which starting a program is slow
	rate=-F5000 exact=false steps=30000000
fi

# share NAME [OPTION]...: its percentage of perf.data, by perfctr report.
share()
{
	name=$1
	shift
	perfctr report -f csv "$@" |
		awk -F, -v name="$name" '$6 == name { sum += $2 } END { print sum + 0 }'
}

# field COLUMN [FUNCTION]: from that function's row of perf.data, or the first.
field()
{
	perfctr report -f csv | awk -F, -v column="$1" -v name="${2-}" '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == column) at = i; next }
		name == "" || $6 == name { print $at; exit }'
}

# perf_share NAME: as share, by perf report.
perf_share()
{
	perf report --stdio --no-children -g none -s sym |
		awk -v name="$1" '$3 == name { sum += $1 } END { print sum + 0 }'
}

samples()
{
	perfctr report | sed -n '1s/.*: \([0-9]*\) sample.*/\1/p'
}

between()
{
	awk "BEGIN { exit !($1 <= $2 && $2 <= $3) }"
}

# Starts a busy process with two threads, as $busy, until the test ends.
start_busy()
{
	mkfifo ready
	"$work" endless 100000 >ready 2>&- &
	busy=$!
	clean_up() { kill "$busy"; }
	cat ready
}

wait_for_samples()
{
	until [ -e perf.data ] && [ "$(samples 2>/dev/null)" -gt 20 ]; do
		sleep 0.05
	done
}
