// SPDX-License-Identifier: LGPL-2.1-or-later
#include "plugin.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <perfctr/plan.h>
#include <stdio.h>
#include <string.h>

#include "cli/message.h"

/* They are where the library keeps its own. */
const void *plugin_calls(const char *name, const char *purpose)
{
	Dl_info library = { .dli_fname = "" };
	char path[PATH_MAX];
	void *found;

	dladdr(perfctr_plan_new, &library);
	snprintf(path, sizeof(path), "%s/perfctr-" PERFCTR_VERSION "/%s.so",
		 dirname(strdupa(library.dli_fname)), name);
	found = dlopen(path, RTLD_NOW);
	if (found)
		found = dlsym(found, "perfctr_tool_calls");
	if (!found)
		fatal("cannot %s: %s; install perfctr whole, with the libraries that it needs",
		      purpose, dlerror());
	return found;
}
