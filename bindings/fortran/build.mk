# SPDX-License-Identifier: LGPL-2.1-or-later
# As source, since a compiled module suits only one version of one compiler.
install::
	install -Dm 644 bindings/fortran/perfctr.f90 -t $(DESTDIR)$(PREFIX)/include/perfctr
