# SPDX-License-Identifier: LGPL-2.1-or-later
$(call library,perfctr-profile,1,$(wildcard lib/profile/*/*.c),-lperfctr -lpfm -ldw -lelf -lm,lib/profile/exports.map)
