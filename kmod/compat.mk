# SPDX-License-Identifier: GPL-2.0
# Makes compat_probes.h from $(probes) and the kernel's exports, before any of
# $(probed) is compiled.

define filechk_probes
	LC_ALL=C $(CC) $(c_flags) $(call cc-option,-ferror-limit=0) -w -fsyntax-only \
		$(probes) 2>&1 | sed -n 's/^[^ ]*compat_probes\.c:\([0-9]*\):.*/\1/p' | \
	awk -F'[()]' 'FILENAME == "-" { failed[$$0]; next } \
		/^PROBE/ { name = $$2; passes = 1 } \
		FNR in failed { passes = 0 } \
		/^}/ && passes { print "\043define HAVE_" name }' - $(probes); \
	awk '$$2 == "ftrace_free_filter" { print "\043define HAVE_EXPORT_" $$2 }' \
		$(objtree)/Module.symvers
endef

$(obj)/compat_probes.h: FORCE
	$(call filechk,probes)

$(addprefix $(obj)/,$(probed)): $(obj)/compat_probes.h
clean-files += compat_probes.h
ccflags-y += -I$(obj)
