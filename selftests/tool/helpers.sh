# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=sh
# What the scripts here share.

# shellcheck source=selftests/tap.sh
. "$TAP_SH"

here=$PWD
PATH=$here:$here/../common:$PATH

on_debug_kernel()
{
	[ -e /sys/module/kmemleak ]
}

# A command prefix.
# shellcheck disable=SC2034
as_user="/bin/setpriv --reuid user --regid user --init-groups"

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

# repeat COUNT EVENT: a list.
repeat()
{
	yes "$2" | head -n "$1" | tr '\n' ,
}
