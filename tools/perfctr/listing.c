// SPDX-License-Identifier: LGPL-2.1-or-later
#include "listing.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "subcommand.h"

/* Any count is below this, and is printed in full. */
#define LARGEST_COUNT 0x1p64L

enum listing_format listing_format(const char *name)
{
	static const char *const names[] = { "text", "csv", "json", NULL };

	return option_choice("--format", name, names);
}

enum listing_format listing_only_option(int argc, char **argv, const char *help)
{
	static const struct option long_options[] = {
		{ "format", required_argument, NULL, 'f' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	enum listing_format format = LISTING_TEXT;
	int option;

	while ((option = getopt_long(argc, argv, "h", long_options, NULL)) !=
	       -1) {
		if (option == 'h')
			exit(fputs(help, stdout) < 0);
		if (option != 'f')
			exit(fail_usage(NULL));
		format = listing_format(optarg);
	}
	if (optind < argc)
		exit(fail_usage("unexpected argument '%s'", argv[optind]));
	return format;
}

FILE *listing_open(const char *path)
{
	FILE *out = strcmp(path, "-") ? fopen(path, "ae") : stdout;

	if (!out)
		fail("cannot write to %s: %m", path);
	return out;
}

void listing_truncate(FILE *out)
{
	struct stat file, standard;
	int fd;

	if (fstat(fileno(out), &file) || !S_ISREG(file.st_mode))
		return;
	/* With -o /dev/stdout, the shell has decided whether to append. */
	for (fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (!fstat(fd, &standard) && standard.st_dev == file.st_dev &&
		    standard.st_ino == file.st_ino)
			return;
	if (ftruncate(fileno(out), 0))
		warn_user("cannot empty the output file: %m");
}

int listing_close(FILE *out, const char *path)
{
	/* main() checks standard output. */
	if (out == stdout || out == stderr)
		return 0;
	if (ferror(out) | fclose(out))
		return fail("cannot write to %s: %m", path);
	return 0;
}

void listing_number(FILE *out, enum listing_format format, long double value)
{
	if (!isfinite(value))
		fputs(format == LISTING_JSON ? "null" : "", out);
	else if (value == truncl(value) && fabsl(value) < LARGEST_COUNT)
		fprintf(out, "%.0Lf", value + 0);
	else
		fprintf(out, "%.15Lg", value);
}

void listing_json_number(FILE *out, const char *key, long double value)
{
	fprintf(out, ", \"%s\": ", key);
	listing_number(out, LISTING_JSON, value);
}

void listing_json_string(FILE *out, const char *key, const char *text)
{
	fprintf(out, ", \"%s\": ", key);
	quote_json(out, text);
}

void listing_csv_number(FILE *out, long double value)
{
	fputc(',', out);
	listing_number(out, LISTING_CSV, value);
}

void listing_csv_string(FILE *out, const char *text)
{
	fputc(',', out);
	quote_csv(out, text);
}

struct grouped listing_grouped(long double value, int decimals)
{
	struct grouped grouped = {};
	char plain[32], *from, *to = grouped.text;
	const char *point;

	if (!(fabsl(value) < LARGEST_COUNT)) {
		snprintf(grouped.text, sizeof(grouped.text), "%.4Lg", value);
		return grouped;
	}
	snprintf(plain, sizeof(plain), "%.*Lf", decimals, value);
	point = strchrnul(plain, '.');
	for (from = plain; *from; from++) {
		*to++ = *from;
		if (isdigit(*from) && point - from > 1 &&
		    (point - from) % 3 == 1)
			*to++ = ',';
	}
	return grouped;
}

struct grouped listing_rounded(long double value)
{
	long double size = fabsl(value);
	struct grouped grouped;

	if (size >= 0.01 || !size)
		return listing_grouped(value, size >= 1000 ? 0 : 3);
	snprintf(grouped.text, sizeof(grouped.text), "%.3Lg", value);
	return grouped;
}
