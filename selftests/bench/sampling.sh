#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# What a sample costs from the interrupt to the file, for the same fields.
# with: perf
set -e
file=/tmp/sampling.data
options="-e cycles:u -c 25013 -o $file"
bare=$(sampling_work)

# cost RECORDER...
cost()
{
	took=$("$@" -- sampling_work 2>/dev/null)
	samples=$(perfctr report -i $file | sed -n '1s/.*: \([0-9]*\) samples.*/\1/p')
	rm $file
	echo $(((took - bare) / samples))
}

# shellcheck disable=SC2086
for chain in '' --call-graph=fp; do
	if bench peers-turn; then
		bench peer "perf record${chain:+ -g}" "$(cost perf record $options $chain \
			--sample-identifier --sample-cpu --period --timestamp -k monotonic \
			--no-buildid --no-bpf-event)"
	else
		bench row "Sampling: one sample${chain:+, with its callers}" \
			"$(cost perfctr record $options $chain --no-bind)" \
			"perf record${chain:+ -g}" 1
	fi
done
