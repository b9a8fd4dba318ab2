#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# The Debian packages of both architectures, and the module from their source.
# shellcheck source=common.sh
. ./common.sh
root=$scratch/root
native=$scratch/$arch
other=$(by_arch x86_64 arm64)
other_in_debian=$(by_arch amd64 arm64)
cache=${PERFCTR_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/perfctr}
headers=$cache/kernel/$arch-6.1/build
# Not in host.packages, which "make demo" would wait for.
"$top/scripts/deps" build-essential debhelper dh-dkms dkms lintian || exit
"$top/scripts/fetch" kernel "$arch" 6.1 || exit
release=$(sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' "$headers/include/generated/utsrelease.h")

# build_packages ARCH OPTION...: and unpacks each into a directory of its name.
build_packages()
{
	copy_tree "$1" && shift &&
		DEB_BUILD_OPTIONS=noautodbgsym DPKG_DEB_COMPRESSOR_TYPE=gzip \
			DPKG_DEB_COMPRESSOR_LEVEL=1 \
			dpkg-buildpackage -b --no-sign --no-pre-clean "$@" &&
		cd .. && mkdir unpacked &&
		for package in *.deb; do
			dpkg-deb -x "$package" "unpacked/${package%%_*}" || return
		done
}

packages_build()
{
	build_packages "$arch" && mkdir "$root" && cp -a unpacked/*/* "$root"
}

# depends_of DIRECTORY PACKAGE
depends_of()
{
	dpkg-deb -f "$1/$2"_*.deb Depends | sed 's/, /\n/g'
}

packages_that_link_together_need_the_same_version()
{
	needs_between "$native/unpacked" | tee "$scratch/needs" |
		grep -x 'perfctr libperfctr-profile1' || return
	while read -r user library; do
		echo "$user needs $library"
		depends_of "$native" "$user" | grep -xF "$library (= $version)" || return
	done <"$scratch/needs"
	# The jar calls the JNI library, and may outlast a rebuild of it.
	depends_of "$native" libperfctr-java | grep -F "libperfctr-profile1 (<< $version.1~)"
}

# contents_of DIRECTORY: the files and the dependencies, less what names the CPU.
contents_of()
{
	for package in "$1"/unpacked/*; do
		[ "${package##*/}" != lib32perfctr5 ] || continue
		find "$package" ! -type d ! -path '*/.dwz/*' -printf "${package##*/} has %P\n"
		depends_of "$1" "${package##*/}" | sed "s/ (>=.*//; s/^/${package##*/} needs /"
	done | sed 's/[^/]*-linux-gnu/TRIPLET/' | sort
}

cross_built_packages_match_the_native_ones()
{
	contents_of "$native" >"$scratch/native" &&
		contents_of "$scratch/$other" | diff "$scratch/native" - &&
		ls "$scratch/$other/perfctr_${version}_$other_in_debian.deb" &&
		readelf -h "$scratch/$other/unpacked/perfctr/usr/bin/perfctr" |
		grep "Machine:.*$(by_arch X86-64 AArch64)"
}

packaged_tool_runs()
{
	LD_LIBRARY_PATH=$(echo "$root"/usr/lib/*-gnu) "$root/usr/bin/perfctr" --help &&
		[ -s "$root/usr/share/bash-completion/completions/perfctr" ]
}

adapters_and_cmake_files_are_packaged()
{
	cd "$native/unpacked" &&
		ls libperfctr-profile1/usr/lib/*/libperfctr-likwid.so.1 \
			libperfctr-profile1/usr/lib/*/libperfctr-ompt.so.1 \
			libperfctr-dev/usr/lib/*/libperfctr-likwid.so &&
		grep -F '/../../include"' libperfctr-dev/usr/lib/*/cmake/perfctr/perfctr-config.cmake
}

# device_goes_to_the_group_at_boot RULES-DIRECTORY MODULES-LOAD-DIRECTORY
device_goes_to_the_group_at_boot()
{
	grep 'GROUP="perfctr", MODE="0660"' "$1/60-perfctr.rules" &&
		grep -x perfctr "$2/perfctr.conf"
}

package_makes_the_group_before_the_module()
{
	dpkg-deb -I "$native"/perfctr-dkms_*.deb postinst | tr -d '\n' |
		grep 'groupadd .* perfctr.*/dkms/common\.postinst'
}

dkms_builds_the_packaged_source()
{
	tree=$scratch/dkms/perfctr/$version
	mkdir "$scratch/dkms"
	# The kernel names its own compiler, which a newer host lacks.
	PATH=$PATH:$cache/tools/bookworm/usr/bin KCFLAGS=-g0 \
		dkms build "perfctr/$version" -k "$release" -j 1 \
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
check lintian_finds_no_error lintian --fail-on error "$native"/*.changes
check packages_cross_build build_packages "$other" --host-arch "$other_in_debian" \
	--no-check-builddeps
check device_goes_to_the_group_at_boot device_goes_to_the_group_at_boot \
	"$(find "$root" -name rules.d)" "$root/usr/lib/modules-load.d"
for test in packaged_tool_runs package_makes_the_group_before_the_module \
	adapters_and_cmake_files_are_packaged \
	packages_that_link_together_need_the_same_version \
	cross_built_packages_match_the_native_ones dkms_builds_the_packaged_source \
	install_module_puts_it_where_modprobe_looks; do
	check "$test" "$test"
done
finish
