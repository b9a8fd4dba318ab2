# SPDX-License-Identifier: LGPL-2.1-or-later
#
#	make fuzz [FUZZ_TARGETS=NAME...] [FUZZ_SECONDS=60]
#
# A target that needs more than the libraries names it here, as FUZZ_WITH_NAME.

FUZZ_TARGETS ?= $(basename $(notdir $(wildcard selftests/fuzz/*.c)))
FUZZ_SECONDS ?= 60
FUZZ_DRIVER ?= mutate
FUZZ_WITH_traces := $(wildcard lib/trace/files/*.c)
# The tool, with a stand-in for its main(), its messages and its loader of plug-ins.
FUZZ_TOOL := selftests/fuzz/driver/tool.c tools/perfctr/plugins/documents.c \
	$(FUZZ_WITH_traces) $(signal_sources) \
	$(filter-out $(addprefix tools/perfctr/,main.c plugin.c cli/message.c plugins/%),\
		$(wildcard tools/perfctr/*.c tools/perfctr/*/*.c tools/perfctr/cmd/*/*.c))
$(foreach name,command_lines drift ftrace gate_limits saved_results,\
	$(eval FUZZ_WITH_$(name) := $(FUZZ_TOOL)))
$(OBJ)/selftests/fuzz/%.o: COMPILE += -Itools/perfctr
$(OBJ)/selftests/fuzz/driver/input.o: COMPILE += -DFOUND='"$(CURDIR)/selftests/fuzz/found"'
$(OBJ)/selftests/fuzz/elf_files.o: COMPILE += -DSPECIMEN='"$(abspath $(OUT))/fuzz/specimen.so"'
# The libraries' own objects, in which the private functions can be reached.
FUZZ_LIBRARIES := $(sort $(profile_archive_sources) $(LIBPERFCTR_SOURCES))
FUZZ_PROGRAMS := $(FUZZ_TARGETS:%=$(OUT)/fuzz/%)

ifeq ($(ARCH),$(HOST_ARCH))
$(foreach name,$(FUZZ_TARGETS),$(call program,fuzz/$(name),\
	selftests/fuzz/$(name).c $(FUZZ_WITH_$(name)) $(FUZZ_LIBRARIES) \
	$(addprefix selftests/fuzz/driver/,input.c $(FUZZ_DRIVER).c),\
	-lpfm -ljson-c -ldw -lelf -lzstd -liberty -lm -lstdc++ \
	$(if $(filter %/tool.c,$(FUZZ_WITH_$(name))),-lnl-genl-3 -lnl-3 -lncursesw -ltinfo)))

# Small, and free of the build's flags, so that most mutations hit what is read.
$(OUT)/fuzz/elf_files: | $(OUT)/fuzz/specimen.so
$(OUT)/fuzz/specimen.so: selftests/fuzz/driver/specimen.c
	$(call step,CC) mkdir -p $(@D) && $(CC) -O2 -g -fPIC -shared -nostdlib \
		-Wl,-z,noseparate-code,-z,norelro,-z,max-page-size=4096,--build-id -o $@ $<
endif

.PHONY: fuzz fuzz-programs
fuzz-programs: $(FUZZ_PROGRAMS)

FUZZ_CHECKS := -fsanitize=address,undefined -fno-sanitize-recover=all

fuzz:
	@scripts/deps clang libclang-rt-dev libpfm4-dev libdw-dev libjson-c-dev \
		libiberty-dev libzstd-dev libnl-genl-3-dev libncurses-dev
	+@CFLAGS='-O1 -g -Wno-error $(FUZZ_CHECKS) -fsanitize=fuzzer-no-link' \
		LDFLAGS='$(FUZZ_CHECKS) -fsanitize=fuzzer' $(MAKE) CC=clang \
		OUT=build/libfuzzer FUZZ_DRIVER=libfuzzer fuzz-programs
	@selftests/fuzz/libfuzzer.sh build/libfuzzer $(FUZZ_SECONDS) $(FUZZ_TARGETS)
