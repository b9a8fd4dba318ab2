# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=sh
# TAP for shell tests. Source it, call check and skip, and end with finish.

tap_count=0
tap_failed=0

# check NAME COMMAND...: runs in a subshell; its output is shown if it fails.
check()
{
	tap_name=$1
	tap_count=$((tap_count + 1))
	shift
	if tap_output=$("$@" 2>&1); then
		echo "ok $tap_count $tap_name"
	else
		printf '%s\n' "$tap_output" | sed 's/^/# /'
		echo "not ok $tap_count $tap_name"
		tap_failed=1
	fi
}

# skip NAME WHY
skip()
{
	tap_count=$((tap_count + 1))
	echo "ok $tap_count $1 # SKIP $2"
}

finish()
{
	echo "1..$tap_count"
	exit "$tap_failed"
}
