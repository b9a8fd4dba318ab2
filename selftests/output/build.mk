# SPDX-License-Identifier: LGPL-2.1-or-later
$(call program,tests/output/paths,selftests/output/paths.c \
	$(wildcard lib/util/output*.c),)
