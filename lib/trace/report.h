/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Between report.c, which walks the tree and writes pages, and report_rows.c. */
#ifndef TRACE_REPORT_H
#define TRACE_REPORT_H

#include "decode.h"

struct printer {
	const struct trace *trace;
	const struct trace_report *report;
	const struct trace_track *track;
	struct perfctr_metric *metrics[TRACE_MAX_METRICS];
	unsigned int nr_metrics;
	FILE *out;
	size_t nr_rows;
	bool has_headings;
	int error;

	/* The page in hand. */
	struct result *result;
	struct result_table *rows;
	unsigned int flags;
};

static inline const char *metric_name(const struct printer *printer,
				      unsigned int i)
{
	return perfctr_metric_info(printer->metrics[i])->name;
}

static inline const char *text_of(void *label)
{
	return ((struct trace_label *)label)->name->text;
}

void report_add_csv_columns(const struct printer *printer);
void report_add_text_columns(const struct printer *printer);
/* Only the fields that say which region it is. */
void report_set_identity(struct printer *printer, struct result_row *row,
			 const struct trace_node *node);
void report_set_region(struct printer *printer, struct result_row *row,
		       const struct trace_node *node);
void report_set_outside(const struct trace *trace, struct result_row *row);

#endif
