#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# The headers and the shared object, as other people's builds meet them.
# shellcheck disable=SC2317 source=tap.sh
. "$TAP_SH"
top=../..
library=$BUILD/lib/libperfctr.so
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

compile()
{
	"$@" -O2 -Wall -Wextra -Werror -I"$top"/include -I"$top"/include/uapi
}

old_program_runs()
{
	compile "$@" old_program.c -o "$scratch/old" -L"$BUILD/lib" -lperfctr &&
		LD_LIBRARY_PATH=$BUILD/lib "$scratch/old" >"$scratch/out" &&
		diff old_program.out "$scratch/out"
}

# Two files, for on arm64 each brings a copy of the table of counters.
inline_read_links()
{
	for name in a b; do
		cat >"$scratch/$name.c" <<-END
			#include <perfctr/inline.h>
			int $name(struct perfctr_set *set, uint64_t *values)
			{ return perfctr_set_read_inline(set, values, 2); }
		END
	done
	compile "$@" -fPIC -shared "$scratch/a.c" "$scratch/b.c" -o "$scratch/ab.so"
}

exports_are_the_declared_functions()
{
	cat "$top"/include/libperfctr.h "$top"/include/perfctr/set.h \
		"$top"/include/perfctr/inline.h "$top"/include/perfctr/perf.h >"$scratch/all.c"
	compile cc -fsyntax-only -aux-info "$scratch/declared" "$scratch/all.c" &&
		grep -oP 'all\.c.* extern .*?\K\w+(?= \()' "$scratch/declared" >"$scratch/extern" &&
		printf '%s\n' perfctr_abi_check_fd perfctr_set_read_inline |
		sort - "$scratch/extern" >"$scratch/names" &&
		nm -D --defined-only "$library" | sed -n 's/.* T \(.*\)@@.*/\1/p' |
		sort | diff "$scratch/names" -
}

# Macros are checked only where they are used, so marked.c uses each.
every_header_is_clean()
{
	for header in $(cd "$top/include" && find . -name '*.h'); do
		echo "#include <${header#./}>"
	done | sed 's|<uapi/|<|' | cat - marked.c >"$scratch/every.c"
	compile "$@" -x c++ -Wzero-as-null-pointer-constant -fsyntax-only "$scratch/every.c"
}

# disabled_program_needs_no_library COMPILER...
disabled_program_needs_no_library()
{
	for level in -O0 -O2; do
		"$@" "$level" -Wall -Wextra -Werror -I"$top"/include -I"$top"/include/uapi \
			-DPERFCTR_DISABLE marked.c -o "$scratch/marked" &&
			"$scratch/marked" && ! nm -u "$scratch/marked" | grep perfctr || return
	done
	! nm "$scratch/marked" | grep perfctr
}

is_libc_only()
{
	readelf -d "$1" | grep "SONAME.*\[$2\]" &&
		! readelf -d "$1" | grep NEEDED | grep -v 'libc\.so\|ld-linux'
}

if [ -n "${SANITIZE-}" ]; then
	skip headers "the sanitized library needs more than libc"
	finish
fi
arm=aarch64-linux-gnu
check old_program_builds_as_c89 old_program_runs cc -ansi
check old_program_builds_as_cxx98 old_program_runs c++ -std=c++98 -x c++
check old_program_links_statically old_program_runs cc -static
check inline_read_builds_as_c99 inline_read_links cc -std=c99 -pedantic
check inline_read_builds_as_cxx inline_read_links c++ -x c++ -pedantic
check inline_read_builds_for_arm64 inline_read_links $arm-gcc -std=c99 -pedantic
check inline_read_builds_for_arm64_with_bti_and_lto \
	inline_read_links $arm-g++ -x c++ -flto -mbranch-protection=standard
# Clang is tried only where it happens to be installed.
clang=$(! command -v clang++ >/dev/null || echo clang)
for compiler in g++ ${clang:+clang++} $arm-g++; do
	check "every_header_is_clean_for_$compiler" every_header_is_clean "$compiler"
done
for compiler in gcc $clang; do
	check "disabled_c_needs_no_library_with_$compiler" \
		disabled_program_needs_no_library "$compiler" -std=c99 -pedantic
done
for compiler in g++ ${clang:+clang++}; do
	check "disabled_cxx_needs_no_library_with_$compiler" disabled_program_needs_no_library \
		"$compiler" -x c++ -Wzero-as-null-pointer-constant
done
check exports_are_the_declared_functions exports_are_the_declared_functions
check library_needs_libc_alone is_libc_only "$library" libperfctr.so.6
[ "$(uname -m)" != x86_64 ] ||
	check i386_library_has_the_old_soname \
		is_libc_only "$BUILD/lib32/libperfctr.so.5" libperfctr.so.5
finish
