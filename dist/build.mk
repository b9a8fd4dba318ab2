# SPDX-License-Identifier: LGPL-2.1-or-later
# Installing the module, and Debian packages.

UDEVDIR ?= /etc/udev/rules.d
MODULES_LOAD_DIR ?= /etc/modules-load.d
MAN3 = $(DESTDIR)$(PREFIX)/share/man/man3
DKMS_SOURCE = $(DESTDIR)/usr/src/perfctr-$(VERSION)
KERNEL_RELEASE = $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
	$(KDIR)/include/generated/utsrelease.h)

.PHONY: install-device install-module install-dkms deb check-deb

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

# From a copy, because dpkg-buildpackage cleans the tree and writes above it.
deb:
	rm -rf build/deb && mkdir -p build/deb/perfctr
	cp -a $(filter-out build,$(wildcard *)) build/deb/perfctr
	cd build/deb/perfctr && MAKEFLAGS= dpkg-buildpackage -b --no-sign

check-deb: deps
	@scripts/deps build-essential debhelper dh-dkms lintian
	+$(MAKE) deb
	lintian --fail-on error build/deb/*.changes

# A link for every other call that a manual page has in its NAME section.
install::
	install -d $(MAN3)
	@for page in $(wildcard man/*.3); do \
		for name in $$(sed -n '/^\.SH NAME/,/\\-/{/^\./d; s/\\-.*//; s/,/ /g; p}' $$page); do \
			[ -e man/$$name.3 ] || ln -sf $${page#man/} $(MAN3)/$$name.3 || exit; \
		done; \
	done
