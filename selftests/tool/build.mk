# SPDX-License-Identifier: LGPL-2.1-or-later
tool_tests := selftests/tool
tool_work := $(addprefix selftests/common/,work.c sim.c guest.c)

$(foreach name,names metrics,$(call program,tests/tool/$(name),\
	$(tool_tests)/$(name).c,-lVtuneApi -lperfctr-profile -lperfctr -lpfm -lm))
$(call program,tests/tool/sysfs,$(tool_tests)/sysfs.c selftests/common/guest.c,\
	-lperfctr-profile -lperfctr)
$(call program,tests/tool/quote,$(tool_tests)/quote.c lib/util/quote.c,)
$(call program,tests/tool/result,$(tool_tests)/result.c $(util_sources),-lperfctr)
$(call program,tests/tool/statistics,$(tool_tests)/statistics.c \
	$(addprefix tools/perfctr/,cmd/compare/change.c count/account.c count/stats.c \
	count/selection.c count/metric_tree.c count/counting.c count/counting_cgroups.c run/cgroup_tree.c \
	run/processes.c sysfile.c run/environment.c cli/message.c) $(util_sources),\
	-lperfctr-profile -lperfctr -lm)
$(foreach name,family load,$(call program,tests/tool/$(name),\
	$(tool_tests)/$(name).c $(tool_work),-pthread))
$(call program,tests/tool/papi_port,$(tool_tests)/papi_port.c $(tool_work),\
	-lperfctr-profile -lperfctr -pthread)
$(OBJ)/$(tool_tests)/statistics.o: COMPILE += -Itools/perfctr

# Guests have no locales or terminfo, and tmux needs both. Turkish has a decimal
# comma and two letters i.
guest: $(OUT)/tests/tool/share/ready
$(OUT)/tests/tool/share/ready:
	$(call step,GEN) mkdir -p $(@D)/s && \
		localedef --no-archive -i tr_TR -f ISO-8859-9 $(@D)/tr_TR && \
		localedef --no-archive -i C -f UTF-8 $(@D)/C.UTF-8 && \
		infocmp screen | tic -o $(@D) - && touch $@
