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

guest_has_pmu()
{
	[ "$(cat /sys/class/misc/perfctr/nr_core_pmus 2>/dev/null)" -gt 0 ] 2>/dev/null
}

# by_arch ON-ARM64 ON-X86-64: prints one of them.
by_arch()
{
	if [ "$(uname -m)" = aarch64 ]; then echo "$1"; else echo "$2"; fi
}

# A program's start takes more or fewer instructions as its addresses vary.
with_fixed_addresses()
{
	linux64 -R "$@"
}

# leave_out NAME: another run of this script must have it.
leave_out()
{
	echo "# left out: $1"
}

finish()
{
	echo "1..$tap_count"
	exit "$tap_failed"
}
