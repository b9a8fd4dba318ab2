#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# What the tool itself costs, from its exec to its exit.
# with: perf
set -e

if bench peers-turn; then
	bench peer "perf stat true" "$(bench cost perf stat true)"
else
	bench row "perfctr stat true" "$(bench cost perfctr stat true)" \
		"perf stat true" 0.5
fi
