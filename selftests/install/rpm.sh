#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# The RPM packages. "make check-system" runs their scripts.
# shellcheck source=common.sh
. ./common.sh
rpms=$scratch/rpms
unpacked=$scratch/unpacked
"$top/scripts/deps" rpm || exit

# query PACKAGE OPTION...
query()
{
	name=$1
	shift
	rpm --dbpath "$scratch/db" -qp "$@" "$rpms/$name.rpm"
}

# The names in BuildRequires are not Debian's.
packages_build()
{
	copy_tree "$arch" &&
		rpmbuild -bb --build-in-place --nodeps --define "_topdir $scratch/top" \
			--define "_dbpath $scratch/db" --define "_rpmdir $rpms" \
			--define '_rpmfilename %%{NAME}.rpm' --define '_binary_payload w1.gzdio' \
			dist/perfctr.spec &&
		for package in "$rpms"/*.rpm; do
			into=$unpacked/$(basename "$package" .rpm)
			mkdir -p "$into" && rpm2cpio "$package" | cpio --quiet -idD "$into" || return
		done
}

version_is_that_of_the_source()
{
	query perfctr --qf '%{VERSION}' | grep -xF "$version"
}

packaged_tool_runs()
{
	LD_LIBRARY_PATH=$(find "$unpacked" -name 'libperfctr*.so.*' -printf '%h:') \
		"$unpacked/perfctr/usr/bin/perfctr" --help
}

packages_that_link_together_need_the_same_version()
{
	needs_between "$unpacked" | tee "$scratch/needs" |
		grep -x 'perfctr libperfctr-profile' || return
	echo libperfctr-java libperfctr-profile >>"$scratch/needs"
	while read -r user library; do
		echo "$user needs $library"
		query "$user" --requires | grep -xE "$library(\(.*\))? = $version-1" || return
	done <"$scratch/needs"
}

libraries_provide_what_programs_ask_for()
{
	query perfctr --requires | grep '^libperfctr.*\.so' | sort >"$scratch/asked" &&
		[ -s "$scratch/asked" ] &&
		! { query libperfctr --provides && query libperfctr-profile --provides; } |
		sort | comm -23 "$scratch/asked" - | grep .
}

# That source is the one that packages.sh gives to DKMS.
dkms_package_has_the_source_and_the_rule()
{
	make -sC "$top" install-dkms DESTDIR="$scratch/dkms" &&
		diff -r "$scratch/dkms/usr/src" "$unpacked/perfctr-dkms/usr/src" &&
		cmp "$top/dist/60-perfctr.rules" \
			"$unpacked/perfctr-dkms/usr/lib/udev/rules.d/60-perfctr.rules"
}

for test in packages_build version_is_that_of_the_source packaged_tool_runs \
	packages_that_link_together_need_the_same_version \
	libraries_provide_what_programs_ask_for dkms_package_has_the_source_and_the_rule; do
	check "$test" "$test"
done
finish
