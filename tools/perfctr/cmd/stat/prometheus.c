// SPDX-License-Identifier: LGPL-2.1-or-later
/* The counts so far, as a file for node_exporter. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "count/series.h"
#include "stat.h"

static char *name_of(const struct stat_request *request,
		     const struct stat_row *row, const char *place)
{
	const struct target *target = &request->target;
	char *name = NULL;

	if (!strcmp(place, "cgroup"))
		return strdup(target->cgroups.items[row->id - !!row->id].name);
	if (!strcmp(place, "command"))
		return strdup(*target->command);
	if (stat_place_kind(request) || target->nr_ids)
		return asprintf(&name, "%u",
				stat_place_kind(request) ?
					row->id :
					(unsigned int)*target->ids) < 0 ?
			       NULL :
			       name;
	return strdup(target->cpus ?: "all");
}

static void write_rows(FILE *out, const struct stat_request *request,
		       const struct stat_results *results)
{
	static const char *const places[] = {
		[TARGET_COMMAND] = "command",
		[TARGET_PROCESSES] = "process",
		[TARGET_THREADS] = "thread",
		[TARGET_CPUS] = "cpu",
	};
	const struct selection *selection = &request->selection;
	const char *place = request->target.cgroups.count ?
				    "cgroup" :
			    stat_place_kind(request) ?:
				    places[request->target.kind];
	unsigned int i, first = results->nr_rows > 1,
			count = results->nr_rows - first;
	struct series *all = allocated(calloc(count, sizeof(*all)));
	struct series **list = allocated(calloc(count, sizeof(*list)));

	for (i = 0; i < count; i++) {
		const struct stat_row *row = &results->rows[first + i];

		all[i] = (struct series){ .name = allocated(
						  name_of(request, row, place)),
					  .stats = item_stats_new(selection),
					  .totals = row->totals };
		for (unsigned int item = 0; item < selection_size(selection);
		     item++) {
			all[i].stats[item] =
				account_rate(first ? NULL : &results->account,
					     &row->stats[item]);
			row->totals[item] += fmaxl(row->stats[item].mean, 0);
		}
		list[i] = &all[i];
	}
	prometheus_write(out, selection, place, list, count);
	for (i = 0; i < count; i++) {
		free(all[i].name);
		free(all[i].stats);
	}
	free(all);
	free(list);
}

int stat_print_prometheus(struct stat_request *request,
			  const struct stat_results *results)
{
	struct listing *listing = &request->listing;
	int error;

	write_rows(listing->stream, request, results);
	listing->has_written = true;
	error = listing_close(listing);
	*listing = (struct listing){ .uses_stderr = true };
	if (error || results->whole.followed.runs)
		return error;
	return listing_open(listing, request->options, NULL);
}
