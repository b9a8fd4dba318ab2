// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr sets: who holds counters now. */
#include <math.h>
#include <unistd.h>

#include "cli/subcommand.h"
#include "notice.h"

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

static int run_sets(const struct options *options)
{
	struct result *result = notice_new_result();
	struct set_list list = { .sets = result_table(result_top(result),
						      "sets") };
	struct channel channel = { .receive = add_set, .data = &list };
	int error = channel_open(&channel);

	if (!error)
		error = channel_list(&channel);
	channel_close(&channel);
	if (error) {
		result_free(result);
		return error;
	}
	if (!list.count)
		result_line(result_top(result),
			    geteuid() ? "No live sets that you may see." :
					"No live sets.");
	return listing_show(options, result);
}

SUBCOMMAND(
	sets, .summary = "list the live counter sets",
	.help = "List the live counter sets with their totals: yours, or with CAP_PERFMON all.",
	.run = run_sets);
