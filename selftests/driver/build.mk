# SPDX-License-Identifier: LGPL-2.1-or-later
DRIVER_SUPPORT := selftests/driver/support.c codec/marshal.c codec/layouts.c \
	$(addprefix selftests/common/,guest.c sim.c work.c)
DRIVER_TESTS := capacity counting lifetime rdpmc readers

$(foreach test,$(DRIVER_TESTS),$(call program,tests/driver/$(test),\
	selftests/driver/$(test).c $(DRIVER_SUPPORT),-lperfctr))

# The harness compares each value in a variable of its own type.
$(OBJ)/selftests/driver/%.o: COMPILE += -Wno-sign-compare
