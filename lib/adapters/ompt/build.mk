# SPDX-License-Identifier: LGPL-2.1-or-later
$(call library,perfctr-ompt,1,lib/adapters/ompt/tool.c,-lperfctr-profile,lib/adapters/ompt/exports.map)
# Lazy binding would be charged to the first region.
$(OBJ)/lib/adapters/ompt/%.o: COMPILE += -fno-plt
