# SPDX-License-Identifier: LGPL-2.1-or-later
$(call library,perfctr-heap,1,lib/heap/shim.c,-lperfctr-profile,lib/heap/exports.map)
# Lazy binding would be charged to the first task.
$(OBJ)/lib/heap/%.o: COMPILE += -fno-plt
