# SPDX-License-Identifier: LGPL-2.1-or-later
# Threads keep a destructor in the library, so dlclose() must leave it there.
$(OUT)/lib/libperfctr-profile.so.1: private LINK += -Wl,-z,nodelete
# The unwinder tells a signal handler from a jump; one more library would slow each start.
$(OUT)/lib/libperfctr-profile.so.1: private LINK += -static-libgcc
# Or the first call to each would put lazy binding inside a region.
$(OBJ)/lib/profile/regions/%.o: COMPILE += -fno-plt
# Vectors would make a begin and an end longer, and so would a frame.
$(addprefix $(OBJ)/lib/profile/regions/,regions.o readings.o): \
	COMPILE += -fno-tree-vectorize -fomit-frame-pointer
