# SPDX-License-Identifier: LGPL-2.1-or-later
# Makes the log of "make check-hardware" into a block for a report.

/^== run / { own = $3 == "hardware:" }
sub(/^# summary: /, "") { if (/^Cost/) costs = costs $0 "\n"; else print }
/^(not )?ok / {
	verdict = /^not/ ? "FAILED" : /# SKIP/ ? "skipped" : "ok"
	others[verdict] += !own
	name = /^not/ ? $4 : $3
	sub(/^global\./, "", name)
	gsub(/_/, " ", name)
	if (own || verdict == "FAILED")
		verdicts = verdicts sprintf("%-8s %s\n", verdict, name)
}

END {
	printf "%sOthers   %d tests of the module passed, %d failed, %d skipped\n%s",
	       verdicts, others["ok"], others["FAILED"], others["skipped"], costs
}
