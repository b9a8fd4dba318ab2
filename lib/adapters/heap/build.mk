# SPDX-License-Identifier: LGPL-2.1-or-later
$(call library,perfctr-heap,1,lib/adapters/heap/shim.c,-lperfctr-profile,lib/adapters/heap/exports.map)
# Lazy binding would be charged to the first task.
$(OBJ)/lib/adapters/heap/%.o: COMPILE += -fno-plt
