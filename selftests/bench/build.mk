# SPDX-License-Identifier: LGPL-2.1-or-later
$(call program,tests/bench/bench,selftests/bench/shell.c,)
$(call program,bench/read,selftests/bench/read.c,-lperfctr -lpapi)
$(foreach name,open run_perf scale switch,\
	$(call program,bench/$(name),selftests/bench/$(name).c,-lperfctr -pthread))
