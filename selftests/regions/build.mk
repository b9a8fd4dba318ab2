# SPDX-License-Identifier: LGPL-2.1-or-later
scene_sources := selftests/regions/scene.c selftests/common/guest.c
$(call program,tests/regions/native,\
	$(addprefix selftests/regions/,native.c known.c) $(scene_sources),\
	-lperfctr-profile -pthread)
$(call program,tests/regions/scope,selftests/regions/scope.cc,-lperfctr-profile)

# ITT_STATIC=DIRECTORY/libittnotify.a puts Intel's in the place of the stand-in.
itt_stand_in := $(if $(ITT_STATIC),,selftests/regions/itt_static.c)
$(call program,tests/regions/itt,\
	selftests/regions/itt.c $(itt_stand_in) $(scene_sources),$(ITT_STATIC) -pthread)
$(call program,tests/regions/itt_plugin.so,\
	selftests/regions/itt_plugin.c $(itt_stand_in),\
	-shared -Xlinker --exclude-libs=ALL $(ITT_STATIC))

$(call program,bench/regions,selftests/bench/regions.c,-lperfctr-profile -lpapi)

$(OBJ)/selftests/fuzz/traces.o: COMPILE += -DSOURCE_TOP='"$(CURDIR)"'
