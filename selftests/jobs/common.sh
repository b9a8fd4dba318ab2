# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=sh disable=SC2016,SC2034
# shellcheck source=selftests/tool/helpers.sh
. ../tool/helpers.sh

top=/sys/fs/cgroup

# about MILLIONS: a jq filter for so many instructions, and a program's start.
about()
{
	echo "(. / 1e6 | . >= $1 and . < $1 + ${2-0.9})"
}

# inside CGROUP COMMAND...
echo 'echo $$ >"/sys/fs/cgroup/$1/cgroup.procs"; shift; exec "$@"' >"/tmp/inside.$$"
inside="sh /tmp/inside.$$"

remove_cgroups()
{
	find $top -mindepth 1 -depth -type d -exec rmdir {} +
}
