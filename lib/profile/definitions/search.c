// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds the files of a directory that are for this CPU. */
#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "catalog.h"
#include "lib/util/pattern.h"
#include "lib/util/text.h"

#define MAPFILE "mapfile.csv"
#define MAX_ROW 4096
/* The deepest of perf's is arm64/VENDOR/MODEL/sys. */
#define MAX_DEPTH 3

static bool exists(char path[PATH_MAX], const char *directory, const char *name)
{
	return snprintf(path, PATH_MAX, "%s/%s", directory, name) < PATH_MAX &&
	       !access(path, F_OK);
}

static bool is_directory(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

/* metricgroups.json has only the descriptions of groups. */
static int is_wanted(const struct dirent *entry)
{
	return entry->d_name[0] != '.' &&
	       strcmp(entry->d_name, "metricgroups.json");
}

static int read_tree(const char *path, const struct definition_source *source,
		     unsigned int depth)
{
	struct dirent **entries;
	char child[PATH_MAX];
	int count, error = 0;

	if (!is_directory(path))
		return definitions_read_file(path, source);
	count = scandir(path, &entries, is_wanted, versionsort);
	if (count < 0)
		return error_explain(errno, "cannot read %s: %m", path);
	for (int i = 0; i < count; free(entries[i++])) {
		if (error || !exists(child, path, entries[i]->d_name))
			continue;
		if (!fnmatch("*.json", child, FNM_CASEFOLD) ?
			    !is_directory(child) :
			    depth && is_directory(child))
			error = read_tree(child, source, depth - !!depth);
	}
	free(entries);
	return error;
}

/* Ours may name several files, and put a core type and a colon before each. */
static int read_named(const char *directory, char *names,
		      struct definition_source source)
{
	char path[PATH_MAX], *name, *colon;
	int error = 0;

	while (!error && (name = strsep(&names, " "))) {
		colon = strchr(name, ':');
		source.core_type = colon ? strsep(&name, ":") : NULL;
		exists(path, directory, name);
		if (*name)
			error = read_tree(path, &source, MAX_DEPTH);
	}
	return error;
}

/* No cell has a comma, but a spreadsheet may have put it in quotes. */
static char *next_cell(char **rest)
{
	char *cell = text_trim(strsep(rest, ","));
	size_t length = strlen(cell);

	if (length < 2 || *cell != '"' || cell[length - 1] != '"')
		return cell;
	cell[length - 1] = '\0';
	return text_trim(cell + 1);
}

/* Returns 1 if the row is for this CPU, and then @names is its third cell. */
static int match_row(char *row, const char *path, unsigned int number,
		     char **names)
{
	char *pattern = next_cell(&row);
	int matches;

	if (!*pattern || *pattern == '#')
		return 0;
	strsep(&row, ",");
	*names = row ? next_cell(&row) : NULL;
	if (!*names)
		return error_explain(
			EINVAL,
			"%s:%u: a column is missing; write CPU,VERSION,DIRECTORY,core",
			path, number);
	matches = cpu_matches(pattern);
	if (matches < 0)
		return error_explain(
			EINVAL,
			"%s:%u: bad pattern for the CPU; " PATTERN_REMEDY, path,
			number);
	return matches;
}

/* The first row that matches counts. Returns 1 if there was one. */
static int read_mapped(const char *directory,
		       const struct definition_source *source)
{
	char path[PATH_MAX], line[MAX_ROW + 2], *names = NULL;
	unsigned int number = 0;
	int result = 0;
	FILE *file;

	exists(path, directory, MAPFILE);
	file = fopen(path, "re");
	if (!file)
		return error_explain(errno, "cannot read %s: %m", path);
	while (!result && fgets(line, sizeof(line), file)) {
		number++;
		if (strchr(line, '\n') || feof(file))
			result = match_row(text_skip_mark(line), path, number,
					   &names);
		else
			result = error_explain(
				EINVAL,
				"%s:%u: this is no line of text of up to %d bytes; save the file as UTF-8",
				path, number, MAX_ROW);
	}
	fclose(file);
	return result > 0 ? read_named(directory, names, *source) ?: 1 : result;
}

/* From the top of a kernel's source, or from anywhere on the way down. */
static bool find_map_below(const char *path, char directory[PATH_MAX])
{
	bool is_arm = !strncmp(cpu_identifier(), "0x", 2);
	const char *way = is_arm ? "/tools/perf/pmu-events/arch/arm64/." :
				   "/tools/perf/pmu-events/arch/x86/.";
	char map[PATH_MAX];

	for (; way; way = strchr(way + 1, '/'))
		if (exists(directory, path, way + 1) &&
		    exists(map, directory, MAPFILE)) {
			*strrchr(directory, '/') = '\0';
			return true;
		}
	return false;
}

static bool find_map_above(const char *path, char directory[PATH_MAX])
{
	char map[PATH_MAX], *slash;

	if (!realpath(path, directory))
		return false;
	for (int up = 0; up <= MAX_DEPTH; up++) {
		slash = strrchr(directory, '/');
		if (!slash)
			return false;
		*slash = '\0';
		if (exists(map, directory, MAPFILE))
			return true;
	}
	return false;
}

/* Beside perf's map for Arm are the events that its models only name. */
static int read_standard(const char *directory, struct definition_list *into)
{
	char path[PATH_MAX];

	if (!exists(path, directory, "common-and-microarch.json"))
		return 0;
	return read_tree(directory, &(struct definition_source){ .into = into },
			 0);
}

int definitions_read(const char *path, struct definition_list *into)
{
	struct definition_list standard = {};
	const struct definition_source source = { into, &standard, NULL };
	char directory[PATH_MAX];
	bool is_mapped = find_map_below(path, directory);
	int result = 0;

	if (is_mapped || find_map_above(path, directory))
		result = read_standard(directory, &standard);
	if (!result)
		result = is_mapped ? read_mapped(directory, &source) :
				     read_tree(path, &source, 1);
	definitions_free(&standard);
	return result < 0 ? result : 0;
}
