# SPDX-License-Identifier: LGPL-2.1-or-later
# libsupc++ is the demangler alone, so that programs need not load libstdc++.
$(call library,perfctr-profile,1,$(wildcard lib/profile/*/*.c lib/trace/*.c) $(util_sources),-lperfctr -lpfm -ldw -lelf -lm -lsupc++,lib/profile/exports.map)
