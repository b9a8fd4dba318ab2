# SPDX-License-Identifier: LGPL-2.1-or-later
vtune_sources := lib/adapters/vtune/vtune.c lib/util/warn.c lib/util/quote.c
$(call library,VtuneApi,1,$(vtune_sources),-lperfctr-profile -lperfctr,\
	lib/adapters/vtune/exports.map)
$(call archive,VtuneApi,$(vtune_sources),lib/adapters/vtune/exports.map)
