# SPDX-License-Identifier: LGPL-2.1-or-later
$(call program,tests/bench/bench,selftests/bench/shell.c,)
