// SPDX-License-Identifier: LGPL-2.1-or-later
#include <fcntl.h>
#include <linux/perfctr.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/subcommand.h"
#include "count/selection.h"
#include "run/launch.h"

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

static int dispatch(int argc, char **argv)
{
	const struct subcommand *subcommand = subcommand_find(argv[0]);
	struct options options;
	int result;

	if (!subcommand)
		return -EINVAL;
	result = options_parse(&options, subcommand, argc, argv);
	if (!result)
		result = selection_load_definitions(options.definitions);
	if (!result && options.help)
		options_print_help(subcommand);
	else if (!result)
		result = subcommand->run(&options);
	options_free(&options);
	return result;
}

/* As a shell gives them. */
static int exit_status(int result)
{
	switch (result) {
	case -EINVAL:
		return 2;
	case -ENOEXEC:
		return 126;
	case -ENOENT:
		return 127;
	default:
		return result < 0 ? EXIT_FAILURE : result;
	}
}

int main(int argc, char **argv)
{
	int result = 0;

	reserve_standard_descriptors();
	if (argc < 2) {
		subcommand_list(stderr);
		result = -EINVAL;
	} else if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")) {
		subcommand_list(stdout);
	} else if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V")) {
		puts("perfctr " PERFCTR_VERSION);
	} else {
		result = dispatch(argc - 1, argv + 1);
	}
	if (fflush(stdout) || ferror(stdout))
		result = fail("cannot write to standard output: %m");
	launch_finish(exit_status(result));
	return exit_status(result);
}
