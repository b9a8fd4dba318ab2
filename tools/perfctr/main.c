// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <fcntl.h>
#include <linux/perfctr.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "run/launch.h"
#include "lib/util/suggest.h"
#include "subcommand.h"

/* The linker gathers what SUBCOMMAND() defines. */
extern const struct subcommand *const __start_perfctr_subcommands[];
extern const struct subcommand *const __stop_perfctr_subcommands[];

#define for_each_subcommand(entry)                \
	for (entry = __start_perfctr_subcommands; \
	     entry < __stop_perfctr_subcommands; entry++)

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct subcommand *)a)->name,
		      ((const struct subcommand *)b)->name);
}

static void print_help(FILE *out)
{
	size_t i, count = __stop_perfctr_subcommands -
			  __start_perfctr_subcommands;
	struct subcommand sorted[count];

	for (i = 0; i < count; i++)
		sorted[i] = *__start_perfctr_subcommands[i];
	qsort(sorted, count, sizeof(*sorted), by_name);
	fputs("Usage: perfctr SUBCOMMAND [OPTION]... [ARGUMENT]...\n\n", out);
	for (i = 0; i < count; i++)
		fprintf(out, "  %-9s %s\n", sorted[i].name, sorted[i].summary);
	fputs("\nStart with 'perfctr stat COMMAND'. If that fails, run 'perfctr doctor'.\n"
	      "'perfctr SUBCOMMAND --help' lists the options.\n",
	      out);
}

static int dispatch(int argc, char **argv)
{
	struct suggestion suggestion = { .typed = argv[0] };
	const struct subcommand *const *entry;
	static char title[32];

	for_each_subcommand(entry)
	{
		if (strcasecmp(argv[0], (*entry)->name))
			continue;
		snprintf(title, sizeof(title), "perfctr %s", (*entry)->name);
		program_invocation_name = title;
		argv[0] = title;
		return (*entry)->run(argc, argv);
	}
	for_each_subcommand(entry)
		suggestion_offer(&suggestion, (*entry)->name);
	if (suggestion.best[0])
		return fail_usage("unknown subcommand '%s'; did you mean '%s'?",
				  argv[0], suggestion.best);
	return fail_usage("unknown subcommand '%s'", argv[0]);
}

static int help_main(int argc, char **argv)
{
	if (argc > 1 && argv[1][0] != '-')
		return dispatch(2, (char *[]){ argv[1], "--help", NULL });
	print_help(stdout);
	return 0;
}
SUBCOMMAND(help, "show this list, or a subcommand's options", help_main);

/*
 * Otherwise an output would get the number of a closed standard error, and our
 * messages with it. These cannot be used either, and the command sees them closed.
 */
static void reserve_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/", O_PATH | O_CLOEXEC);
}

int main(int argc, char **argv)
{
	int status = 0;

	program_invocation_name = "perfctr";
	reserve_standard_descriptors();
	if (argc < 2) {
		print_help(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
		print_help(stdout);
	else if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V"))
		puts("perfctr " PERFCTR_VERSION);
	else
		status = dispatch(argc - 1, argv + 1);
	if (fflush(stdout) || ferror(stdout))
		status = fail("cannot write to standard output: %m");
	launch_finish(status);
	return status;
}
