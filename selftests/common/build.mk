# SPDX-License-Identifier: LGPL-2.1-or-later
$(call program,tests/common/work,\
	$(addprefix selftests/common/,work_main.c work.c sim.c guest.c))

# What the tests count must take the same instructions under the sanitizers.
$(patsubst %,$(OBJ)/%.o,examples/% $(addprefix selftests/,common/% lib/set \
	lib/callback regions/known sampling/spin sampling/workload tool/family)) \
	$(OUT)/tests/common/work $(OUT)/tests/tool/family: private SANITIZE :=
