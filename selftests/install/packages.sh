#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# The Debian packages, and the module from their source. Nothing is installed
# on this machine, and nothing is loaded.
# shellcheck disable=SC2317 source=tap.sh
. "$TAP_SH"
top=$(realpath ../..)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
root=$scratch/root
PATH=$PATH:/usr/sbin:/sbin
arch=${BUILD##*/}
headers=${PERFCTR_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/perfctr}/kernel/$arch-6.1/build
# Not in host.packages, which "make demo" would wait for.
"$top/scripts/deps" build-essential debhelper dh-dkms dkms lintian || exit
"$top/scripts/fetch" kernel "$arch" 6.1 || exit
release=$(sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' "$headers/include/generated/utsrelease.h")

# From the objects that are there already; "make check-deb" compiles afresh.
packages_build()
{
	mkdir -p "$scratch/source/build/$arch" &&
		tar -cC "$top" --exclude=./build --exclude=./.git . |
		tar -x -C "$scratch/source" &&
		cp -a "$BUILD/obj" "$BUILD"/lib3[2] "$scratch/source/build/$arch" &&
		cd "$scratch/source" &&
		DEB_BUILD_OPTIONS=noautodbgsym DPKG_DEB_COMPRESSOR_TYPE=gzip \
			dpkg-buildpackage -b --no-sign --no-pre-clean &&
		for package in ../*.deb; do
			dpkg-deb -x "$package" "$root" || return
		done
}

packaged_tool_runs()
{
	LD_LIBRARY_PATH=$(echo "$root"/usr/lib/*-gnu) "$root/usr/bin/perfctr" --help &&
		[ -s "$root/usr/share/bash-completion/completions/perfctr" ]
}

# device_goes_to_the_group_at_boot RULES-DIRECTORY MODULES-LOAD-DIRECTORY
device_goes_to_the_group_at_boot()
{
	grep 'GROUP="perfctr", MODE="0660"' "$1/60-perfctr.rules" &&
		grep -x perfctr "$2/perfctr.conf"
}

package_makes_the_group_before_the_module()
{
	dpkg-deb -I "$scratch"/perfctr-dkms_*.deb postinst | tr -d '\n' |
		grep 'groupadd .* perfctr.*/dkms/common\.postinst'
}

dkms_builds_the_packaged_source()
{
	version=$(dpkg-deb -f "$scratch"/perfctr-dkms_*.deb Version)
	tree=$scratch/dkms/perfctr/$version
	mkdir "$scratch/dkms"
	KCFLAGS=-g0 dkms build "perfctr/$version" -k "$release" -j 1 \
		--kernelsourcedir "$headers" --sourcetree "$root/usr/src" \
		--dkmstree "$scratch/dkms" || { cat "$tree/build/make.log"; return 1; }
	install -D "$tree/$release"/*/module/perfctr.ko -t "$scratch/out/module"
}

# It is given the module that DKMS has just built.
install_module_puts_it_where_modprobe_looks()
{
	image=$scratch/image
	make -sC "$top" -o module install-module OUT="$scratch/out" \
		KDIR="$headers" DESTDIR="$image" &&
		depmod -b "$image" "$release" &&
		modinfo -b "$image" -k "$release" -F vermagic perfctr | grep "^$release " &&
		device_goes_to_the_group_at_boot "$image/etc/udev/rules.d" \
			"$image/etc/modules-load.d"
}

check packages_build packages_build
check lintian_finds_no_error lintian --fail-on error "$scratch"/*.changes
check device_goes_to_the_group_at_boot device_goes_to_the_group_at_boot \
	"$root/lib/udev/rules.d" "$root/usr/lib/modules-load.d"
for test in packaged_tool_runs package_makes_the_group_before_the_module \
	dkms_builds_the_packaged_source install_module_puts_it_where_modprobe_looks; do
	check "$test" "$test"
done
finish
