# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=sh disable=SC2034 source=tap.sh
# What the tests of installing share. They install nothing on this machine, and
# load nothing.
. "$TAP_SH"
top=$(realpath ../..)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
PATH=$PATH:/usr/sbin:/sbin
arch=${BUILD##*/}
version=$(sed -n 's/.*PERFCTR_VERSION "\(.*\)"/\1/p' "$top/include/uapi/linux/perfctr.h")

# copy_tree ARCH: enters a copy of the source with the objects that are there
# already. "make check-deb" and "make check-system" compile afresh.
copy_tree()
{
	built=${BUILD%/*}/$1
	copy=$scratch/$1/source
	mkdir -p "$built" "$copy/build/$1" &&
		flock "$built/lock" make -sC "$top" ARCH="$1" OUT="${built#"$top"/}" user &&
		tar -cC "$top" --exclude=./build --exclude=./.git . | tar -xC "$copy" &&
		tar -cC "$built" --exclude=obj/selftests --ignore-failed-read obj lib32 share |
		tar -xC "$copy/build/$1" &&
		cd "$copy" || return
}

# needs_between DIRECTORY: each of its subdirectories is an unpacked package.
# Prints "A B" wherever a file of A is linked with a library of B.
needs_between()
(
	cd "$1" || exit
	for user in *; do
		find "$user" -type f \( -path '*/bin/*' -o -name '*.so*' \) -exec readelf -d {} + |
			sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | sort -u | while read -r library; do
			find . -name "$library" | cut -d/ -f2 | sed "/^$user\$/d; s/^/$user /"
		done
	done | sort -u
)
