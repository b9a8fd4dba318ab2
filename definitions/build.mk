# SPDX-License-Identifier: LGPL-2.1-or-later
# The definitions go beside the plug-ins, where the library looks for them. So do
# perf's, if "make install" is given a kernel's source as KERNEL_SOURCE.

definitions := $(filter-out %.mk,$(wildcard definitions/*))
pmu_events = $(KERNEL_SOURCE)/tools/perf/pmu-events/arch/$(ARCH:x86_64=x86)
data_dir = $(DESTDIR)$(LIBDIR)/$(PLUGIN_DIR)

$(OUT)/lib/$(PLUGIN_DIR)/definitions/%: definitions/%
	@install -Dm 644 $< $@

$(OUT)/lib/libperfctr-profile.so.1: | $(definitions:%=$(OUT)/lib/$(PLUGIN_DIR)/%)

ifeq ($(MISSING),)
install::
	install -Dm 644 $(definitions) -t $(data_dir)/definitions
ifneq ($(KERNEL_SOURCE),)
	@[ -e $(pmu_events)/mapfile.csv ] || { echo "KERNEL_SOURCE has no" \
		"$(pmu_events)/mapfile.csv; name the top of a kernel's source." >&2; exit 1; }
	rm -rf $(data_dir)/pmu-events
	cp -r --no-preserve=mode $(pmu_events) $(data_dir)/pmu-events
	chmod -R a+rX $(data_dir)/pmu-events
endif
endif
