# SPDX-License-Identifier: LGPL-2.1-or-later
native_sources := lib/profile/events/native.c
json_sources := lib/profile/definitions/json.c
zstd_sources := lib/profile/sampling/zstd.c
symbols_sources := $(wildcard lib/profile/symbols/*.c)
syntax_sources := lib/perfctr/event_syntax.c
profile_sources := $(util_sources) $(syntax_sources) lib/profile/plugins/symbols.c \
	$(filter-out $(native_sources) $(json_sources) $(zstd_sources) $(symbols_sources) \
		lib/profile/plugins/%,$(wildcard lib/profile/*/*.c lib/trace/*.c))
profile_archive_sources := $(profile_sources) lib/profile/plugins/archive.c \
	$(native_sources) $(json_sources) $(zstd_sources) $(symbols_sources)
$(OBJ)/lib/profile/plugins/archive.o: COMPILE += \
	-DPLUGIN_DIRECTORY='"$(LIBDIR)/$(PLUGIN_DIR)"'

$(call library,perfctr-profile,1,$(profile_sources) lib/profile/plugins/shared.c,\
	-lperfctr -lm,lib/profile/exports.map)
$(call archive,perfctr-profile,$(profile_archive_sources),lib/profile/exports.map)

$(call plugin,native,$(native_sources) $(syntax_sources) lib/profile/events/advice.c \
	lib/util/suggest.c,-lperfctr -lpfm)
$(call plugin,json,$(json_sources),-lperfctr -ljson-c)
$(call plugin,zstd,$(zstd_sources),-lzstd)
$(call plugin,symbols,$(symbols_sources),-lperfctr -ldw -lelf -liberty)
$(OBJ)/lib/profile/symbols/names.o: COMPILE += -I$(SYSROOT)/usr/include/libiberty
$(OUT)/lib/libperfctr-profile.so.1: | $(PLUGINS)

ifeq ($(MISSING),)
install:: $(PLUGINS)
	install -Dm 644 $(PLUGINS) -t $(DESTDIR)$(LIBDIR)/$(PLUGIN_DIR)
endif
