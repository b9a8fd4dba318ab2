# SPDX-License-Identifier: LGPL-2.1-or-later
$(call program,tests/common/work,\
	$(addprefix selftests/common/,work_main.c work.c sim.c guest.c))
