/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A file's unwinding rules, each worked out once. Start from zero. */
#ifndef PERFCTR_SAMPLING_RULES_H
#define PERFCTR_SAMPLING_RULES_H

#include "lib/util/pair_table.h"
#include "unwind.h"

struct rules {
	bool is_loaded;
	struct unwind_tables *tables;
	struct pair_table known;
};

/* Takes over @fd, which is negative if the file is not to be had. */
void rules_load(struct rules *rules, int fd, const char *path);
/* Never NULL: what cannot be found is taken for code without tables. */
const struct unwind_rule *rules_at(struct rules *rules, uint64_t offset);
/* They may be loaded again. */
void rules_free(struct rules *rules);

#endif
