# SPDX-License-Identifier: LGPL-2.1-or-later
harness_libraries := -lperfctr-profile -lperfctr -pthread
$(foreach name,calls gated,\
	$(call program,tests/harness/$(name),selftests/harness/$(name).c,$(harness_libraries)))

# One source, as C and as C++, at each level of optimisation.
$(foreach build,c-O0 c-O2 c++-O0 c++-O2,$(call program,tests/harness/blocks-$(build),\
	selftests/harness/blocks-$(build).c,$(harness_libraries)))
$(OBJ)/selftests/harness/blocks-c%.o: selftests/harness/blocks.c include/perfctr/bench.h | $(SYSROOT_READY)
	$(call step,CC) mkdir -p $(@D) && $(CC) $(filter-out $(SANITIZE) -M%,$(COMPILE)) -fno-exceptions \
		-Wp,-U_FORTIFY_SOURCE -x c$(subst -, -,$*) -c -o $@ $<

$(call program,tests/harness/objects,selftests/harness/objects.cc,$(harness_libraries))
$(call program,tests/harness/pool,selftests/harness/pool.c,$(harness_libraries))
