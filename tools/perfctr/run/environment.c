// SPDX-License-Identifier: LGPL-2.1-or-later
#include "environment.h"

#include <dlfcn.h>
#include <libgen.h>
#include <perfctr/regions.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/message.h"

void environment_set(const char *name, const char *format, ...)
{
	va_list arguments;
	char *value;

	va_start(arguments, format);
	if (vasprintf(&value, format, arguments) < 0 || setenv(name, value, 1))
		fatal("cannot set %s: %m", name);
	va_end(arguments);
	free(value);
}

void environment_prepend(const char *name, const char *value)
{
	const char *old = getenv(name);

	environment_set(name, "%s%s%s", value, old ? ":" : "", old ?: "");
}

int environment_find_library(const char *name, char path[PATH_MAX])
{
	char own[PATH_MAX];
	Dl_info found;

	if (!dladdr(perfctr_region_leave, &found) ||
	    !realpath(found.dli_fname, own))
		return fail("cannot tell where libperfctr-profile is: %m");
	snprintf(path, PATH_MAX, "%s/%s", dirname(own), name);
	if (access(path, R_OK))
		return fail("cannot read %s: %m; install perfctr again", path);
	return 0;
}

int environment_preload(const char *name)
{
	char path[PATH_MAX];

	if (environment_find_library(name, path))
		return -ECANCELED;
	if (strpbrk(path, " :"))
		return fail(
			"cannot preload %s: the path has a space or a colon; install perfctr elsewhere",
			path);
	if (!strstr(getenv("LD_PRELOAD") ?: "", path))
		environment_prepend("LD_PRELOAD", path);
	return 0;
}
