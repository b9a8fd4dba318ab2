#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# "make install" into a scratch prefix, used as a stranger would use it.
# shellcheck source=common.sh
. ./common.sh
prefix=$scratch/prefix
export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"

run_make()
{
	make -sC "$top" OUT="${BUILD#"$top"/}" "$@"
}

# Whether or not the machine has the device, this much needs the library.
example_builds()
{
	cp "$top/examples/self.c" "$scratch" && cd "$scratch" || return
	# shellcheck disable=SC2046
	cc ${1:+-static} self.c $(pkg-config "$@" --cflags --libs libperfctr) -o self &&
		LD_LIBRARY_PATH=$prefix/lib ./self nonsense 2>&1 | grep "unknown event"
}

# All of the archive, so that no library that it needs goes unnamed.
profile_library_links_statically()
{
	# shellcheck disable=SC2046
	echo 'int main(void) { return 0; }' | cc -x c - -x none -o "$scratch/whole" \
		-Wl,--whole-archive "$prefix/lib/libperfctr-profile.a" \
		-Wl,--no-whole-archive $(pkg-config --static --libs libperfctr-profile)
}

# From a prefix that has moved since. A later version is not found.
cmake_finds_the_package()
{
	mkdir "$scratch/project" && cd "$scratch/project" && cp -a "$prefix" moved &&
		cp "$top/examples/regions.cc" "$top/examples/self.c" . || return
	cat >CMakeLists.txt <<-END
		cmake_minimum_required(VERSION 3.13)
		project(user C CXX)
		find_package(perfctr 99 QUIET)
		find_package(perfctr QUIET COMPONENTS nonsense)
		if(perfctr_FOUND)
		  message(FATAL_ERROR "found what is not there")
		endif(perfctr_FOUND)
		find_package(perfctr ${version%.*} REQUIRED COMPONENTS profile likwid)
		add_executable(self self.c)
		target_link_libraries(self perfctr::perfctr)
		add_executable(regions regions.cc)
		target_link_libraries(regions perfctr::profile)
		add_executable(disabled regions.cc)
		target_link_libraries(disabled perfctr::disabled)
	END
	cmake -B out -DCMAKE_PREFIX_PATH="$PWD/moved" && MAKEFLAGS='' cmake --build out &&
		out/self nonsense 2>&1 | grep "unknown event" &&
		ldd out/regions | grep "libperfctr-profile.* => $PWD/moved/" &&
		PERFCTR_SUMMARY=1 out/regions 2>&1 | grep 'sort 1000' &&
		out/disabled && ! ldd out/disabled | grep libperfctr
}

every_header_stands_alone()
{
	find "$prefix/include" -name '*.h' -print0 |
		xargs -0 -n1 cc -fsyntax-only -Wall -Werror -I"$prefix/include" -x c
}

tools_find_their_libraries()
{
	for tool in "$prefix"/bin/*; do
		ldd "$tool" | grep "libperfctr\.so.* => $prefix/" && "$tool" --help || return
	done
}

every_call_and_tool_has_a_manual_page()
{
	missing=0
	for name in $(ls "$prefix/bin") $(nm -D --defined-only "$prefix/lib/libperfctr.so" |
		sed -n '/_slowly/d; s/.* T \([^@]*\).*/\1/p'); do
		man -M "$prefix/share/man" -w "$name" >/dev/null || missing=1
	done
	return "$missing"
}

manual_pages_format_cleanly()
{
	! find "$prefix/share/man" -type f -exec groff -t -man -ww -z {} \; 2>&1 | grep .
}

destdir_stays_out_of_the_files()
{
	run_make install DESTDIR="$scratch/stage" PREFIX=/opt/p &&
		grep -x libdir=/opt/p/lib "$scratch/stage/opt/p/lib/pkgconfig/libperfctr.pc" &&
		! grep -r "$scratch" "$scratch/stage"
}

# An older version and another kernel's module go too. The neighbours stay.
uninstall_leaves_nothing()
{
	stage=$scratch/stage
	neighbours="etc/udev/rules.d/other.rules lib/modules/2/extra/other.ko
		opt/p/include/linux/other.h opt/p/lib/libother.so usr/src/other-1/dkms.conf"
	for file in $neighbours lib/modules/1/extra/perfctr.ko lib/modules/2/extra/perfctr.ko \
		usr/src/perfctr-0.1/dkms.conf; do
		install -D /dev/null "$stage/$file" || return
	done
	run_make install install-dkms DESTDIR="$stage" PREFIX=/opt/p &&
		run_make uninstall DESTDIR="$stage" PREFIX=/opt/p &&
		find "$stage" -mindepth 1 \( ! -type d -o -name '*perfctr*' \) -printf '%P\n' |
		sort >"$scratch/left" &&
		echo "$neighbours" | xargs -n1 | diff - "$scratch/left"
}

check install_succeeds run_make install PREFIX="$prefix"
check example_builds_with_pkg_config_alone example_builds
check example_links_statically example_builds --static
for test in profile_library_links_statically every_header_stands_alone \
	cmake_finds_the_package tools_find_their_libraries \
	every_call_and_tool_has_a_manual_page manual_pages_format_cleanly \
	destdir_stays_out_of_the_files uninstall_leaves_nothing; do
	check "$test" "$test"
done
finish
