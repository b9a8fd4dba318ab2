// SPDX-License-Identifier: LGPL-2.1-or-later
/* Ranks never share a name, so nothing rests on locks or on pids that hosts share. */
#include "output_name.h"

#include <ctype.h>
#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/util/origin.h"
#include "option_table.h"

#define PART_FORMAT "rank-%d.%s"

static struct origin job;
static char name[PATH_MAX];
static bool makes_directories, is_part;

int output_name_rank(const char *file)
{
	char ending[8], more;
	unsigned int rank;

	return sscanf(file, "rank-%8u.%7[a-z]%c", &rank, ending, &more) == 2 &&
			       isdigit((unsigned char)file[strlen("rank-")]) &&
			       has_word("json data trace", ending) ?
		       (int)rank :
		       -1;
}

static void put_component(FILE *out, const char *text)
{
	for (; *text; text++)
		fputc(*text == '/' ? '_' : *text, out);
}

/* Returns the last character of the %q{NAME} at @at, or NULL. */
static const char *put_variable(FILE *out, const char *at)
{
	const char *end = at[2] == '{' ? strchr(at, '}') : NULL;
	const char *variable = end ? strndupa(at + 3, end - at - 3) : NULL;

	if (!end)
		fail("-o has a %%q without a name; write it as %%q{NAME}");
	else if (!getenv(variable))
		fail("-o needs the variable %s, which is not set", variable);
	else
		put_component(out, getenv(variable));
	return end && getenv(variable) ? end : NULL;
}

/* Any other % is itself. */
static int expand(FILE *out, const char *pattern, bool *has_rank)
{
	char host[HOST_NAME_MAX + 1] = "";

	for (const char *at = pattern; *at; at++) {
		if (*at != '%' || !at[1] || !strchr("rhpjq%", at[1])) {
			fputc(*at, out);
			continue;
		}
		makes_directories = true;
		*has_rank |= at[1] == 'r';
		if (at[1] == 'q' && !(at = put_variable(out, at)))
			return -EINVAL;
		if (*at != '%')
			continue;
		if (*++at == 'r')
			fprintf(out, "%d", job.rank < 0 ? 0 : job.rank);
		else if (*at == 'p')
			fprintf(out, "%d", getpid());
		else if (*at == 'j')
			put_component(out, *job.job ? job.job : "0");
		else if (*at == 'h' && !gethostname(host, sizeof(host)))
			put_component(out, host);
		else
			fputc('%', out);
	}
	return 0;
}

/* As when a script has put it there. */
static bool has_own_rank(const char *text)
{
	char *end;

	for (; *text; text = end > text ? end : text + 1) {
		end = (char *)text;
		if (isdigit((unsigned char)*text) &&
		    strtol(text, &end, 10) == job.rank)
			return true;
	}
	return false;
}

static bool is_job_directory(void)
{
	char run[PATH_MAX + 8];
	struct stat status;

	snprintf(run, sizeof(run), "%s/run", name);
	return name[strlen(name) - 1] == '/' ||
	       (!stat(name, &status) && S_ISDIR(status.st_mode) &&
		access(run, F_OK));
}

static bool is_device(void)
{
	struct stat status;

	return !strcmp(name, "-") || !strncmp(name, "/dev/fd/", 8) ||
	       !strncmp(name, "/dev/std", 8) ||
	       (!stat(name, &status) && !S_ISREG(status.st_mode) &&
		!S_ISDIR(status.st_mode));
}

/* out.json becomes out.3.json. */
static void insert_rank(FILE *out)
{
	const char *base = basename(name), *dot = strrchr(base, '.');
	const char *ending = strdupa(dot && dot > base ? dot : "");

	fseek(out, -(long)strlen(ending), SEEK_CUR);
	fprintf(out, ".%d%s", job.rank, ending);
}

static int write_name(FILE *out, const struct options *options,
		      const struct subcommand *subcommand, bool is_parallel)
{
	bool has_rank = false;

	if (!options->output) {
		fprintf(out, "perfctr-%s.", subcommand->name);
		put_component(out, *job.job ? job.job : "job");
		put_component(out, *job.step ? "." : "");
		put_component(out, job.step);
		fputc('/', out);
	} else if (expand(out, options->output, &has_rank)) {
		return -EINVAL;
	}
	if (!*name)
		return fail_usage("the value of -o is empty");
	if (!is_parallel || has_rank || options->append || is_device())
		return 0;
	is_part = is_job_directory();
	if (is_part)
		fprintf(out, "%s" PART_FORMAT,
			name[strlen(name) - 1] == '/' ? "" : "/", job.rank,
			options->format < 0 ?
				subcommand->part_ending :
				formats_of(subcommand)[options->format]);
	else if (!has_own_rank(name))
		insert_rank(out);
	makes_directories |= is_part;
	return 0;
}

int output_name_choose(struct options *options,
		       const struct subcommand *subcommand)
{
	bool is_parallel;
	FILE *out;
	int error;

	origin_find_job(&job);
	is_parallel = job.rank >= 0 && job.nr_ranks != 1;
	/* Counts that were asked for in a format, or as they come, go to the terminal. */
	if (!options->output &&
	    (!is_parallel || options->format >= 0 || options->interval_ms))
		return 0;
	out = allocated(fmemopen(name, sizeof(name) - 1, "w"));
	setbuf(out, NULL);
	error = write_name(out, options, subcommand, is_parallel);
	if (ferror(out) && !error)
		error = fail("the name of the output is too long");
	fclose(out);
	options->output = name;
	return error;
}

static void set_aside(const char *path)
{
	char old[PATH_MAX + 8];

	snprintf(old, sizeof(old), "%s.old", path);
	rename(path, old);
}

/* They would pass for ranks of this launch. */
static void set_aside_extra_parts(const char *directory)
{
	DIR *stream = job.nr_ranks ? opendir(directory) : NULL;
	char path[PATH_MAX];
	struct dirent *entry;

	while (stream && (entry = readdir(stream)))
		if (output_name_rank(entry->d_name) >= job.nr_ranks &&
		    !strcmp(strrchr(entry->d_name, '.'), strrchr(name, '.')) &&
		    snprintf(path, sizeof(path), "%s/%s", directory,
			     entry->d_name) < PATH_MAX)
			set_aside(path);
	if (stream)
		closedir(stream);
}

int output_name_prepare(const struct options *options)
{
	char path[PATH_MAX] = "";

	if (options->output != name || !makes_directories)
		return 0;
	for (char *slash = name;
	     (slash = strchr(slash + 1, '/')) && slash[1];) {
		memcpy(path, name, slash - name);
		if (mkdir(path, 0777) && errno != EEXIST)
			return fail(
				"cannot make the directory %s: %m; name another output",
				path);
	}
	if (!is_part)
		return 0;
	/* Counts appear only at the end, and a rank that is killed must show as missing. */
	if (!strcmp(strrchr(name, '.'), ".json"))
		set_aside(name);
	if (job.rank)
		return 0;
	set_aside_extra_parts(path);
	if (!options->quiet)
		tell_user("each rank writes to %s; see perfctr report %s", path,
			  path);
	return 0;
}
