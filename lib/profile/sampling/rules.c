// SPDX-License-Identifier: LGPL-2.1-or-later
#include "rules.h"

#include "../symbols/calls.h"

void rules_load(struct rules *rules, int fd, const char *path)
{
	rules->is_loaded = true;
	if (fd >= 0)
		rules->tables = symbols_plugin()->open_tables(
			fd, !strcmp(path, VDSO_NAME));
}

const struct unwind_rule *rules_at(struct rules *rules, uint64_t offset)
{
	struct unwind_rule *rule = pair_table_get(&rules->known, offset, 0);

	if (rule || !rules->tables)
		return rule ?: &unwind_no_file;
	rule = symbols_plugin()->rule(rules->tables, offset);
	if (pair_table_put(&rules->known, offset, 0, rule))
		return rule;
	free(rule);
	return &unwind_no_file;
}

void rules_free(struct rules *rules)
{
	if (rules->tables)
		symbols_plugin()->close_tables(rules->tables);
	pair_table_free(&rules->known, free);
	*rules = (struct rules){};
}
