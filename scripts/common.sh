# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash
# What the build and test scripts share. Source it.

set -euo pipefail

top=$(realpath "${BASH_SOURCE[0]%/*}/..")
cache=${PERFCTR_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/perfctr}
mkdir -p "$cache"
# shellcheck disable=SC2034
host_arch=$(uname -m | sed s/aarch64/arm64/)
host_release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
# The guests' kernels. The last is the newest in Debian 13's backports.
# shellcheck disable=SC2034
kernels=(5.10 6.1 6.12 latest)

say()
{
	printf '%s\n' "$*" >&2
}

die()
{
	say "${0##*/}: $*"
	exit 125
}

packages_of()
{
	sed 's/#.*//' "$@" | grep -o '[^[:space:]]\+' | sort -u
}

# The packages in every file of that name in the tree.
packages_in()
{
	find "$top" \( -name build -o -name .git \) -prune -o -name "$1" \
		-exec cat {} + | packages_of -
}

# need_debian [PACKAGE]...: guests are made from Debian's packages, with its tools.
need_debian()
{
	[[ $host_release != bookworm && $host_release != trixie ]] || return 0
	say "${0##*/}: the guests need Debian 12 or 13; run this in a container of either."
	[ $# = 0 ] || say "It would install these Debian packages there:" "$(echo "$*" | fmt)"
	exit 125
}

# Holds a lock on the file until the script ends.
lock()
{
	local fd

	exec {fd}>"$1"
	flock "$fd"
}
