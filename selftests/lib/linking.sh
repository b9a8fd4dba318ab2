#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# What a program loads with libperfctr-profile, and what the archives export.
# shellcheck disable=SC2317,SC2046 source=tap.sh
. "$TAP_SH"
top=$(realpath ../..)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix=$scratch/prefix
heavy='lib(pfm|dw|elf|z|lzma|bz2|zstd)[-.]'
export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"

build_against()
{
	cc -Wall -Werror -I"$top/include" -I"$top/include/uapi" user.c \
		-o "$scratch/user" -L"$1" -lperfctr-profile -lperfctr
}

# loaded LIBRARY-DIRECTORY TASK: what any process of the program loads for it.
loaded()
{
	rm -f "$scratch"/log.*
	LD_LIBRARY_PATH=$1 LD_DEBUG=files LD_DEBUG_OUTPUT=$scratch/log \
		"$scratch/user" "$2" && grep -h 'calling init' "$scratch"/log.*
}

regions_load_nothing_heavy()
{
	build_against "$1" || return
	for setting in PERFCTR_SUMMARY=0 PERFCTR_SUMMARY=1 "PERFCTR_TRACE=$scratch/trace"; do
		list=$(export "${setting?}" && loaded "$1" region) &&
			echo "$list" | grep "$1/libperfctr-profile" &&
			! echo "$list" | grep -E "$heavy" || return
	done
}

each_plugin_is_loaded_for_its_own_task()
{
	list=$(loaded "$1" native) && echo "$list" | grep "$1/perfctr-.*/native.so" &&
		! echo "$list" | grep libdw &&
		list=$(loaded "$1" symbols) &&
		echo "$list" | grep "$1/perfctr-.*/symbols.so" &&
		! echo "$list" | grep libpfm
}

# The program changes its directory before it needs a plug-in.
relative_library_path_finds_the_plugins()
{
	cd "$prefix" && LD_LIBRARY_PATH=lib "$scratch/user" native
}

missing_plugin_is_an_error()
{
	mkdir "$scratch/bare" && cp "$prefix"/lib/*.so.* "$scratch/bare" || return
	for task in native symbols; do
		! said=$(LD_LIBRARY_PATH=$scratch/bare "$scratch/user" "$task" 2>&1) &&
			echo "$said" | grep "$task.so.*install libperfctr-profile" || return
	done
}

archives_export_only_what_the_headers_declare()
{
	nm -g --defined-only "$prefix"/lib/*.a | awk 'NF == 3 { print $3 }' >"$scratch/names"
	grep -x perfctr_region_leave "$scratch/names" && grep -x VTPause "$scratch/names" &&
		grep -rhoE '\w+' "$prefix/include" | sort -u >"$scratch/words" &&
		! grep -vxFf "$scratch/words" "$scratch/names"
}

static_program_may_use_our_private_names()
{
	cc -static user.c -o "$scratch/static" \
		$(pkg-config --static --cflags --libs libperfctr-profile) &&
		rm -r "$prefix"/lib/perfctr-* || return
	for task in region native symbols; do
		PERFCTR_SUMMARY=1 "$scratch/static" "$task" || return
	done
}

if [ -n "${SANITIZE-}" ]; then
	skip linking "the sanitized libraries need their runtime"
	finish
fi
check install_succeeds make -sC "$top" OUT="${BUILD#"$top"/}" install PREFIX="$prefix"
for test in regions_load_nothing_heavy each_plugin_is_loaded_for_its_own_task; do
	check "${test}_in_the_build_tree" $test "$BUILD/lib"
	check "${test}_when_installed" $test "$prefix/lib"
done
for test in relative_library_path_finds_the_plugins missing_plugin_is_an_error \
	archives_export_only_what_the_headers_declare; do
	check $test $test
done
# Debian 13's libdw.a calls functions that no archive has.
if echo 'int main(void) {}' | cc -static -xc - -o /dev/null -u dwarf_begin -u dwarf_getsrclines \
	$(pkg-config --static --libs libdw) 2>/dev/null; then
	check static_program_may_use_our_private_names static_program_may_use_our_private_names
else
	skip static_program_may_use_our_private_names "this system's libdw.a does not link"
fi
finish
