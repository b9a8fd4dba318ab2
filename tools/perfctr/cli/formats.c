// SPDX-License-Identifier: LGPL-2.1-or-later
/* Which format a command line asks for: by name, or by the ending of a file. */
#include <string.h>

#include "option_table.h"

const char *const *formats_of(const struct subcommand *subcommand)
{
	static const char *const of_results[] = { "text", "csv", "json", NULL };

	return subcommand->formats ?: of_results;
}

const char *formats_in_words(const struct subcommand *subcommand)
{
	static char text[128];
	char *end = text;

	for (const char *const *name = formats_of(subcommand); *name; name++)
		end += sprintf(end, "%s%s",
			       end == text ? "" :
			       name[1]	   ? ", " :
					     " or ",
			       *name);
	return text;
}

static int find_format(const struct subcommand *subcommand, const char *name)
{
	const char *const *formats = formats_of(subcommand);

	for (int i = 0; formats[i]; i++)
		if (!strcmp(formats[i], name))
			return i;
	return -ENOENT;
}

int take_format(const struct option_use *use, void *field)
{
	int *format = field;
	char word[16];

	if (option_scan_word(use->text, word))
		*format = find_format(use->subcommand, word);
	if (*format < 0)
		return option_refuse(use, "%s",
				     formats_in_words(use->subcommand));
	return 0;
}

int format_by_ending(const struct subcommand *subcommand, const char *path,
		     int *format)
{
	/* Those of one ending are tried in order. */
	static const struct {
		const char *endings, *format;
	} known[] = {
		{ "csv", "csv" },
		{ "json jsonl", "json" },
		{ "json", "chrome" },
		{ "svg", "svg" },
		{ "folded", "folded" },
		{ "pprof pb", "pprof" },
		{ "btf", "btf" },
		{ "dgml", "dgml" },
		{ "dot gv", "dot" },
		{ "qt qtd", "qt" },
		{ "pftrace perfetto-trace", "perfetto" },
	};
	/* Where there is no such format, these stand for nothing. */
	static const char *const weak[][2] = { { "md", "markdown" },
					       { "xml", "junit" },
					       { "prom", "prometheus" } };
	const char *dot = path ? strrchr(path, '.') : NULL;
	char ending[16];

	*format = 0;
	if (!dot || !option_scan_word(dot + 1, ending))
		return 0;
	for (size_t i = 0; i < sizeof(weak) / sizeof(*weak); i++)
		if (!strcmp(weak[i][0], ending) &&
		    find_format(subcommand, weak[i][1]) >= 0)
			*format = find_format(subcommand, weak[i][1]);
	for (size_t i = 0; i < sizeof(known) / sizeof(*known); i++) {
		if (!has_word(known[i].endings, ending))
			continue;
		*format = find_format(subcommand, known[i].format);
		if (*format >= 0)
			break;
	}
	if (*format >= 0)
		return 0;
	return fail_usage(
		"%s cannot write the format that %s stands for; change the ending, or choose %s with --format",
		subcommand->name, dot, formats_in_words(subcommand));
}
