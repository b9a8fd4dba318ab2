# SPDX-License-Identifier: LGPL-2.1-or-later
LIBPERFCTR_SOURCES := $(wildcard lib/perfctr/*.c codec/*.c)

# nodelete: the overflow handler must outlive a dlclose().
# now: a first read must not pay for binding a symbol.
LIBPERFCTR_FLAGS := -z nodelete -z now

$(call library,perfctr,6,$(LIBPERFCTR_SOURCES),$(LIBPERFCTR_FLAGS),lib/perfctr/exports.map)
$(call archive,perfctr,$(LIBPERFCTR_SOURCES),lib/perfctr/exports.map)

# These call only the table of counters, so they need no frame.
$(OBJ)/lib/perfctr/set_calls.o: COMPILE += -fomit-frame-pointer

# Programs built for i386 know the library as libperfctr.so.5.
CC_I386 ?= i686-linux-gnu-gcc
HAVE_I386 := $(if $(filter x86_64,$(ARCH)),$(shell command -v $(CC_I386)))
COMPILE_I386 = -Iinclude -Iinclude/uapi -I. -D_GNU_SOURCE -Wall -Wextra -Werror \
	-O2 -g -fvisibility=hidden
LIBPERFCTR_I386 := $(OUT)/lib32/libperfctr.so.5
LIBDIR_I386 ?= $(PREFIX)/lib32

$(LIBPERFCTR_I386): $(LIBPERFCTR_SOURCES) lib/perfctr/exports.map \
		$(wildcard lib/perfctr/*.h codec/*.h) lib/util/error.h lib/util/text.h $(shell find include -name '*.h')
	$(call step,CC) mkdir -p $(@D) && $(CC_I386) $(COMPILE_I386) -fPIC -shared \
		-o $@ -Wl,-soname,$(@F) -Wl,-z,defs,-z,relro $(LIBPERFCTR_FLAGS) \
		-Wl,--version-script=lib/perfctr/exports.map $(LIBPERFCTR_SOURCES)

ifneq ($(HAVE_I386),)
user: $(LIBPERFCTR_I386)

install:: $(LIBPERFCTR_I386)
	install -Dm 644 $(LIBPERFCTR_I386) -t $(DESTDIR)$(LIBDIR_I386)
	ln -sf libperfctr.so.5 $(DESTDIR)$(LIBDIR_I386)/libperfctr.so
endif
