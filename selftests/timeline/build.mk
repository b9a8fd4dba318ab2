# SPDX-License-Identifier: LGPL-2.1-or-later
$(call program,tests/timeline/phases,selftests/timeline/phases.c selftests/common/guest.c,\
	-lperfctr-profile -pthread)
$(call program,tests/timeline/arrows,\
	selftests/timeline/arrows.c selftests/regions/itt_static.c selftests/regions/scene.c \
	selftests/common/guest.c,-pthread)
