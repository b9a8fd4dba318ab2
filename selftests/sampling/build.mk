# SPDX-License-Identifier: LGPL-2.1-or-later
SAMPLING_LIBS := -lVtuneApi -lperfctr-profile -lperfctr
SAMPLING_SUPPORT := $(addprefix selftests/sampling/,spin.c support.c) \
	$(addprefix selftests/common/,guest.c sim.c)

$(call program,tests/sampling/workload,\
	$(addprefix selftests/sampling/,workload.c spin.c),-lVtuneApi)
$(call program,tests/sampling/hidden_work,\
	$(addprefix selftests/sampling/,hidden_work.c spin.c),-lVtuneApi)
$(call program,tests/sampling/plugin.so,selftests/sampling/plugin.cc,-shared)
$(foreach test,native vtune simulated self_sampling,$(call program,tests/sampling/$(test),\
	selftests/sampling/$(test).c $(SAMPLING_SUPPORT),$(SAMPLING_LIBS)))

# Every function as it is written, with its frame.
$(OBJ)/selftests/sampling/%.o: COMPILE += -O0 -g -Wno-sign-compare \
	-fno-omit-frame-pointer -mno-omit-leaf-frame-pointer

$(call program,bench/sampling_pause,selftests/bench/sampling_pause.c,$(SAMPLING_LIBS))
$(call program,tests/bench/sampling_work,selftests/bench/sampling_work.c,)
$(OBJ)/selftests/bench/sampling_work.o: COMPILE += -O0
