// SPDX-License-Identifier: LGPL-2.1-or-later
/* Functions that are listed in text: the kernel's, and those of JIT compilers. */
#include <inttypes.h>
#include <stdlib.h>

#include "lib/util/error.h"
#include "lib/util/text.h"
#include "symbols.h"

#define MAX_LINE 8192

static int add_copy(struct ranges *functions, struct range range,
		    const char *name)
{
	range.name = strdup(name);
	range.owns_name = true;
	if (!range.name)
		return error_explain(ENOMEM, "no memory for symbols");
	return ranges_add(functions, range);
}

int listing_load_kernel(struct ranges *functions)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	char line[1024], *name;
	int error = 0;

	if (!file)
		return error_explain(errno, "cannot read /proc/kallsyms: %m");
	while (!error && fgets(line, sizeof(line), file)) {
		struct range range = { .start = strtoull(line, &name, 16),
				       .end = UINT64_MAX };

		if (!range.start || strlen(name) < 4 ||
		    !strchr("tTwW", name[1]))
			continue;
		name += 3;
		name[strcspn(name, "\t\n")] = '\0';
		range.rank = name[0] != '_';
		error = add_copy(functions, range, name);
	}
	fclose(file);
	if (!error && !functions->count)
		return error_explain(
			EPERM,
			"/proc/kallsyms hides the kernel's addresses; run as root");
	return error;
}

/* Cuts a long line short. A NUL is the end, as a sparse file has no other. */
static bool read_line(FILE *file, char line[MAX_LINE])
{
	size_t length = 0;
	int byte;

	while ((byte = getc_unlocked(file)) > 0 && byte != '\n')
		if (length < MAX_LINE - 1)
			line[length++] = byte;
	line[length] = '\0';
	return byte == '\n' || (byte && length);
}

/* Where code was replaced, the later line wins. */
int listing_load(struct ranges *functions, FILE *file)
{
	char line[MAX_LINE], *size, *name;
	int error = 0;

	while (!error && read_line(file, line)) {
		struct range range = { .start = strtoull(line, &size, 16),
				       .rank = functions->count };

		range.end = range.start + strtoull(size, &name, 16);
		name = text_trim(name);
		if (range.start < range.end && *name)
			error = add_copy(functions, range, name);
	}
	return error ?: ranges_flatten(functions);
}
