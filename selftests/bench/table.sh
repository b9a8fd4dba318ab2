#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# table.sh FILE...: puts the rows of bench.h side by side, under the files' names.
# A row is an operation, a peer, their two costs and a target.
exec awk -F '\t' '
function ratio(value)
{
	return value > 0 && value < 0.1 ? sprintf("1/%.0f", 1 / value) : sprintf("%.3f", value)
}

FNR == 1 {
	label[++columns] = FILENAME
	sub(".*/", "", label[columns])
	previous = 0
}

{
	key = sprintf("%-42s %-27s", $1, $2)
	# A row that the earlier files lack goes after the one before it.
	if (!(key in seen)) {
		seen[key]
		after[key] = after[previous]
		after[previous] = key
	}
	previous = key
	cell[key, columns] = $2 == "" ? sprintf("%9.0f", $3) : \
		sprintf("%9.0f %9.0f %6s", $3, $4, ratio($3 / $4))
	if ($5 == 0)
		next
	target[key] = $2 == "" ? sprintf("%.0f", $5) : ratio($5)
	if (($2 == "" ? $3 : $3 / $4) > $5)
		missed[key] = missed[key] ", missed on " label[columns]
}

END {
	printf "%-42s %-27s", "Instructions", "Peer"
	for (i = 1; i <= columns; i++)
		printf " %9s %9s %6s", label[i], "Peer", "Ratio"
	print "  Target"
	for (key = after[0]; key != ""; key = after[key]) {
		line = key
		for (i = 1; i <= columns; i++)
			line = line sprintf(" %-26s", cell[key, i])
		line = line "  " target[key] missed[key]
		sub(" *$", "", line)
		print line
	}
}' "$@"
