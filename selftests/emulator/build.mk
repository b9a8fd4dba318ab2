# SPDX-License-Identifier: LGPL-2.1-or-later
ifeq ($(ARCH),x86_64)
$(call program,tests/emulator/perf_events,\
	selftests/emulator/perf_events.c selftests/common/guest.c,)
$(call program,tests/emulator/break-pmu,selftests/emulator/break_pmu.c,)
$(OBJ)/selftests/emulator/%.o: COMPILE += -Wno-sign-compare
endif
