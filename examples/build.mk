# SPDX-License-Identifier: LGPL-2.1-or-later
$(foreach name,self classic global signal,\
	$(call program,examples/$(name),examples/$(name).c,-lperfctr))
$(call program,examples/threads,examples/threads.cc,-lperfctr -pthread)
$(call program,examples/benchmark,examples/benchmark.c,-lperfctr-profile -lperfctr)
$(call program,examples/regions,examples/regions.cc,-lperfctr-profile -lperfctr)
