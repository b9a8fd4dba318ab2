# SPDX-License-Identifier: LGPL-2.1-or-later
PERF_SUPPORT := selftests/perf/support.c $(DRIVER_SUPPORT)
$(foreach test,access descriptors groups,\
	$(call program,tests/perf/$(test),selftests/perf/$(test).c $(PERF_SUPPORT),-lperfctr))
$(OBJ)/selftests/perf/%.o: COMPILE += -Wno-sign-compare

# Clients that know nothing of perfctr. No sanitizer can be linked statically.
$(foreach client,client random_calls,\
	$(call program,tests/perf/$(client),selftests/perf/$(client).c,-pthread)\
	$(call program,tests/perf/$(client)_static,selftests/perf/$(client).c,-static -s))
$(OBJ)/selftests/perf/client.o $(OBJ)/selftests/perf/random_calls.o $(OUT)/tests/perf/client% \
	$(OUT)/tests/perf/client $(OUT)/tests/perf/random_calls \
	$(OUT)/tests/perf/random_calls%: private SANITIZE :=

# Other people's, from Debian's source.
PAPI := $(CACHE)/clients/papi/src
BENCHMARK := $(CACHE)/clients/benchmark
PAPI_EXAMPLES := PAPI_overflow PAPI_profil PAPI_reset PAPI_add_remove_events
PAPI_VALIDATION := papi_tot_ins papi_br_ins

$(CACHE)/clients:
	@scripts/fetch clients

$(PAPI_EXAMPLES:%=$(OUT)/tests/perf/%): | $(CACHE)/clients $(SYSROOT_READY)
	$(call step,CC) mkdir -p $(@D) && $(CC) $(SYSROOT_FLAGS) -w -fpermissive -o $@ \
		$(PAPI)/examples/$(@F).c -lpapi 2>/dev/null

$(PAPI_VALIDATION:%=$(OUT)/tests/perf/%): | $(CACHE)/clients $(SYSROOT_READY)
	$(call step,CC) mkdir -p $(@D) && $(CC) $(SYSROOT_FLAGS) -w -O1 -o $@ \
		-I$(PAPI)/testlib $(PAPI)/testlib/test_utils.c \
		$(patsubst %,$(PAPI)/validation_tests/%.c,$(@F) display_error \
			instructions_testcode branches_testcode) -lpapi

# As one file and unoptimised, it compiles ten times faster.
$(OUT)/tests/perf/google_benchmark: selftests/perf/google_benchmark.cc \
		| $(CACHE)/clients $(SYSROOT_READY)
	$(call step,CXX) mkdir -p $(@D) && $(CXX) $(SYSROOT_FLAGS) -w -s -o $@ -I. \
		-I$(BENCHMARK)/include -DNDEBUG -DHAVE_LIBPFM -DHAVE_POSIX_REGEX \
		$$(printf -- '-include %s ' $(BENCHMARK)/src/*.cc) $< -lpfm -pthread

guest: $(addprefix $(OUT)/tests/perf/,$(PAPI_EXAMPLES) $(PAPI_VALIDATION) google_benchmark)
