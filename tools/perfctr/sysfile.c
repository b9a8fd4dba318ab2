// SPDX-License-Identifier: LGPL-2.1-or-later
#include "sysfile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/util/text.h"

bool sysfile_line(const char *path, char *text, size_t size)
{
	return text_read_line(path, text, size) && *text;
}

long sysfile_number(const char *path, long if_missing)
{
	char text[32];

	return sysfile_line(path, text, sizeof(text)) ? strtol(text, NULL, 10) :
							if_missing;
}

bool sysfile_has(const char *path, const char *text)
{
	FILE *file = fopen(path, "re");
	bool found = false;
	char *line = NULL;
	size_t size = 0;

	if (!file)
		return false;
	while (!found && getline(&line, &size, file) > 0)
		found = strstr(line, text);
	free(line);
	fclose(file);
	return found;
}
