// SPDX-License-Identifier: LGPL-2.1-or-later
#include "cgroup_tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <regex.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "lib/util/text.h"
#include "processes.h"

const char *cgroup_mount(void)
{
	static char *found;
	FILE *mounts = found ? NULL : setmntent("/proc/self/mounts", "re");
	struct mntent *entry;

	while (mounts && !found && (entry = getmntent(mounts)))
		if (!strcmp(entry->mnt_type, "cgroup2"))
			found = allocated(strdup(entry->mnt_dir));
	if (mounts)
		endmntent(mounts);
	return found;
}

static const char *path_of(char path[PATH_MAX], const char *name,
			   const char *file)
{
	return snprintf(path, PATH_MAX, "%s%s%s", cgroup_mount(), name, file) <
			       PATH_MAX ?
		       path :
		       "";
}

int cgroup_open(const char *name)
{
	char path[PATH_MAX];

	return open(path_of(path, name, ""),
		    O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static void append(struct cgroup_list *list, const char *name, uint64_t id)
{
	list->items = allocated(reallocarray(list->items, list->count + 1,
					     sizeof(*list->items)));
	list->items[list->count++] =
		(struct cgroup_entry){ allocated(strdup(*name ? name : "/")),
				       id, false };
}

/* @name has room for more. Most cgroups are leaves, which their links tell. */
static void walk(struct cgroup_list *list, char name[PATH_MAX])
{
	size_t length = strlen(name);
	struct dirent *entry;
	char path[PATH_MAX];
	struct stat status;
	DIR *directory;

	if (stat(path_of(path, name, ""), &status))
		return;
	append(list, name, status.st_ino);
	directory = status.st_nlink > 2 ? opendir(path) : NULL;
	if (!directory)
		return;
	while ((entry = readdir(directory)))
		if (entry->d_type == DT_DIR && strcmp(entry->d_name, ".") &&
		    strcmp(entry->d_name, "..") &&
		    snprintf(name + length, PATH_MAX - length, "/%s",
			     entry->d_name) < (int)(PATH_MAX - length))
			walk(list, name);
	closedir(directory);
}

/* From the top of the hierarchy, or as a path below its mount. */
static bool add_named(struct cgroup_list *list, const char *given)
{
	size_t skip = strlen(cgroup_mount());
	char path[PATH_MAX], real[PATH_MAX];
	struct stat status;

	if (!strncmp(given, cgroup_mount(), skip) && strchr("/", given[skip]))
		given += skip;
	if (!realpath(path_of(path, "/", given), real) ||
	    strncmp(real, cgroup_mount(), skip) || !strchr("/", real[skip]) ||
	    stat(real, &status) || !S_ISDIR(status.st_mode))
		return false;
	append(list, real + skip, status.st_ino);
	return true;
}

/* As in perf, a pattern matches the start of a name without its first slash. */
static int add_matching(struct cgroup_list *list, const char *pattern)
{
	char name[PATH_MAX] = "", anchored[strlen(pattern) + 4];
	struct cgroup_list all = {};
	int count = 0;
	regex_t regex;

	sprintf(anchored, "^(%s)",
		pattern + (*pattern == '/') + (*pattern == '^'));
	if (*pattern == '*' ||
	    regcomp(&regex, anchored, REG_EXTENDED | REG_NOSUB))
		return fail_usage(
			"'%s' is neither a cgroup nor a regular expression; for any text, write .*",
			pattern);
	walk(&all, name);
	for (struct cgroup_entry *one = all.items; one < all.items + all.count;
	     one++) {
		if (regexec(&regex, one->name + 1, 0, NULL, 0))
			continue;
		append(list, one->name, one->id);
		count++;
	}
	cgroup_list_free(&all);
	regfree(&regex);
	return count;
}

static int add_each(struct cgroup_list *list, const char *given,
		    bool are_patterns, bool must_exist)
{
	char *rest = given ? strdupa(given) : NULL, *word;

	while ((word = strsep(&rest, ","))) {
		int count;

		word = text_trim(word);
		count = !*word || add_named(list, word);
		if (!count && are_patterns && strpbrk(word, "{}[]()|*+?^$"))
			count = add_matching(list, word);
		if (count < 0)
			return count;
		if (!count && must_exist)
			return fail(
				"there is no cgroup '%s' in %s; /proc/PID/cgroup names that of a process",
				word, cgroup_mount());
	}
	return 0;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct cgroup_entry *)a)->name,
		      ((const struct cgroup_entry *)b)->name);
}

static bool has_ancestor(const struct cgroup_list *list, const char *name)
{
	struct cgroup_entry key = { .name = strdupa(name) };

	while (key.name[1]) {
		char *slash = strrchr(key.name, '/');

		slash[slash == key.name] = '\0';
		if (bsearch(&key, list->items, list->count, sizeof(key),
			    by_name))
			return true;
	}
	return false;
}

static void put_in_order(struct cgroup_list *list)
{
	unsigned int i, count = 1;

	qsort(list->items, list->count, sizeof(*list->items), by_name);
	for (i = 1; i < list->count; i++) {
		if (by_name(&list->items[i], &list->items[count - 1]))
			list->items[count++] = list->items[i];
		else
			free(list->items[i].name);
	}
	list->count = count;
	for (i = 0; i < count; i++)
		list->items[i].is_inner =
			has_ancestor(list, list->items[i].name);
}

int cgroup_list_find(struct cgroup_list *list, const char *names,
		     const char *patterns, bool must_exist)
{
	char name[PATH_MAX] = "";
	int error;

	if (!cgroup_mount())
		return fail(
			"no version 2 cgroups are mounted; mount them with 'mount -t cgroup2 none DIRECTORY'");
	if (!names && !patterns)
		walk(list, name);
	error = add_each(list, names, false, must_exist) ?:
			add_each(list, patterns, true, must_exist);
	if (list->count)
		put_in_order(list);
	else if (!error && must_exist)
		error = fail_usage("the list of cgroups is empty");
	return error;
}

void cgroup_list_free(struct cgroup_list *list)
{
	while (list->count)
		free(list->items[--list->count].name);
	free(list->items);
	list->items = NULL;
}

static bool add_usage(const char *name, struct rusage *usage)
{
	char path[PATH_MAX];
	FILE *file = fopen(path_of(path, name, "/cpu.stat"), "re");
	long user, system;
	bool has_times = file &&
			 fscanf(file,
				"usage_usec %*u user_usec %ld system_usec %ld",
				&user, &system) == 2;

	if (has_times)
		usage_add(usage,
			  &(struct rusage){ .ru_utime = { user / 1000000,
							  user % 1000000 },
					    .ru_stime = { system / 1000000,
							  system % 1000000 } });
	if (file)
		fclose(file);
	return has_times;
}

bool cgroup_list_add_usage(const struct cgroup_list *list, struct rusage *usage)
{
	bool found = true;

	for (unsigned int i = 0; i < list->count; i++)
		if (!list->items[i].is_inner)
			found &= add_usage(list->items[i].name, usage);
	return found;
}
