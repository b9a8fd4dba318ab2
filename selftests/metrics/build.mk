# SPDX-License-Identifier: LGPL-2.1-or-later
$(call program,tests/metrics/phases,selftests/metrics/phases.c,-lperfctr-profile -lperfctr -pthread)

# perf's files. A guest gets only those of the models that are emulated.
guest: $(OUT)/pmu-events $(OUT)/tests/metrics/x86/mapfile.csv
$(OUT)/pmu-events:
	@mkdir -p $(@D) && scripts/fetch source && ln -sfn $(CACHE)/source/pmu-events $@
$(OUT)/tests/metrics/x86/mapfile.csv: | $(OUT)/pmu-events
	@mkdir -p $(@D) && cp -r $(addprefix $(OUT)/pmu-events/x86/,\
		skylake sapphirerapids alderlake amdzen4 mapfile.csv) $(@D)
