# SPDX-License-Identifier: LGPL-2.1-or-later
LIBPERFCTR_SOURCES := $(wildcard lib/perfctr/*.c codec/*.c)

# nodelete: the overflow handler must outlive a dlclose().
# now: a first read must not pay for binding a symbol.
LIBPERFCTR_FLAGS := -z nodelete -z now

$(call library,perfctr,6,$(LIBPERFCTR_SOURCES),$(LIBPERFCTR_FLAGS),lib/perfctr/exports.map)
