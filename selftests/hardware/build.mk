# SPDX-License-Identifier: LGPL-2.1-or-later
$(foreach name,paths costs,$(call program,tests/hardware/$(name),\
	selftests/hardware/$(name).c selftests/common/guest.c,-lperfctr))
$(OBJ)/selftests/hardware/%.o: COMPILE += -Wno-sign-compare
