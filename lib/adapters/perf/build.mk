# SPDX-License-Identifier: LGPL-2.1-or-later
$(call plugin,perf-calls,lib/adapters/perf/preload.c,-lperfctr -z now)
# With these, the headers would define or rename the functions that it replaces.
$(OBJ)/lib/adapters/perf/%.o: COMPILE += -Wp,-U_FORTIFY_SOURCE,-U_FILE_OFFSET_BITS,-U_TIME_BITS
