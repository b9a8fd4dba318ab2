# SPDX-License-Identifier: LGPL-2.1-or-later
$(call library,perfctr-heap,1,lib/heap/shim.c,-lperfctr-profile,)
