# SPDX-License-Identifier: LGPL-2.1-or-later
$(call program,tests/jobs/paced,selftests/jobs/paced.c,-lperfctr-profile -lperfctr)
$(call program,tests/jobs/cgroup_rows,selftests/jobs/cgroup_rows.c selftests/common/guest.c,-lperfctr)
$(call program,tests/bench/cgroups_switch,selftests/bench/cgroups_switch.c,)
