# SPDX-License-Identifier: LGPL-2.1-or-later
# Installing the module, uninstalling, and packages.

UDEVDIR ?= /etc/udev/rules.d
MODULES_LOAD_DIR ?= /etc/modules-load.d
MAN3 = $(DESTDIR)$(PREFIX)/share/man/man3
DKMS_SOURCE = $(DESTDIR)/usr/src/perfctr-$(VERSION)
KERNEL_RELEASE = $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
	$(KDIR)/include/generated/utsrelease.h)

DEB_ARCH = $(subst x86_64,amd64,$(ARCH))
IS_CROSS = $(filter-out $(HOST_ARCH),$(ARCH))
DEB_DIR = build/deb$(if $(IS_CROSS),-$(ARCH))
TREE = $(filter-out build,$(wildcard *))

.PHONY: install-device install-module install-dkms uninstall uninstall-user \
	uninstall-module deb rpm check-deb check-system

install-device:
	install -Dm 644 dist/60-perfctr.rules -t $(DESTDIR)$(UDEVDIR)
	install -Dm 644 dist/modules-load.conf \
		$(DESTDIR)$(MODULES_LOAD_DIR)/perfctr.conf
ifeq ($(DESTDIR),)
	groupadd --force --system perfctr
	[ ! -d /run/udev ] || udevadm control --reload
endif

install-module: module install-device
	install -Dm 644 $(OUT)/module/perfctr.ko \
		-t $(DESTDIR)/lib/modules/$(KERNEL_RELEASE)/extra
ifeq ($(DESTDIR),)
	depmod $(KERNEL_RELEASE)
	@echo "Now run 'modprobe perfctr' and 'usermod -aG perfctr USER'."
endif

install-dkms: install-device
	@for file in $(MODULE_SOURCES); do \
		install -Dm 644 $$file $(DKMS_SOURCE)/$$file || exit; \
	done
	sed 's/#MODULE_VERSION#/$(VERSION)/' dist/dkms.conf >$(DKMS_SOURCE)/dkms.conf
ifeq ($(DESTDIR),)
	dkms install perfctr/$(VERSION)
endif

# In this order, so that nothing goes while the module is in use.
uninstall: uninstall-module
	+@$(MAKE) uninstall-user

uninstall-module:
	@dist/uninstall-module '$(DESTDIR)' $(UDEVDIR) $(MODULES_LOAD_DIR)

# What to remove is whatever "install" puts in an empty directory.
uninstall-user: user
	@rm -rf $(OUT)/uninstall
	+@$(MAKE) -s install DESTDIR=$(abspath $(OUT))/uninstall
	find $(OUT)/uninstall ! -type d -printf '$(DESTDIR)/%P\0' | xargs -0 rm -f
	rm -rf $(DESTDIR)$(LIBDIR)/$(PLUGIN_DIR)
	@find $(OUT)/uninstall -depth -type d -name 'perfctr*' -printf '$(DESTDIR)/%P\n' | \
		while read -r ours; do \
			[ ! -d "$$ours" ] || rmdir --ignore-fail-on-non-empty "$$ours" || exit; \
		done
	@rm -rf $(OUT)/uninstall

# From a copy, because dpkg-buildpackage cleans the tree and writes above it. A
# cross build has its libraries in the sysroot, where dpkg does not see them.
deb:
	rm -rf $(DEB_DIR) && mkdir -p $(DEB_DIR)/perfctr
	cp -a $(TREE) $(DEB_DIR)/perfctr
	cd $(DEB_DIR)/perfctr && MAKEFLAGS= dpkg-buildpackage -b --no-sign \
		$(if $(IS_CROSS),--host-arch $(DEB_ARCH) --no-check-builddeps)

rpm:
	rm -rf build/rpm && mkdir -p build/rpm/SOURCES
	tar -czf build/rpm/SOURCES/perfctr-$(VERSION).tar.gz \
		--transform 's|^|perfctr-$(VERSION)/|S' $(TREE)
	MAKEFLAGS= rpmbuild -ba --define '_topdir $(CURDIR)/build/rpm' $(RPMFLAGS) \
		dist/perfctr.spec

check-deb: deps
	@scripts/deps build-essential debhelper dh-dkms lintian
	+$(MAKE) deb
	lintian --fail-on error $(DEB_DIR)/*.changes

check-system: deps
	@selftests/install/system/run

check-all: check-system

CMAKE_DIR = $(DESTDIR)$(LIBDIR)/cmake/perfctr
INCLUDE_FROM_LIBDIR = $(shell realpath -sm --relative-to=$(LIBDIR) $(PREFIX)/include)

install::
	install -d $(CMAKE_DIR)
	@for file in $(wildcard dist/*.cmake.in); do \
		sed 's|@VERSION@|$(VERSION)|; s|@INCLUDE_FROM_LIBDIR@|$(INCLUDE_FROM_LIBDIR)|' \
			$$file >$(CMAKE_DIR)/$$(basename $$file .in) || exit; \
	done

# A link for every other call that a manual page has in its NAME section.
install::
	install -d $(MAN3)
	@for page in $(wildcard man/*.3); do \
		for name in $$(sed -n '/^\.SH NAME/,/\\-/{/^\./d; s/\\-.*//; s/,/ /g; p}' $$page); do \
			[ -e man/$$name.3 ] || ln -sf $${page#man/} $(MAN3)/$$name.3 || exit; \
		done; \
	done
