# SPDX-License-Identifier: LGPL-2.1-or-later
$(call library,VtuneApi,1,lib/adapters/vtune/vtune.c lib/util/warn.c lib/util/quote.c,-lperfctr-profile -lperfctr,lib/adapters/vtune/exports.map)
