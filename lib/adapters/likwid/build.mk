# SPDX-License-Identifier: LGPL-2.1-or-later
# nodelete: threads keep a destructor in it.
$(call library,perfctr-likwid,1,lib/adapters/likwid/markers.c,-lperfctr-profile -z nodelete,\
	lib/adapters/likwid/exports.map)
# Lazy binding would be charged to the first region.
$(OBJ)/lib/adapters/likwid/%.o: COMPILE += -fno-plt
