# SPDX-License-Identifier: LGPL-2.1-or-later
# Each release's programs, from its own headers, with today's libraries.

RELEASES := $(notdir $(wildcard selftests/released/data/*))
RELEASED_EXAMPLES := self classic global signal threads

# $(call release_rules,VERSION,WHERE-TO-UNPACK,WHERE-THE-PROGRAMS-GO)
define release_rules
$2/examples.sh: selftests/released/data/$1/interface.tar.xz
	$$(call step,TAR) rm -rf $2 && mkdir -p $2 && tar -xmf $$< -C $2

$3/examples.sh: $2/examples.sh
	@install -D $$< $$@

$(addprefix $3/,$(RELEASED_EXAMPLES)): private source = $2/examples/$$(@F).c*
$3/scene: private source = selftests/released/scene.c
$3/scene: selftests/released/scene.c
$(addprefix $3/,$(RELEASED_EXAMPLES) scene): $2/examples.sh \
		$(OUT)/lib/libperfctr.so $(OUT)/lib/libperfctr-profile.so
	$$(call step,CC) mkdir -p $$(@D) && $$(if $$(filter threads,$$(@F)),$$(CXX),$$(CC)) \
		-O2 -D_GNU_SOURCE -I$2/include -I$2/include/uapi $$(LINK) -o $$@ $$(source) \
		-lperfctr-profile -lperfctr -pthread

guest: $(addprefix $3/,$(RELEASED_EXAMPLES) scene examples.sh)
endef

ifeq ($(ARCH)$(UNAVAILABLE),x86_64)
$(foreach release,$(RELEASES),$(eval $(call release_rules,$(release),$(OBJ)/released/$(release),$(OUT)/tests/released/$(release))))

$(OUT)/tests/released/CHANGELOG.md: CHANGELOG.md
	@install -Dm 644 $< $@

guest: $(OUT)/tests/released/CHANGELOG.md
endif
