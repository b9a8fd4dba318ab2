# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=sh
# The runner of all shell tests, which prints TAP. Source it, and either give
# run_tests some functions, or call check and skip and end with finish.

tap_count=0
tap_failed=0
tap_chosen=$*

# tap_result NAME STATUS OUTPUT
tap_result()
{
	tap_count=$((tap_count + 1))
	if [ "$2" = 0 ]; then
		echo "ok $tap_count $1"
	else
		printf '%s\n' "$3" | tail -n 60 | sed 's/^/# /'
		echo "not ok $tap_count $1"
		tap_failed=1
	fi
}

# check NAME COMMAND...: runs in a subshell; its output is shown if it fails.
check()
{
	tap_name=$1 tap_status=0
	shift
	tap_output=$("$@" 2>&1) || tap_status=$?
	tap_result "$tap_name" "$tap_status" "$tap_output"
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

# kernel_is_before MAJOR MINOR
kernel_is_before()
{
	uname -r | awk -F. "{ exit !(\$1 < $1 || (\$1 == $1 && \$2 < $2)) }"
}

# Can the module follow perf's counters on this kernel? See guest_can_follow_perf().
can_read_fast()
{
	[ -e /proc/sys/kernel/ftrace_enabled ] && ! kernel_is_before 5 17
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

finish()
{
	echo "1..$tap_count"
	exit "$tap_failed"
}

tap_in_scratch()
{
	HOME=$(mktemp -d) && chmod 777 "$HOME" && cd "$HOME" || exit
	# shellcheck disable=SC2064
	trap "set +e; clean_up; cd /; rm -rf $HOME" EXIT
	set -ex
	"$1"
}

# A test redefines this to undo what it changed.
clean_up()
{
	:
}

# A script redefines this to print why the test that is named cannot run here.
reason_to_skip()
{
	:
}

tap_is_chosen()
{
	for tap_word in ${tap_chosen:-$1}; do
		case $1 in *"$tap_word"*) return ;; esac
	done
	return 1
}

# run_tests FUNCTION...: each runs in an empty directory, which is its HOME, and
# stops at its first failing command. The script's arguments choose some of them,
# by a piece of their names; another run must have those that are left out.
run_tests()
{
	for tap_name; do
		tap_reason=$(reason_to_skip "$tap_name")
		if ! tap_is_chosen "$tap_name"; then
			echo "# left out: $tap_name"
		elif [ -n "$tap_reason" ]; then
			skip "$tap_name" "$tap_reason"
		else
			# Not through check: a shell ignores "set -e" before "||".
			tap_output=$(exec 2>&1; tap_in_scratch "$tap_name")
			tap_result "$tap_name" $? "$tap_output"
		fi
	done
	finish
}

# exits STATUS COMMAND...: leaves its output in the files out and err.
exits()
{
	wanted=$1
	shift
	status=0
	sh -c 'exec "$@" >out 2>err' sh "$@" || status=$?
	cat out err
	[ "$status" = "$wanted" ]
}

# refused STATUS WORDS COMMAND...: the words are on its standard error.
refused()
{
	code=$1 words=$2
	shift 2
	exits "$code" "$@"
	grep -qF -- "$words" err
}

# Waits, for two minutes at most, until the command succeeds.
eventually()
{
	deadline=$(($(date +%s) + 120))
	until "$@"; do
		[ "$(date +%s)" -lt $deadline ]
		sleep 0.1
	done
}
