#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# Builds the module through DKMS for a packaged kernel. Nothing is loaded.
# shellcheck disable=SC2317 source=tap.sh
. "$TAP_SH"
top=$(realpath ../..)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
PATH=$PATH:/usr/sbin:/sbin
arch=${BUILD##*/}
headers=${PERFCTR_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/perfctr}/kernel/$arch-6.1/build
"$top/scripts/fetch" kernel "$arch" 6.1 || exit
release=$(sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' "$headers/include/generated/utsrelease.h")

dkms_builds_the_module()
{
	source=$(basename "$scratch"/usr/src/perfctr-*)
	mkdir "$scratch/dkms"
	dkms build "perfctr/${source#*-}" -k "$release" --kernelsourcedir "$headers" \
		--sourcetree "$scratch/usr/src" --dkmstree "$scratch/dkms" ||
		{ cat "$scratch"/dkms/perfctr/*/build/make.log && return 1; }
	modinfo -F vermagic "$scratch/dkms/perfctr/${source#*-}/$release"/*/module/perfctr.ko |
		grep "^$release "
}

device_goes_to_the_group_at_boot()
{
	grep 'GROUP="perfctr", MODE="0660"' "$scratch/etc/udev/rules.d/60-perfctr.rules" &&
		grep -x perfctr "$scratch/etc/modules-load.d/perfctr.conf"
}

check source_installs make -sC "$top" install-dkms DESTDIR="$scratch"
check device_goes_to_the_group_at_boot device_goes_to_the_group_at_boot
check dkms_builds_the_module dkms_builds_the_module
finish
