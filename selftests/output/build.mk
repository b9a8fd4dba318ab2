# SPDX-License-Identifier: LGPL-2.1-or-later
$(call program,tests/output/paths,selftests/output/paths.c \
	lib/util/output.c lib/util/output_path.c,)
