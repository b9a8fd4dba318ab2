// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr sets: who holds counters now. */
#include <math.h>
#include <unistd.h>

#include "notice.h"
#include "subcommand.h"

static const char help[] =
	"Usage: perfctr sets [OPTION]...\n"
	"List the live counter sets with their totals: yours, or with CAP_PERFMON all.\n"
	"\n"
	"      --format FORMAT  text, csv or json\n";

struct census {
	enum listing_format format;
	unsigned int count;
};

static void print_set(const struct set_notice *notice, void *data)
{
	struct census *census = data;

	if (census->format == LISTING_JSON)
		fputs(census->count ? ",\n  " : "\n  ", stdout);
	notice_print(notice, census->format, NAN);
	census->count++;
}

static int print_sets(struct channel *channel, struct census *census)
{
	if (census->format == LISTING_JSON)
		printf("{\"version\": %d, \"sets\": [", LISTING_VERSION);
	if (census->format == LISTING_CSV)
		notice_print_columns();
	if (channel_list(channel))
		return 1;
	if (census->format == LISTING_JSON)
		puts("]}");
	if (census->format == LISTING_TEXT && !census->count)
		puts(geteuid() ? "No live sets that you may see." :
				 "No live sets.");
	return 0;
}

static int sets_main(int argc, char **argv)
{
	struct census census = { .format = listing_only_option(argc, argv,
							       help) };
	struct channel channel = { .receive = print_set, .data = &census };
	int status = channel_open(&channel) ?: print_sets(&channel, &census);

	channel_close(&channel);
	return status;
}
SUBCOMMAND(sets, "list the live counter sets", sets_main);
