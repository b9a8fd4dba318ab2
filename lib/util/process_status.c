// SPDX-License-Identifier: LGPL-2.1-or-later
#include "process_status.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *process_status_text(int pid, const char *name,
				char line[PROCESS_STATUS_SIZE])
{
	size_t length = strlen(name);
	const char *text = "";
	FILE *file;

	sprintf(line, "/proc/%d/status", pid);
	file = fopen(line, "re");
	if (!file)
		return text;
	while (!*text && fgets(line, PROCESS_STATUS_SIZE, file))
		if (!strncmp(line, name, length) && line[length] == ':')
			text = line + length + 1;
	fclose(file);
	return text;
}

unsigned long long process_status_number(int pid, const char *name, int base)
{
	char line[PROCESS_STATUS_SIZE];

	return strtoull(process_status_text(pid, name, line), NULL, base);
}
