# SPDX-License-Identifier: LGPL-2.1-or-later
stress_test = $(call program,tests/stress/$1,\
	$(addprefix selftests/stress/,$1.c family.c $2) $(DRIVER_SUPPORT),\
	-lperfctr -lnl-genl-3 -lnl-3)

STRESS_SHARED := cgroup.c chance.c deeds.c inspect.c patching.c scenes.c

$(call stress_test,allocations,chance.c)
$(call stress_test,fuzzer,$(STRESS_SHARED))
$(call stress_test,torture,actor.c $(STRESS_SHARED))

$(OBJ)/selftests/stress/allocations.o: COMPILE += -Wno-sign-compare
$(OBJ)/selftests/stress/deeds.o $(OBJ)/selftests/stress/fuzzer.o: \
	COMPILE += -Wno-missing-field-initializers
