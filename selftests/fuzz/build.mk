# SPDX-License-Identifier: LGPL-2.1-or-later
#
#	make fuzz [FUZZ_TARGETS=NAME...] [FUZZ_SECONDS=60]
#
# A target that needs more than the libraries names it here, as FUZZ_WITH_NAME.

FUZZ_TARGETS ?= $(basename $(notdir $(wildcard selftests/fuzz/*.c)))
FUZZ_SECONDS ?= 60
FUZZ_DRIVER ?= mutate
FUZZ_WITH_traces := $(wildcard lib/trace/files/*.c)
FUZZ_WITH_ftrace := $(FUZZ_WITH_traces) $(wildcard tools/perfctr/import/*.c)
$(OBJ)/selftests/fuzz/ftrace.o: COMPILE += -Itools/perfctr
# The libraries' own objects, in which the private functions can be reached.
FUZZ_LIBRARIES := $(sort $(profile_archive_sources) $(LIBPERFCTR_SOURCES))
FUZZ_PROGRAMS := $(FUZZ_TARGETS:%=$(OUT)/fuzz/%)

ifeq ($(ARCH),$(HOST_ARCH))
$(foreach name,$(FUZZ_TARGETS),$(call program,fuzz/$(name),\
	selftests/fuzz/$(name).c $(FUZZ_WITH_$(name)) $(FUZZ_LIBRARIES) \
	$(addprefix selftests/fuzz/driver/,input.c $(FUZZ_DRIVER).c),\
	-lpfm -ljson-c -ldw -lelf -lzstd -liberty -lm -lstdc++))
endif

.PHONY: fuzz fuzz-programs
fuzz-programs: $(FUZZ_PROGRAMS)

FUZZ_CHECKS := -fsanitize=address,undefined -fno-sanitize-recover=all

fuzz:
	@scripts/deps clang libclang-rt-dev libpfm4-dev libdw-dev libjson-c-dev \
		libiberty-dev libzstd-dev
	+@CFLAGS='-O1 -g -Wno-error $(FUZZ_CHECKS) -fsanitize=fuzzer-no-link' \
		LDFLAGS='$(FUZZ_CHECKS) -fsanitize=fuzzer' $(MAKE) CC=clang \
		OUT=build/libfuzzer FUZZ_DRIVER=libfuzzer fuzz-programs
	@selftests/fuzz/libfuzzer.sh build/libfuzzer $(FUZZ_SECONDS) $(FUZZ_TARGETS)
