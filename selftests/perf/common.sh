# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=sh
# The tests start as root, so that they can set perf_event_paranoid.
# shellcheck source=selftests/tap.sh
. "$TAP_SH"

PATH=$PWD:$PWD/../common:$PATH

# at_level PARANOID COMMAND...: as an ordinary user.
at_level()
{
	echo "$1" >/proc/sys/kernel/perf_event_paranoid
	shift
	/bin/setpriv --reuid user --regid user --init-groups linux64 -R "$@"
}

natively()
{
	at_level 2 "$@"
}

# through [OPTION]... COMMAND...
through()
{
	at_level 3 perfctr run "$@"
}

clean_up()
{
	echo 3 >/proc/sys/kernel/perf_event_paranoid
}
