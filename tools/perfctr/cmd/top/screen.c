// SPDX-License-Identifier: LGPL-2.1-or-later
/* Draws a bar for each CPU, and as many other columns as fit. */
#include <curses.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "top.h"

#define LABEL_WIDTH 7
#define MIN_BAR_WIDTH 20
#define MIN_COLUMN_WIDTH 9
#define MAX_NAME_WIDTH 32
#define MIN_WIDTH (LABEL_WIDTH + 3 + 2 + MIN_COLUMN_WIDTH)
#define FIRST_ROW 3
#define NR_OTHER_LINES (FIRST_ROW + 3)

struct layout {
	int bar_width;
	unsigned int nr_columns;
};

/* Columns follow on from the chosen item, and wrap around. */
static unsigned int item_at(const struct top_view *view, unsigned int column)
{
	return (view->item + column) % selection_size(&view->selection);
}

static int column_width(const struct top_view *view, unsigned int column)
{
	const char *name =
		selection_name(&view->selection, item_at(view, column));
	/* In a narrow window the name is cut, never the number. */
	int room = MIN(MAX_NAME_WIDTH, (COLS - LABEL_WIDTH) / 2);

	return 2 + MAX(MIN((int)strlen(name), room), MIN_COLUMN_WIDTH);
}

static struct layout lay_out(const struct top_view *view)
{
	struct layout layout = { COLS - LABEL_WIDTH - 3, 0 };
	int least = MAX(MIN_BAR_WIDTH, COLS / 4);

	do
		layout.bar_width -= column_width(view, layout.nr_columns++);
	while (layout.nr_columns < selection_size(&view->selection) &&
	       layout.bar_width - column_width(view, layout.nr_columns) >=
		       least);
	layout.bar_width = MAX(layout.bar_width, 0);
	return layout;
}

static const char *format_value(const struct top_view *view, unsigned int item,
				double value, char text[32])
{
	const char *unit = selection_unit(&view->selection, item);
	const char *prefix = " kMGTPE";

	if (!strcmp(unit, "ns")) {
		snprintf(text, 32, "%.1f%%", value / 1e7);
		return text;
	}
	for (; fabs(value) >= 999.995 && prefix[1]; prefix++)
		value /= 1000;
	snprintf(text, 32, "%.2f%c", value,
		 *prefix == ' ' && *unit == '%' ? '%' : *prefix);
	return text;
}

static void draw_cell(const struct top_view *view, const struct top_row *row,
		      unsigned int column)
{
	unsigned int item = item_at(view, column),
		     status = row->stats[item].status;
	char text[33];

	if (isnan(row->stats[item].mean)) {
		strcpy(text, status & PERFCTR_STATUS_LOST ? "lost" : "- ");
	} else {
		text[0] = status ? '~' : ' ';
		format_value(view, item, row->stats[item].mean, text + 1);
	}
	printw("%*s", column_width(view, column), text);
}

static void draw_bar(double share, int width)
{
	int i, filled = share > 0 ? lround(fmin(share, 1) * width) : 0;

	addch('[');
	for (i = 0; i < width; i++)
		addch(i < filled ? '|' | COLOR_PAIR(1) | A_BOLD : ' ');
	addch(']');
}

static void draw_row(const struct top_view *view, const struct layout *layout,
		     const struct top_row *row, int line)
{
	unsigned int column;

	move(line, 0);
	if (row == view->rows) {
		printw("%-*s", LABEL_WIDTH + layout->bar_width + 2, "all");
	} else {
		printw("CPU%-*u", LABEL_WIDTH - 3, row->cpu);
		if (!row->online) {
			addstr("offline");
			return;
		}
		draw_bar(row->stats[view->item].mean / view->peaks[view->item],
			 layout->bar_width);
	}
	for (column = 0; column < layout->nr_columns; column++)
		draw_cell(view, row, column);
}

static void draw_titles(const struct top_view *view,
			const struct layout *layout)
{
	const struct selection *selection = &view->selection;
	const char *unit = selection_unit(selection, view->item);
	char text[160], peak[32];
	unsigned int column;

	if (!strcmp(unit, "ns"))
		unit = "as a share of the time";
	else if (view->item < selection_first_metric(selection))
		unit = "per second";
	snprintf(text, sizeof(text), "perfctr top: %s%s%s, every %g s%s",
		 selection_name(selection, view->item), *unit ? " " : "", unit,
		 view->delay_ms / 1e3, view->paused ? " (paused)" : "");
	attron(A_BOLD);
	mvaddnstr(0, 0, text, COLS);
	attroff(A_BOLD);

	attron(A_REVERSE);
	mvhline(FIRST_ROW - 1, 0, ' ' | A_REVERSE, COLS);
	format_value(view, view->item, view->peaks[view->item], peak);
	mvprintw(FIRST_ROW - 1, LABEL_WIDTH, "0%*s", layout->bar_width + 1,
		 (int)strlen(peak) <= layout->bar_width ? peak : "");
	for (column = 0; column < layout->nr_columns; column++)
		printw("%*.*s", column_width(view, column),
		       column_width(view, column) - 2,
		       selection_name(selection, item_at(view, column)));
	attroff(A_REVERSE);
}

void top_draw(struct top_view *view)
{
	int line, nr_cpus = view->nr_rows - 1;
	int shown = MIN(nr_cpus, MAX(LINES - NR_OTHER_LINES, 1));
	struct layout layout = lay_out(view);

	view->scroll = MAX(MIN(view->scroll, nr_cpus - shown), 0);
	erase();
	if (COLS < MIN_WIDTH) {
		addstr("Widen the window");
		refresh();
		return;
	}
	draw_titles(view, &layout);
	for (line = 0; line < shown; line++)
		draw_row(view, &layout, &view->rows[1 + view->scroll + line],
			 FIRST_ROW + line);
	attron(A_BOLD);
	draw_row(view, &layout, view->rows, FIRST_ROW + shown);
	attroff(A_BOLD);
	mvaddnstr(
		LINES - 1, 0,
		shown < nr_cpus ?
			"q quit  Left/Right event  Up/Down more CPUs  Space pause  r rescale  ~ inexact" :
			"q quit  Left/Right event  Space pause  r rescale  ~ inexact",
		COLS - 1);
	refresh();
}
