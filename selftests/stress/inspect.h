/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Uses a set as its settings allow, and notes the deeds that this shows. */
#ifndef SELFTESTS_STRESS_INSPECT_H
#define SELFTESTS_STRESS_INSPECT_H

#include <linux/perfctr_set.h>

struct known_set {
	int fd;
	struct perfctr_set_config config;
};

/* Reads its total, its rows and its ring, and adds or drops a cgroup. */
struct perfctr_set_state inspect(const struct known_set *set);

#endif
