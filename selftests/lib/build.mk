# SPDX-License-Identifier: LGPL-2.1-or-later
$(call program,tests/lib/codec,selftests/lib/codec.c $(wildcard codec/*.c),)
$(foreach name,names set callback classic messages,\
	$(call program,tests/lib/$(name),\
		selftests/lib/$(name).c selftests/common/guest.c,-lperfctr -pthread))
$(call program,tests/lib/team,selftests/lib/team.c,-pthread)
$(call program,tests/lib/user,selftests/lib/user.c,-lperfctr-profile -lperfctr)

# The harness's macros leave parameters unused and mix signedness.
HARNESS_WARNINGS := -Wno-unused-parameter -Wno-sign-compare
$(OBJ)/selftests/lib/%.o: COMPILE += $(HARNESS_WARNINGS)

# The guests have no 32-bit libc, so these tests bring their own.
I386_TESTS := $(addprefix $(OUT)/tests/lib/i386/,set callback classic)
I386_RUNTIME := $(addprefix $(OUT)/tests/lib/i386/,ld-linux.so.2 libc.so.6)

$(I386_TESTS): $(OUT)/tests/lib/i386/%: selftests/lib/%.c selftests/common/guest.c \
		$(wildcard selftests/lib/*.h selftests/common/*.h) \
		$(OUT)/tests/lib/i386/libperfctr.so.5 | $(HARNESS)
	$(call step,CC) $(CC_I386) $(COMPILE_I386) $(HARNESS_WARNINGS) \
		-isystem $(dir $(HARNESS)) -pthread -o $@ $(filter-out %.h,$^)

$(I386_RUNTIME):
	@install -D $$($(CC_I386) -print-file-name=$(@F)) $@

$(OUT)/tests/lib/i386/libperfctr.so.5: $(LIBPERFCTR_I386)
	@install -D $< $@

guest: $(if $(HAVE_I386),$(I386_TESTS) $(I386_RUNTIME))
