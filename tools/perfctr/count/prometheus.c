// SPDX-License-Identifier: LGPL-2.1-or-later
/* Prometheus's text format, version 0.0.4. */
#include <math.h>
#include <string.h>

#include "lib/util/quote.h"
#include "series.h"

struct families {
	FILE *out;
	const struct selection *selection;
	const char *place;
	struct series *const *all;
	unsigned int count;
};

static void open_family(const struct families *of, const char *name,
			const char *type, const char *help)
{
	fprintf(of->out, "# HELP perfctr_%s_%s %s\n# TYPE perfctr_%s_%s %s\n",
		of->place, name, help, of->place, name, type);
}

/* The labels go on after this. */
static void open_sample(const struct families *of, const char *family,
			const char *kind, unsigned int item)
{
	fprintf(of->out, "perfctr_%s_%s{%s=\"", of->place, family, kind);
	quote_prometheus(of->out, selection_name(of->selection, item));
	fputs("\",", of->out);
}

static void write_sample(const struct families *of, const char *family,
			 const char *kind, unsigned int item,
			 const struct series *series, long double value)
{
	open_sample(of, family, kind, item);
	fprintf(of->out, "%s=\"", of->place);
	quote_prometheus(of->out, series->name);
	fprintf(of->out, "\"} %s\n", number_plain(value, -1).text);
}

/* An event that is not counted has no series, so that nobody takes it for zero. */
static void write_events(const struct families *of, unsigned int end)
{
	open_family(of, "events_total", "counter",
		    "Events counted; a time is in nanoseconds.");
	for (unsigned int item = 0; item < end; item++) {
		bool is_whole = !*selection_unit(of->selection, item);

		for (unsigned int i = 0; i < of->count; i++) {
			const struct series *series = of->all[i];
			long double total = series->totals[item];

			if (total || !isnan(series->stats[item].mean))
				write_sample(of, "events_total", "event", item,
					     series,
					     is_whole ? roundl(total) : total);
		}
	}
}

static void write_metrics(const struct families *of, unsigned int first)
{
	open_family(of, "metric", "gauge",
		    "A metric over the time since the last reading.");
	for (unsigned int item = first; item < selection_size(of->selection);
	     item++)
		for (unsigned int i = 0; i < of->count; i++)
			if (isfinite(of->all[i]->stats[item].mean))
				write_sample(of, "metric", "metric", item,
					     of->all[i],
					     of->all[i]->stats[item].mean);
}

static void write_statuses(const struct families *of)
{
	open_family(
		of, "status", "gauge",
		"Whether an event or metric is exact, estimated, partial or not counted.");
	for (unsigned int item = 0; item < selection_size(of->selection);
	     item++) {
		unsigned int status = 0;

		for (unsigned int i = 0; i < of->count; i++)
			status |= of->all[i]->stats[item].status;
		/* The ratios of an idle one are simply left out. */
		status &= ~PERFCTR_METRIC_UNDEFINED;
		open_sample(of, "status", "name", item);
		fprintf(of->out, "status=\"%s\"} 1\n",
			perfctr_metric_status_name(status));
	}
}

void prometheus_write(FILE *out, const struct selection *selection,
		      const char *place, struct series *const *all,
		      unsigned int count)
{
	const struct families of = { out, selection, place, all, count };

	write_events(&of, selection_first_metric(selection));
	write_metrics(&of, selection_first_metric(selection));
	write_statuses(&of);
}
