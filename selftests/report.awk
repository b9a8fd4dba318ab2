# SPDX-License-Identifier: LGPL-2.1-or-later
# Sums the TAP between "== run NAME" and "== exit STATUS" lines. A command also
# fails if it exits with an error, or does not run the tests that it planned.

function conclude(status)
{
	if (!bad && (status != 0 || !planned || good + skips != planned))
		bad = 1
	if (bad)
		printf "%s", output
	printf "%-4s %-15s %s (%d passed, %d failed, %d skipped, %d s)\n",
	       bad ? "FAIL" : "ok", guest, name, good, bad, skips, now - began
	fflush()
	passed += good
	failed += bad
	skipped += skips
	good = bad = skips = planned = 0
	name = output = ""
}

/^== / { now = substr($NF, 2); sub(/ @[0-9]+$/, "") }
/^== run / { if (name) conclude(1); began = now; name = substr($0, 8); next }
/^== exit / { conclude($3); next }
/^1\.\.[0-9]+/ { planned += substr($1, 4) }
/^not ok / { bad++ }
/^ok / { if (/# SKIP/) skips++; else good++; next }
!/^#  +(RUN|  +OK) |^# left out: / { output = output "     " $0 "\n" }

END {
	if (name)
		conclude(1)
	print passed + 0, failed + 0, skipped + 0 >totals
}
