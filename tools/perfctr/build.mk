# SPDX-License-Identifier: LGPL-2.1-or-later
perfctr_sources := $(filter-out tools/perfctr/plugins/%,$(wildcard tools/perfctr/*.c \
	tools/perfctr/*/*.c tools/perfctr/cmd/*/*.c lib/trace/*.c lib/trace/files/*.c)) \
	$(util_sources) $(signal_sources)
perfctr_libraries := -lperfctr-profile -lperfctr -lnl-genl-3 -lnl-3 -lncursesw -ltinfo -lm

$(call program,bin/perfctr,$(perfctr_sources),$(perfctr_libraries))
$(OBJ)/tools/perfctr/%.o: COMPILE += -Itools/perfctr

tool_plugin = $(call plugin,$1,tools/perfctr/plugins/$1.c,$2) \
	$(eval tool_plugins += $(OUT)/lib/$(PLUGIN_DIR)/$1.so)
$(call tool_plugin,deflate,-lz)
$(call tool_plugin,disassembler,-lcapstone)
$(call tool_plugin,documents,-ljson-c)
$(call tool_plugin,http,-lmicrohttpd)
$(call tool_plugin,tracecmd,-ltracecmd -ltraceevent)
$(OBJ)/tools/perfctr/plugins/tracecmd.o: COMPILE += \
	$(addprefix -isystem $(SYSROOT)/usr/include/,trace-cmd traceevent tracefs)
$(OUT)/bin/perfctr: | $(tool_plugins)

UNITDIR ?= $(PREFIX)/lib/systemd/system

ifeq ($(MISSING),)
install:: $(tool_plugins)
	install -Dm 644 $(tool_plugins) -t $(DESTDIR)$(LIBDIR)/$(PLUGIN_DIR)
	install -Dm 644 tools/perfctr/completion.bash \
		$(DESTDIR)$(PREFIX)/share/bash-completion/completions/perfctr
	sed 's|@PREFIX@|$(PREFIX)|' dist/perfctr-serve.service.in | install -Dm 644 /dev/stdin \
		$(DESTDIR)$(UNITDIR)/perfctr-serve.service
endif
