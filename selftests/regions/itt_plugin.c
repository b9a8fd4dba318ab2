// SPDX-License-Identifier: LGPL-2.1-or-later
/* A module with a copy of the static part that is its own. */
#include "itt_static.h"

__attribute__((visibility("default"))) void plugin_run(void)
{
	void *domain = ITT_GET(domain_create, "app"), *name = STRING("early");
	void *counter = ITT_GET(counter_create_typed, "items", "app", 1);

	__itt_init_ittlib(NULL, -1);
	ITT(task_begin, domain, NO_ID, NO_ID, name);
	ITT(counter_inc, counter);
	ITT(task_end, domain);
}
