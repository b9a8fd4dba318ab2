// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr doctor: runs the checks and prints what they find. It changes nothing. */
#include "doctor.h"

#include <stdarg.h>

#include "cli/listing.h"
#include "cli/subcommand.h"

static const struct check {
	const char *name;
	enum outcome (*run)(struct findings *findings);
} checks[] = { { "module", check_module },
	       { "Secure Boot", check_secure_boot },
	       { "device", check_device },
	       { "kernel", check_kernel },
	       { "allowance", check_allowance },
	       { "Yama", check_yama },
	       { "PMU", check_pmu },
	       { "counting", check_counting },
	       { "user mode", check_user_mode },
	       { "interrupts", check_interrupts },
	       { "fast read", check_fast_read },
	       { "events", check_events },
	       { "native names", check_native_names },
	       { "NMI watchdog", check_watchdog },
	       {} };

static char finding[1024], remedy[512];

enum outcome conclude(enum outcome outcome, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(finding, sizeof(finding), format, arguments);
	va_end(arguments);
	return outcome;
}

void advise(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(remedy, sizeof(remedy), format, arguments);
	va_end(arguments);
}

static void add_check(struct result_row *row, const struct check *check,
		      enum outcome outcome)
{
	static const char *const words[] = { "ok", "note", "problem",
					     "skipped" };

	result_string(row, "name", check->name);
	result_string(row, "status", words[outcome]);
	result_string(row, "finding", finding);
	result_string(row, "remedy", remedy);
	if (*remedy)
		result_line(row, "%22s $ %s", "", remedy);
}

static int run_doctor(const struct options *options)
{
	static const struct result_column columns[] = {
		{ .name = "status", .width = 8 },
		{ .name = "name", .width = 13, .gap = 1 },
		{ .name = "finding", .gap = 1 },
		{}
	};
	struct result *result = result_new();
	struct result_row *top = result_top(result);
	struct result_table *table = result_table(top, "checks");
	struct findings findings = {};
	const struct check *check;
	unsigned int problems = 0;
	enum outcome outcome;

	result_text_columns(table, columns);
	result_csv_columns(result, "name,status,finding,remedy,version");
	for (check = checks; check->name; check++) {
		*remedy = '\0';
		outcome = check->run(&findings);
		problems += outcome == OUTCOME_PROBLEM;
		add_check(result_row(table), check, outcome);
	}
	if (problems)
		result_line(top, "\n%u problem%s.", problems,
			    problems > 1 ? "s" : "");
	else
		result_line(top, "\nNo problems.");
	return listing_show(options, result) || problems;
}

SUBCOMMAND(
	doctor, .summary = "check the installation, and say how to fix it",
	.help = "Check that counting works here, and print the command that fixes each "
		"problem. The exit status is 1 if there is one.",
	.run = run_doctor);
