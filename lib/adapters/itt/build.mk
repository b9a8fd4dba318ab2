# SPDX-License-Identifier: LGPL-2.1-or-later
$(call library,perfctr-itt,1,$(wildcard lib/adapters/itt/*.c),-lperfctr-profile,lib/adapters/itt/exports.map)
# Lazy binding would be charged to the first task.
$(OBJ)/lib/adapters/itt/%.o: COMPILE += -fno-plt
