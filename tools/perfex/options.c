// SPDX-License-Identifier: LGPL-2.1-or-later
#include <ctype.h>
#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/util/text.h"
#include "options.h"

enum {
	OFFCORE_0 = 256,
	OFFCORE_1
};

static const char usage[] =
	"usage: perfex [OPTION]... COMMAND [ARGUMENT]...\n"
	"       perfex -i | -l | -L | -h\n"
	"\n"
	"Counts the TSC and some events in COMMAND, its threads and its children.\n"
	"\n"
	"  -e, --event=EVNTSEL[/HIGH][@PMC]  count an event; up to 18\n"
	"  -o, --output=FILE                 write the counts to FILE, not stderr\n"
	"  -d, --decimal                     later numbers follow C's prefix rules\n"
	"  -x, --hex                         later numbers are hex (the default)\n"
	"      --nhlm_offcore_rsp_0=VALUE    also --p4pe, --p4_pebs_enable\n"
	"      --nhlm_offcore_rsp_1=VALUE    also --p4pmv, --p4_pebs_matrix_vert\n"
	"  -i, --info                        describe the driver and the CPUs\n"
	"  -l, --list, -L, --long-list       describe the counters\n"
	"  -h, --help                        show this\n"
	"\n"
	"EVNTSEL is the event's code plus 0x400000 (enable) and 0x10000 (user mode).\n"
	"Instructions are 0x4100C0 on x86 and 0x410008 on arm64.\n"
	"To give events by name, use 'perfctr stat'.\n";

static const struct option long_options[] = {
	{ "event", required_argument, NULL, 'e' },
	{ "output", required_argument, NULL, 'o' },
	{ "decimal", no_argument, NULL, 'd' },
	{ "hex", no_argument, NULL, 'x' },
	{ "nhlm_offcore_rsp_0", required_argument, NULL, OFFCORE_0 },
	{ "p4pe", required_argument, NULL, OFFCORE_0 },
	{ "p4_pebs_enable", required_argument, NULL, OFFCORE_0 },
	{ "nhlm_offcore_rsp_1", required_argument, NULL, OFFCORE_1 },
	{ "p4pmv", required_argument, NULL, OFFCORE_1 },
	{ "p4_pebs_matrix_vert", required_argument, NULL, OFFCORE_1 },
	{ "info", no_argument, NULL, 'i' },
	{ "list", no_argument, NULL, 'l' },
	{ "long-list", no_argument, NULL, 'L' },
	{ "help", no_argument, NULL, 'h' },
	{ 0 }
};

enum radix {
	HEX_BY_DEFAULT,
	HEX,
	C_RULES
};

/* Moves *@text past the number and the spaces around it. */
static bool parse_number(const char **text, enum radix radix,
			 unsigned int *number)
{
	const char *start = text_skip_spaces(*text);
	unsigned long long value;
	char *end;

	if (!isxdigit((unsigned char)*start))
		return false;
	value = strtoull(start, &end, radix == C_RULES ? 0 : 16);
	*text = text_skip_spaces(end);
	if (end == start || value > UINT_MAX ||
	    (**text && **text != '/' && **text != '@'))
		return false;
	if (radix == HEX_BY_DEFAULT && strtoull(start, NULL, 0) != value)
		warnx("warning: reading '%.*s' as hex; write 0x before it, or give -x or -d first",
		      (int)(end - start), start);
	*number = value;
	return true;
}

/* Parses "<mark>NUMBER" if that comes next. */
static bool parse_suffix(const char **text, char mark, enum radix radix,
			 unsigned int *number)
{
	if (**text != mark)
		return true;
	++*text;
	return parse_number(text, radix, number);
}

static void add_event(struct perfctr_cpu_control *control, const char *spec,
		      enum radix radix)
{
	unsigned int slot = control->nractrs++;
	const char *text = spec;

	if (slot == PERFCTR_MAX_SLOTS)
		errx(1,
		     "cannot add event '%s': the limit is %d; count the rest in another run",
		     spec, PERFCTR_MAX_SLOTS);
	control->pmc_map[slot] = slot;
	if (!parse_number(&text, radix, &control->evntsel[slot]) ||
	    !parse_suffix(&text, '/', radix, &control->evntsel_high[slot]) ||
	    !parse_suffix(&text, '@', radix, &control->pmc_map[slot]) || *text)
		errx(1,
		     "bad event '%s': write EVNTSEL[/HIGH][@PMC] with 32-bit numbers, or use 'perfctr stat' for names",
		     spec);
}

static unsigned int parse_value(const char *argument, enum radix radix)
{
	const char *text = argument;
	unsigned int value;

	if (!parse_number(&text, radix, &value) || *text)
		errx(1, "bad value '%s': give a 32-bit number", argument);
	return value;
}

void parse_options(int argc, char **argv, struct options *options)
{
	struct perfctr_cpu_control *control = &options->control.cpu_control;
	enum radix radix = HEX_BY_DEFAULT;
	int option;

	*options = (struct options){
		.control.cpu_control.tsc_on = 1,
		.control.flags = VPERFCTR_CONTROL_INHERIT,
	};
	while ((option = getopt_long(argc, argv, "+e:o:dxilLh", long_options,
				     NULL)) != -1) {
		switch (option) {
		case 'e':
			add_event(control, optarg, radix);
			break;
		case 'o':
			options->output = optarg;
			break;
		case 'd':
			radix = C_RULES;
			break;
		case 'x':
			radix = HEX;
			break;
		case OFFCORE_0:
		case OFFCORE_1:
			control->nhlm.offcore_rsp[option - OFFCORE_0] =
				parse_value(optarg, radix);
			break;
		case 'i':
			options->action = SHOW_INFO;
			return;
		case 'l':
		case 'L':
			options->action = LIST_EVENTS;
			return;
		case 'h':
			fputs(usage, stderr);
			exit(0);
		default:
			errx(1, "see 'perfex --help'");
		}
	}
	if (optind == argc)
		errx(1, "no command to count; see 'perfex --help'");
	options->command = argv + optind;
}
