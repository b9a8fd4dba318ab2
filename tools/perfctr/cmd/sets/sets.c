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

struct set_list {
	struct result_table *sets;
	unsigned int count;
};

static void add_set(const struct set_notice *notice, void *data)
{
	struct set_list *list = data;

	notice_describe(result_row(list->sets), notice, NAN);
	list->count++;
}

static int sets_main(int argc, char **argv)
{
	enum result_format format = listing_only_option(argc, argv, help);
	struct result *result = notice_new_result();
	struct set_list list = { .sets = result_table(result_top(result),
						      "sets") };
	struct channel channel = { .receive = add_set, .data = &list };
	int status = channel_open(&channel) ?: channel_list(&channel);

	channel_close(&channel);
	if (status) {
		result_free(result);
		return status;
	}
	if (!list.count)
		result_line(result_top(result),
			    geteuid() ? "No live sets that you may see." :
					"No live sets.");
	return listing_show(result, format, 0);
}
SUBCOMMAND(sets, "list the live counter sets", sets_main);
