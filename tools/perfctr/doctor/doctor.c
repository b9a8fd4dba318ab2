// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr doctor: runs the checks and prints what they find. It changes nothing. */
#include "doctor.h"

#include <stdarg.h>

#include "listing.h"
#include "subcommand.h"

static const char help[] =
	"Usage: perfctr doctor [OPTION]...\n"
	"Check that counting works here, and print the command that mends each problem.\n"
	"The exit status is 1 if there is one.\n"
	"\n"
	"      --format FORMAT  text, csv or json\n";

static const struct check {
	const char *name;
	enum health (*run)(struct patient *patient);
} checks[] = { { "module", check_module },
	       { "Secure Boot", check_secure_boot },
	       { "device", check_device },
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

enum health diagnose(enum health health, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(finding, sizeof(finding), format, arguments);
	va_end(arguments);
	return health;
}

void prescribe(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(remedy, sizeof(remedy), format, arguments);
	va_end(arguments);
}

static void print_check(enum listing_format format, const struct check *check,
			enum health health)
{
	static const char *const words[] = { "ok", "note", "problem",
					     "skipped" };

	if (format == LISTING_JSON) {
		printf("%s\n  {\"name\": \"%s\"", check == checks ? "" : ",",
		       check->name);
		listing_json_string(stdout, "status", words[health]);
		listing_json_string(stdout, "finding", finding);
		listing_json_string(stdout, "remedy", remedy);
		putchar('}');
	} else if (format == LISTING_CSV) {
		printf("%s,%s", check->name, words[health]);
		listing_csv_string(stdout, finding);
		listing_csv_string(stdout, remedy);
		printf(",%d\n", LISTING_VERSION);
	} else {
		printf("%-8s %-13s %s\n", words[health], check->name, finding);
		if (*remedy)
			printf("%22s $ %s\n", "", remedy);
	}
}

static int doctor_main(int argc, char **argv)
{
	enum listing_format format = listing_only_option(argc, argv, help);
	struct patient patient = {};
	const struct check *check;
	unsigned int problems = 0;
	enum health health;

	if (format == LISTING_JSON)
		printf("{\"version\": %d, \"checks\": [", LISTING_VERSION);
	if (format == LISTING_CSV)
		puts("name,status,finding,remedy,version");
	for (check = checks; check->name; check++) {
		*remedy = '\0';
		health = check->run(&patient);
		problems += health == HEALTH_PROBLEM;
		print_check(format, check, health);
	}
	if (format == LISTING_JSON)
		puts("]}");
	else if (format == LISTING_TEXT && problems)
		printf("\n%u problem%s.\n", problems, problems > 1 ? "s" : "");
	else if (format == LISTING_TEXT)
		puts("\nNo problems.");
	return !!problems;
}
SUBCOMMAND(doctor, "check the installation, and say how to mend it",
	   doctor_main);
