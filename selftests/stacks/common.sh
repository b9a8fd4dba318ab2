# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=sh disable=SC2034
# shellcheck source=../sampling/common.sh
. ../sampling/common.sh

scene=$here/scene

# part PATTERN [OF]: the percentage of the file "stacks", or of its lines that match OF,
# whose stacks match.
part()
{
	awk -v wanted="$1" -v among="${2-.}" '
	$0 ~ among { all += $NF; if ($0 ~ wanted) sum += $NF }
	END { print all ? 100 * sum / all : -1 }' stacks
}

fold()
{
	perfctr report -f folded "$@" >stacks
	grep -v ld-linux stacks | cut -c1-200
}

# Where a thread begins, or the loader does.
start='^[^;]*;(_start|[^;]*clone[^;]*|libc.so.6[+]0x[0-9a-f]*|[[]?ld-linux[^;]*|.kernel.)[; ]'
