#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# Programs that were built with a release's headers, on today's libraries and module.
# shellcheck disable=SC2016 source=tap.sh
. "$TAP_SH"
here=$PWD
cd "$(mktemp -d)" || exit

# The release's own test of them, whose exact part presumes the fast read.
examples_pass()
{
	sh "$here/$release/examples.sh" "$(can_read_fast && echo exact)"
}

# heavy() takes three times as many turns as light(), and each runs twice.
regions_are_counted()
{
	perfctr trace -e instructions -o "$release.trace" -- scene &&
		perfctr report -i "$release.trace" --format csv | awk -F, '{ print }
		NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
		$column["calls"] == 2 { count[$column["path"]] = $column["instructions"] }
		END {
			ratio = count["solve/heavy"] / count["solve/light"]
			exit !(ratio > 2.99 && ratio < 3.01)
		}'
}

# pause_holds COMMAND...: which makes perf.data.
pause_holds()
{
	rm -f perf.data
	"$@" && perfctr report -i perf.data >rows && cat rows &&
		grep -q heavy rows && ! grep unwanted rows
}

for directory in "$here"/data/*; do
	release=${directory##*/}
	PATH=$here/$release:$PATH
	check "examples_of_${release}_pass" examples_pass
	check "regions_of_${release}_are_counted" regions_are_counted
	check "pause_of_${release}_steers_its_own_sampling" pause_holds scene perf.data
	check "pause_of_${release}_steers_record" \
		pause_holds perfctr record --no-bind -e instructions -c 200000 -- scene
done
finish
