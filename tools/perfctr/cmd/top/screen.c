// SPDX-License-Identifier: LGPL-2.1-or-later
/* Draws a bar for each row, and as many other columns as fit. */
#include <curses.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "top.h"

#define CPU_LABEL_WIDTH 7
#define MIN_BAR_WIDTH 20
#define MIN_COLUMN_WIDTH 9
#define MAX_NAME_WIDTH 32
#define FIRST_ROW 3
#define NR_OTHER_LINES (FIRST_ROW + 3)

struct layout {
	int bar_width;
	unsigned int nr_columns;
};

static int label_width(const struct top_view *view)
{
	return view->kind == TOP_CPUS ? CPU_LABEL_WIDTH :
					MAX(MIN(COLS * 3 / 8, 56), 24);
}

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
	int room = MIN(MAX_NAME_WIDTH, (COLS - label_width(view)) / 2);

	return 2 + MAX(MIN((int)strlen(name), room), MIN_COLUMN_WIDTH);
}

static struct layout lay_out(const struct top_view *view)
{
	struct layout layout = { COLS - label_width(view) - 3, 0 };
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

static void draw_cell(const struct top_view *view, const struct series *row,
		      unsigned int column)
{
	unsigned int item = item_at(view, column),
		     status = row->stats[item].status;
	char text[33];

	if (isnan(top_value(view, row, item))) {
		strcpy(text, status & PERFCTR_STATUS_LOST ? "lost" : "- ");
	} else {
		text[0] = status ? '~' : ' ';
		format_value(view, item, top_value(view, row, item), text + 1);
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

/* Of a long path it is the end that tells. */
static void draw_label(const struct top_view *view, const char *name)
{
	int room = label_width(view) - 1, excess = strlen(name) - room;

	if (view->kind == TOP_CPUS)
		addstr("CPU");
	if (view->kind == TOP_CGROUPS && excess > 0)
		name += excess;
	for (; *name && getcurx(stdscr) < room; name++)
		addch((unsigned char)*name < ' ' || (unsigned char)*name > '~' ?
			      '?' :
			      *name);
	printw("%*s", room + 1 - getcurx(stdscr), "");
}

static void draw_row(const struct top_view *view, const struct layout *layout,
		     const struct series *row, int line)
{
	move(line, 0);
	if (row == view->total) {
		printw("%-*s", label_width(view) + layout->bar_width + 2,
		       "all");
	} else {
		draw_label(view, row->name);
		if (view->kind == TOP_CPUS && !row->has_run) {
			addstr("offline");
			return;
		}
		draw_bar(top_value(view, row, view->item) /
				 view->peaks[view->item],
			 layout->bar_width);
	}
	for (unsigned int column = 0; column < layout->nr_columns; column++)
		draw_cell(view, row, column);
}

static int highest_first(const void *a, const void *b, void *data)
{
	const struct series *left = *(struct series *const *)a,
			    *right = *(struct series *const *)b;
	const struct top_view *view = data;
	double first = fmax(top_value(view, left, view->item), -1);
	double second = fmax(top_value(view, right, view->item), -1);

	return first != second ? (first < second) - (first > second) :
				 strcmp(left->name, right->name);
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
	mvaddnstr(1, 0, view->note, COLS);

	attron(A_REVERSE);
	mvhline(FIRST_ROW - 1, 0, ' ' | A_REVERSE, COLS);
	addstr(view->kind == TOP_PROCESSES ? "    PID   CPU Command" :
	       view->kind == TOP_CGROUPS   ? "Cgroup" :
					     "");
	format_value(view, view->item, view->peaks[view->item], peak);
	mvprintw(FIRST_ROW - 1, label_width(view), "0%*s",
		 layout->bar_width + 1,
		 (int)strlen(peak) <= layout->bar_width ? peak : "");
	for (column = 0; column < layout->nr_columns; column++)
		printw("%*.*s", column_width(view, column),
		       column_width(view, column) - 2,
		       selection_name(selection, item_at(view, column)));
	attroff(A_REVERSE);
}

void top_draw(struct top_view *view)
{
	int line, count = view->nr_rows;
	int shown = MIN(count, MAX(LINES - NR_OTHER_LINES, 1));
	struct layout layout = lay_out(view);

	view->scroll = MAX(MIN(view->scroll, count - shown), 0);
	erase();
	if (COLS < label_width(view) + 3 + 2 + MIN_COLUMN_WIDTH) {
		addstr("Widen the window");
		refresh();
		return;
	}
	draw_titles(view, &layout);
	if (view->kind != TOP_CPUS && count)
		qsort_r(view->rows, count, sizeof(*view->rows), highest_first,
			view);
	for (line = 0; line < shown; line++)
		draw_row(view, &layout, view->rows[view->scroll + line],
			 FIRST_ROW + line);
	attron(A_BOLD);
	if (view->total)
		draw_row(view, &layout, view->total, FIRST_ROW + shown);
	attroff(A_BOLD);
	mvaddnstr(
		LINES - 1, 0,
		shown < count ?
			"q quit  c/p/g view  Left/Right event  Up/Down more rows  Space pause  r rescale  ~ inexact" :
			"q quit  c/p/g view  Left/Right event  Space pause  r rescale  ~ inexact",
		COLS - 1);
	refresh();
}
