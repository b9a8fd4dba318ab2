// SPDX-License-Identifier: LGPL-2.1-or-later
/* Works out whether each operand is a command or a saved result. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "compare.h"

#define BLANKS " \t"
#define SHELL_SYNTAX "|&;<>()$`\\\"'*?[#~{!\n"

static bool needs_shell(const char *command)
{
	command += strspn(command, BLANKS);
	return strpbrk(command, SHELL_SYNTAX) ||
	       memchr(command, '=', strcspn(command, BLANKS));
}

/* Returns one block, with the words after the pointers. */
static char **make_words(const char *command, bool shell)
{
	size_t size = strlen(command) + 1, room = size / 2 + 4, count = 0;
	char **words = allocated(calloc(1, room * sizeof(*words) + size));
	char *text = memcpy(words + room, command, size), *word;

	if (shell) {
		words[0] = "/bin/sh";
		words[1] = "-c";
		words[2] = text;
		return words;
	}
	while ((word = strsep(&text, BLANKS)))
		if (*word)
			words[count++] = word;
	return words;
}

/* A command is never a directory, a pipe, or a file that cannot be run. */
static bool is_saved(const char *operand)
{
	struct stat status;

	if (stat(operand, &status))
		return !strpbrk(operand, BLANKS) &&
		       !fnmatch("*.@(json|trace)", operand, FNM_EXTMATCH);
	if (S_ISDIR(status.st_mode) || S_ISFIFO(status.st_mode))
		return true;
	return !fnmatch("*.json", operand, 0) ||
	       (S_ISREG(status.st_mode) && access(operand, X_OK));
}

static int load_side(struct side *side, const struct options *options)
{
	struct inputs inputs = {};
	int error = inputs_add(&inputs, side->operand) ?:
			    measures_load(&side->measures, &inputs);

	inputs_free(&inputs);
	if (!error && side->measures.exit_status && !options->ignore_failure)
		return fail(
			"the command of %s exited with %d; save it again, or use --ignore-failure",
			side->operand, side->measures.exit_status);
	return error;
}

int operands_take(struct comparison *comparison)
{
	char **operands = comparison->options->operands;
	struct side *sides = comparison->sides;
	bool shell = false;

	if (!operands[SIDE_A] || !operands[SIDE_B] || operands[NR_SIDES])
		return fail_usage(
			"give two commands, each in quotes, or saved results in their place");
	/* A shell adds to the counts, so both get one or neither does. */
	for (int i = 0; i < NR_SIDES; i++)
		shell |= !is_saved(operands[i]) && needs_shell(operands[i]);
	for (int i = 0; i < NR_SIDES; i++) {
		sides[i].operand = operands[i];
		if (!operands[i][strspn(operands[i], BLANKS)])
			return fail_usage("command %c is empty", 'A' + i);
		if (!is_saved(operands[i]))
			sides[i].words = make_words(operands[i], shell);
		else if (load_side(&sides[i], comparison->options))
			return -ECANCELED;
	}
	return 0;
}

char **operands_words(char *const operands[NR_SIDES])
{
	char *both, **words;

	if (asprintf(&both, "%s %s", operands[SIDE_A], operands[SIDE_B]) < 0)
		fatal("out of memory");
	for (char *at = both; (at = strpbrk(at, SHELL_SYNTAX));)
		*at = ' ';
	words = make_words(both, false);
	free(both);
	return words;
}
