# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=sh
# Sourced by each script here. A test is a function that stops at its first
# failing command, and runs in an empty directory. A script's arguments choose
# some of its tests, by a part of their names.

# shellcheck source=selftests/tap.sh
. "$TAP_SH"

here=$PWD
chosen=$(printf '%s\n' "$@")
PATH=$here:$here/../common:$PATH

in_scratch()
{
	scratch=$(mktemp -d)
	chmod 777 "$scratch"
	cd "$scratch" || return
	set -ex
	# shellcheck disable=SC2064
	trap "set +e; clean_up; cd /; rm -rf $scratch" EXIT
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

# A shell ignores "set -e" inside a condition, so each test gets its own shell.
run_tests()
{
	if [ -n "${ONE_TEST-}" ]; then
		in_scratch "$ONE_TEST"
		exit
	fi
	for name; do
		reason=$(reason_to_skip "$name")
		if ! echo "$name" | grep -qF "$chosen"; then
			leave_out "$name"
		elif [ -n "$reason" ]; then
			skip "$name" "$reason"
		else
			check "$name" env ONE_TEST="$name" sh "$0"
		fi
	done
	finish
}

on_debug_kernel()
{
	[ -e /sys/module/kmemleak ]
}

# A command prefix.
# shellcheck disable=SC2034
as_user="/bin/setpriv --reuid user --regid user --init-groups"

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

# refused STATUS WORDS COMMAND...
refused()
{
	code=$1 words=$2
	shift 2
	exits "$code" "$@"
	grep -qF -- "$words" err
}

# holds FILTER [FILE]: jq finds it true of the file out.
holds()
{
	jq -en "input | ($1)" "${2-out}"
}

# counts ARGUMENT...: perfctr stat, with JSON in the file out.
counts()
{
	exits 0 perfctr stat -j -o - "$@"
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

# repeat COUNT EVENT: a list.
repeat()
{
	yes "$2" | head -n "$1" | tr '\n' ,
}
