# SPDX-License-Identifier: LGPL-2.1-or-later
# The kernel modules. kbuild writes beside the sources, so it gets links to them.

MODULE_SOURCES := Kbuild $(shell find codec kmod include/uapi -type f)
PMUSIM_SOURCES := $(wildcard selftests/pmusim/* kmod/compat*)

# $(call kbuild,KERNEL-TREE,WHAT-TO-LINK,FLAGS,ENVIRONMENT): builds $@ in its directory.
kbuild = mkdir -p $(@D) && cp -rsf $(abspath $2) $(@D) && \
	$4 $(MAKE) -s -C $1 M=$(abspath $(@D)) ARCH=$(ARCH) \
		CROSS_COMPILE=$(CROSS_COMPILE) $3 modules && touch $@

# Guest builds double as the type check. BTF would need the whole vmlinux.
CHECKED = W=1 C=1 CF=-Wsparse-error KCFLAGS="-Werror -g0" \
	CONFIG_DEBUG_INFO_BTF_MODULES= CONFIG_PAHOLE_VERSION=0
guest_kernel = $(CACHE)/kernel/$(ARCH)-$1
# Debian's kernels come with their own compiler, which finds its assembler in PATH.
# As an argument of make 4.3, that would not reach kbuild's tests of the compiler.
own_path = PATH="$(call guest_kernel,$1)/bin:$$PATH"
own_tools = $(if $(filter-out $(BUILT_KERNELS),$1),CC=gcc LD=ld AR=ar NM=nm \
	OBJCOPY=objcopy OBJDUMP=objdump READELF=readelf)
BUILT_KERNELS := debug noftrace

.PHONY: module
module: $(OUT)/module/perfctr.ko

$(OUT)/module/perfctr.ko: FORCE
	@test -d $(KDIR) || { echo "no kernel headers in $(KDIR): install" \
		"linux-headers-$$(uname -r), or set KDIR" >&2; exit 1; }
	+$(call step,KBUILD) $(call kbuild,$(KDIR),Kbuild codec kmod include)

.PRECIOUS: $(call guest_kernel,%)/vmlinuz
$(call guest_kernel,%)/vmlinuz:
	@scripts/fetch kernel $(ARCH) $*

$(BUILT_KERNELS:%=$(call guest_kernel,%)/vmlinuz): $(call guest_kernel,%)/vmlinuz: FORCE
	@selftests/debug/build-kernel $(ARCH) $*

$(OUT)/linux-debug/perfctr.ko: CHECKED = GCOV_PROFILE=y
# Debian's sparse cannot read this kernel's headers.
$(OUT)/linux-latest/perfctr.ko $(OUT)/pmusim-latest/pmusim.ko: CHECKED += C=0

$(OUT)/linux-%/perfctr.ko: $(MODULE_SOURCES) $(call guest_kernel,%)/vmlinuz
	+$(call step,KBUILD) $(call kbuild,$(call guest_kernel,$*)/build,\
		Kbuild codec kmod include,$(CHECKED) $(call own_tools,$*),$(call own_path,$*))

$(OUT)/pmusim-%/pmusim.ko: $(PMUSIM_SOURCES) $(call guest_kernel,%)/vmlinuz
	+$(call step,KBUILD) $(call kbuild,$(call guest_kernel,$*)/build,\
		$(PMUSIM_SOURCES),$(CHECKED) $(call own_tools,$*),$(call own_path,$*))
