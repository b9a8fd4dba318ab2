# SPDX-License-Identifier: LGPL-2.1-or-later
# How user space is compiled, and the calls that a build.mk makes:
#
#	$(call library,NAME,SOVERSION,SOURCES,LIBS,VERSION-SCRIPT)
#	$(call archive,NAME,SOURCES,VERSION-SCRIPT)
#	$(call plugin,NAME,SOURCES,LIBS)
#	$(call program,DIRECTORY/NAME,SOURCES,LIBS)

PLUGIN_DIR := perfctr-$(VERSION)
OBJCOPY ?= $(CROSS_COMPILE)objcopy
CFLAGS ?= -O2 -g
# Each directory costs every start dozens of failed look-ups.
search_path = $$ORIGIN:$$ORIGIN/../lib:$$ORIGIN/../../lib
$(OUT)/bin/%: private search_path = $$ORIGIN/../lib
$(OUT)/lib/%: private search_path = $$ORIGIN
$(OUT)/lib/$(PLUGIN_DIR)/%: private search_path = $$ORIGIN/..
RPATH ?= -Wl,-rpath,'$(search_path)'
COMPILE = -Iinclude -Iinclude/uapi -I. -D_GNU_SOURCE -Wall -Wextra -Werror \
	-fPIC -fvisibility=hidden -MMD -MP -I$(SYSROOT)/usr/include/libnl3 \
	$(SYSROOT_FLAGS) $(SANITIZE) $(CPPFLAGS) $(CFLAGS)
LINK = -L$(OUT)/lib -Wl,-rpath-link,$(OUT)/lib -Wl,--as-needed $(RPATH) \
	$(SYSROOT_FLAGS) $(SANITIZE) $(LDFLAGS)

ifeq ($(V),1)
step =
else
step = @printf '  %-7s %s\n' $1 $(@:$(CURDIR)/%=%);
endif

$(OBJ)/%.o: %.c | $(SYSROOT_READY)
	$(call step,CC) mkdir -p $(@D) && $(CC) $(COMPILE) -c -o $@ $<
$(OBJ)/%.o: %.S | $(SYSROOT_READY)
	$(call step,AS) mkdir -p $(@D) && $(CC) $(COMPILE) -c -o $@ $<
$(OBJ)/%.o: %.cc | $(SYSROOT_READY)
	$(call step,CXX) mkdir -p $(@D) && $(CXX) $(COMPILE) -c -o $@ $<

objects = $(addprefix $(OBJ)/,$(addsuffix .o,$(basename $1)))
own_libraries = $(patsubst -l%,$(OUT)/lib/lib%.so,\
	$(filter -lperfctr% -lVtuneApi,$1))
can_link = $(if $(filter $(UNAVAILABLE),$1),,yes)

define library_rules
LIBRARIES += $(if $(call can_link,-l$1 $4),\
	$(addprefix $(OUT)/lib/lib$1.,so.$2 so))
$(OUT)/lib/lib$1.so.$2: $(call objects,$3) $(call own_libraries,$4) $5
	$$(call step,LD) mkdir -p $$(@D) && $$(CC) -shared $$(LINK) -o $$@ \
		-Wl,-soname,$$(@F) -Wl,-z,defs $(5:%=-Wl,--version-script=%) \
		$$(filter %.o,$$^) $4
$(OUT)/lib/lib$1.so: $(OUT)/lib/lib$1.so.$2
	@ln -sf $$(<F) $$@
-include $(patsubst %.o,%.d,$(call objects,$3))
endef

# One object, in which only the version script's public names stay global. Its
# section groups are dissolved, or a program's copy of one would displace ours.
define archive_rules
LIBRARIES += $(if $(call can_link,-l$1),$(OUT)/lib/lib$1.a)
$(OUT)/lib/lib$1.a: $(call objects,$2) $3
	$$(call step,AR) mkdir -p $$(@D) && rm -f $$@ && \
		$(CROSS_COMPILE)ld -r --force-group-allocation -o $(OBJ)/lib$1.o \
			$$(filter %.o,$$^) && \
		sed -n '/_PRIVATE {/,/^}/d; s/^\t\([_[:alpha:]].*\);/\1/p' $3 \
			>$(OBJ)/lib$1.names && \
		$$(OBJCOPY) -w --keep-global-symbols=$(OBJ)/lib$1.names \
			-R '.gnu.lto_*' -R '.gnu.debuglto_*' $(OBJ)/lib$1.o && \
		$$(AR) qcs $$@ $(OBJ)/lib$1.o
-include $(patsubst %.o,%.d,$(call objects,$2))
endef

define plugin_rules
PLUGINS += $(OUT)/lib/$(PLUGIN_DIR)/$1.so
$(OUT)/lib/$(PLUGIN_DIR)/$1.so: $(call objects,$2) $(call own_libraries,$3)
	$$(call step,LD) mkdir -p $$(@D) && $$(CC) -shared $$(LINK) -o $$@ \
		-Wl,-z,defs,--exclude-libs=ALL $$(filter %.o,$$^) $3 -Wl,--no-as-needed -lc
-include $(patsubst %.o,%.d,$(call objects,$2))
endef

define program_rules
PROGRAMS += $(if $(call can_link,$3),$(OUT)/$1)
$(OUT)/$1: $(call objects,$2) $(call own_libraries,$3)
	$$(call step,LD) mkdir -p $$(@D) && \
		$(if $(filter %.cc,$2),$$(CXX),$$(CC)) $$(LINK) -o $$@ \
		$$(filter %.o,$$^) $3
$(if $(filter tests/%,$1),$(call objects,$2): | $(HARNESS))
-include $(patsubst %.o,%.d,$(call objects,$2))
endef

library = $(eval $(call library_rules,$(strip $1),$(strip $2),$3,$4,$(strip $5)))
archive = $(eval $(call archive_rules,$(strip $1),$2,$(strip $3)))
plugin = $(eval $(call plugin_rules,$(strip $1),$2,$3))
program = $(eval $(call program_rules,$(strip $1),$2,$3))
