/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which samples a report takes. All zero takes every one. */
#ifndef TOOL_HOTSPOTS_FILTER_H
#define TOOL_HOTSPOTS_FILTER_H

#include <perfctr/recording.h>
#include <perfctr/set.h>

#include "cli/options.h"

struct filter {
	/* Names or patterns, with commas between. */
	const char *functions, *modules, *comms;
	const struct id_list *pids, *tids;
	bool has_cpus, has_times, times_are_shares;
	uint32_t cpus[PERFCTR_CPU_WORDS];
	double from, to; /* as typed: seconds, or shares of the whole */
	uint64_t from_ns, to_ns; /* in the recording at hand */
};

bool filter_is_given(const struct options *options);
int filter_parse(struct filter *filter, const struct options *options);
void filter_start(struct filter *filter,
		  const struct perfctr_recording_info *info);
/* By its process, thread, CPU and time. */
bool filter_takes_sample(const struct filter *filter,
			 const struct perfctr_sample *sample);

/* Whether the name is in the list; any is in NULL. */
bool filter_has_name(const char *list, const char *name);
/* The same for a function, whose parameters and namespaces may be left out. */
bool filter_has_function(const char *list, const char *name, const char *brief);

#endif
