# SPDX-License-Identifier: LGPL-2.1-or-later
perfctr_sources := $(wildcard tools/perfctr/*.c tools/perfctr/*/*.c \
	tools/perfctr/cmd/*/*.c lib/trace/*.c lib/trace/files/*.c) $(util_sources)
perfctr_libraries := -lperfctr-profile -lperfctr -lnl-genl-3 -lnl-3 -lncursesw -ltinfo -lm

$(call program,bin/perfctr,$(perfctr_sources),$(perfctr_libraries))
$(OBJ)/tools/perfctr/%.o: COMPILE += -Itools/perfctr

install::
ifeq ($(MISSING),)
	install -Dm 644 tools/perfctr/completion.bash \
		$(DESTDIR)$(PREFIX)/share/bash-completion/completions/perfctr
endif
