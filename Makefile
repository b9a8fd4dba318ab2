# SPDX-License-Identifier: LGPL-2.1-or-later
#
#	make [KDIR=]		the module and user space, in build/ARCH
#	make install		user space [ARCH=] [DESTDIR=] [PREFIX=] [LIBDIR=]
#				[KERNEL_SOURCE=], for perf's events and metrics
#	make uninstall		that, and the module, however make installed it
#	make deb, make rpm	packages, in build/
#	make demo		a tour, in an emulated machine
#	make check		the linters and every test
#	make check-all		the same, with every test on every CPU model and kernel
#	make check-system	the packages, installed in an emulated Debian
#	make check-debug	the tests, torture and fuzzing, on a debug kernel
#	make check-rt		the tests on Debian's PREEMPT_RT kernel
#	make check-sanitized	the tests of user space, under ASan and UBSan
#	make check-hardware	the tests on this machine's own loaded module, or
#				with KVM=1 in a guest on its PMU
#	make bench		costs, beside perf's and PAPI's
#	make format		clang-format every C file

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:

VERSION := $(shell sed -n 's/.*PERFCTR_VERSION "\(.*\)"/\1/p' \
	include/uapi/linux/perfctr.h)
HOST_ARCH := $(subst aarch64,arm64,$(shell uname -m))
ARCH ?= $(HOST_ARCH)
ifeq ($(filter arm64 x86_64,$(ARCH)),)
$(error perfctr does not support ARCH=$(ARCH); use arm64 or x86_64)
endif
TRIPLET := $(subst arm64,aarch64,$(ARCH))-linux-gnu

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
OUT ?= build/$(ARCH)
OBJ := $(OUT)/obj
CACHE := $(or $(PERFCTR_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/perfctr)
HARNESS := $(CACHE)/source/kselftest_harness.h

ifeq ($(ARCH),$(HOST_ARCH))
KDIR ?= /lib/modules/$(shell uname -r)/build
# libperfctr and perfex need libc alone, so they are built whatever is missing.
MISSING := $(shell for library in pfm dw elf json-c zstd capstone microhttpd nl-genl-3 ncursesw \
	iberty tracecmd traceevent z; do for kind in so a; do $(CC) -print-file-name=lib$$library.$$kind; \
	done 2>/dev/null | grep -q / || echo lib$$library; done)
UNAVAILABLE := $(if $(MISSING),-lperfctr-profile -lVtuneApi $(MISSING:lib%=-l%))
else
KDIR ?= /lib/modules/for-$(ARCH)/build
CROSS_COMPILE ?= $(TRIPLET)-
CC := $(CROSS_COMPILE)gcc
CXX := $(CROSS_COMPILE)g++
AR := $(CROSS_COMPILE)ar
SYSROOT := $(CACHE)/sysroot/$(ARCH)
SYSROOT_FLAGS := --sysroot=$(SYSROOT)
SYSROOT_READY := sysroot
endif

.PHONY: all user guest install deps sysroot demo demo-programs check check-all \
	check-debug check-rt check-sanitized check-hardware bench format lint lint-user clean FORCE

all: user $(if $(wildcard $(KDIR)),module)
ifeq ($(wildcard $(KDIR)),)
	@echo "Left out the module: no kernel headers in $(KDIR)." \
		"Install linux-headers-$$(uname -r), or set KDIR."
endif

include scripts/rules.mk scripts/module.mk lib/util/build.mk
include $(sort $(shell find * -name build -prune -o -name build.mk -print))

TOOLS := $(filter $(OUT)/bin/%,$(PROGRAMS))

user: $(LIBRARIES) $(TOOLS)
ifneq ($(MISSING),)
	@echo "Left out the perfctr command and the profiling libraries: no" \
		"development files for $(MISSING). On Debian, install libpfm4-dev" \
		"libdw-dev libiberty-dev libjson-c-dev libzstd-dev libcapstone-dev" \
		"libmicrohttpd-dev libnl-genl-3-dev libncurses-dev libtracecmd-dev" \
		"libtraceevent-dev libtracefs-dev zlib1g-dev."
endif

guest: user $(PROGRAMS)

$(OBJ)/selftests/%.o: COMPILE += -isystem $(dir $(HARNESS))

$(HARNESS):
	@scripts/fetch source

sysroot:
	@scripts/fetch sysroot $(ARCH)

deps:
	@scripts/deps

install:: user
	install -d $(DESTDIR)$(PREFIX)/bin $(DESTDIR)$(LIBDIR)/pkgconfig
	install -m 755 $(TOOLS) $(DESTDIR)$(PREFIX)/bin
	install -m 644 $(filter-out %.so,$(LIBRARIES)) $(DESTDIR)$(LIBDIR)
	cp -Pf $(filter %.so,$(LIBRARIES)) $(DESTDIR)$(LIBDIR)
	@for file in $$(cd include && find * -name '*.h'); do \
		install -Dm 644 include/$$file \
			$(DESTDIR)$(PREFIX)/include/$${file#uapi/} || exit; \
	done
	@for file in $(wildcard man/*.[1-8]); do \
		install -Dm 644 $$file \
			-t $(DESTDIR)$(PREFIX)/share/man/man$${file##*.} || exit; \
	done
	@for file in $(wildcard lib/*/*.pc.in); do \
		sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|' \
			-e 's|@INCLUDEDIR@|$(PREFIX)/include|; s|@VERSION@|$(VERSION)|' \
			$$file >$(DESTDIR)$(LIBDIR)/pkgconfig/$$(basename $$file .in) || \
			exit; \
	done

demo:
	@selftests/vm/run $(if $(filter x86_64,$(HOST_ARCH)),--pmu skylake) --no-tests \
		--verbose --with gzip --add examples/demo.sh -- sh demo.sh

demo-programs: user $(OUT)/examples/self $(OUT)/bench/read

check: deps
	@selftests/run --lint

check-all: deps
	@selftests/run --lint --all

check-debug: deps
	@selftests/debug/check

check-rt: deps
	@selftests/run --kernel 6.12-rt

check-sanitized: deps
	@SANITIZE='-fsanitize=address,undefined -fno-sanitize-recover=all' \
		PERFCTR_OUT=$(CURDIR)/build/sanitized selftests/run \
		-g host -g '*-6.12' fuzz lib regions sampling tool

check-hardware:
	@selftests/run -g hardware $(if $(KVM),--kvm)

bench: deps
	@selftests/bench/run

format:
	@scripts/lint format

lint-user:
	@scripts/lint clang-format shellcheck ruff mypy

lint:
	@scripts/lint clang-format shellcheck checkpatch ruff mypy

clean:
	rm -rf build
