# SPDX-License-Identifier: LGPL-2.1-or-later
$(call program,tests/switches/phases,\
	selftests/switches/phases.c selftests/regions/scene.c selftests/common/guest.c,\
	-lperfctr-profile -pthread)
$(call program,tests/switches/ring,\
	selftests/switches/ring.c $(DRIVER_SUPPORT),-lperfctr)

# The harness compares each value in a variable of its own type.
$(OBJ)/selftests/switches/ring.o: COMPILE += -Wno-sign-compare
