# SPDX-License-Identifier: LGPL-2.1-or-later
DRIVER_GUEST := selftests/common/guest.c selftests/common/sim.c
DRIVER_SUPPORT := $(DRIVER_GUEST) selftests/common/work.c \
	selftests/driver/support.c codec/marshal.c codec/layouts.c
driver_test = $(call program,tests/driver/$1,\
	selftests/driver/$1.c $(DRIVER_SUPPORT),-lperfctr $2)

$(foreach test,attach capacity children classic container counting global inherit \
	lifetime limits full_limits module overflow policy readers ring setid validation,\
	$(call driver_test,$(test)))
$(foreach test,memory snapshot rows stopping,$(call driver_test,$(test)))
$(call driver_test,netlink,-lnl-genl-3 -lnl-3)

# The harness compares each value in a variable of its own type.
$(OBJ)/selftests/driver/%.o: COMPILE += -Wno-sign-compare

ifeq ($(ARCH),x86_64)
$(foreach test,cpu_models hybrid rdpmc translation,$(call driver_test,$(test)))

OLD_BINARY := selftests/driver/old_binary.c $(DRIVER_GUEST)
$(call program,tests/driver/old_binary,$(OLD_BINARY))

# The 64-bit program stands for the headers that both depend on.
PROGRAMS += $(OUT)/tests/driver/old_binary_i386
$(OUT)/tests/driver/old_binary_i386: $(OUT)/tests/driver/old_binary
	$(call step,CC) i686-linux-gnu-gcc -static -s -O2 -D_GNU_SOURCE -Wall \
		-Werror -I. -isystem $(dir $(HARNESS)) -o $@ $(OLD_BINARY)
endif
