// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr top: reads the CPUs' counts, and the keys. */
#include "top.h"

#include <curses.h>
#include <locale.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/subcommand.h"
#include "count/account.h"
#include "count/counting.h"
#include "run/launch.h"

#define NS_PER_MS 1000000ULL
/* The first picture comes sooner than the rest. */
#define FIRST_DELAY_MS 200

struct session {
	struct top_view view;
	struct counting counting;
	const char *cpus;
	uint64_t read_ns;
};

static int choose_events(struct selection *selection,
			 const struct options *options)
{
	static const char *const usual[] = {
		"cycles",	    "instructions",
		"cache-misses",	    "branch-misses",
		"context-switches", "page-faults",
		"cpu-migrations",   NULL
	};
	int error =
		selection_parse(selection, options->events, options->metrics);

	if (error)
		return error;
	error = selection_default(selection, usual);
	if (error)
		return error;
	return selection_complete(selection, PERFCTR_PLAN_CPUS);
}

static void update_row(struct top_view *view, struct top_row *row,
		       struct perfctr_count *counts, double seconds)
{
	const struct selection *selection = &view->selection;

	counts_advance(counts, row->before, selection->info->nr_counts);
	item_stats_clear(row->stats, selection);
	item_stats_add(row->stats, selection, counts, seconds, NULL);
	row->online = false;
	for (unsigned int i = 0; i < selection_size(selection); i++) {
		struct stats *stats = &row->stats[i];

		*stats = account_rate(NULL, stats);
		if (i < selection_first_metric(selection))
			stats->mean /= seconds;
		if (i < selection_nr_events(selection))
			row->online |= !!counts[i].time_enabled;
		if (row != view->rows)
			view->peaks[i] = fmax(view->peaks[i], stats->mean);
	}
}

/* It prints nothing, since the screen is in use. */
static int update(struct session *session)
{
	struct top_view *view = &session->view;
	unsigned int nr_counts = view->selection.info->nr_counts;
	struct perfctr_count total[nr_counts], counts[nr_counts];
	struct counting_row about;
	uint64_t now = now_ns();
	double seconds = (now - session->read_ns) / 1e9;
	unsigned int target;
	int error;

	perfctr_plan_clear(view->selection.plan, total);
	for (target = 1; target < view->nr_rows; target++) {
		perfctr_plan_clear(view->selection.plan, counts);
		error = counting_read(&session->counting, target, counts,
				      &about);
		if (error)
			return error;
		view->rows[target].cpu = about.id;
		counts_add(total, counts, nr_counts);
		update_row(view, &view->rows[target], counts, seconds);
	}
	update_row(view, view->rows, total, seconds);
	session->read_ns = now;
	return 0;
}

static void rescale(struct top_view *view)
{
	unsigned int item, row;

	for (item = 0; item < selection_size(&view->selection); item++) {
		view->peaks[item] = 0;
		for (row = 1; row < view->nr_rows; row++)
			view->peaks[item] =
				fmax(view->peaks[item],
				     view->rows[row].stats[item].mean);
	}
}

static void take_key(struct top_view *view, int key)
{
	unsigned int size = selection_size(&view->selection);

	switch (key) {
	case KEY_RIGHT:
	case '\t':
		view->item = (view->item + 1) % size;
		break;
	case KEY_LEFT:
	case KEY_BTAB:
		view->item = (view->item + size - 1) % size;
		break;
	case KEY_DOWN:
	case KEY_UP:
		view->scroll += key == KEY_DOWN ? 1 : -1;
		break;
	case KEY_NPAGE:
	case KEY_PPAGE:
		view->scroll += key == KEY_NPAGE ? LINES / 2 : -LINES / 2;
		break;
	case ' ':
		view->paused = !view->paused;
		break;
	case 'r':
		rescale(view);
		break;
	}
}

/* Under nohup nothing else tells of that. */
static bool terminal_is_gone(void)
{
	return poll(&(struct pollfd){ .fd = STDIN_FILENO }, 1, 0) > 0;
}

static int interact(struct session *session)
{
	struct top_view *view = &session->view;
	int key = ERR, error = 0;

	while (!error && key != 'q' && key != 'Q' && !terminal_is_gone()) {
		int left = view->delay_ms;

		if (!view->paused)
			left -= fmin((now_ns() - session->read_ns) / NS_PER_MS,
				     left);
		if (!left) {
			error = update(session);
			continue;
		}
		top_draw(view);
		timeout(left);
		key = getch();
		take_key(view, key);
	}
	return error;
}

static int show(struct session *session)
{
	SCREEN *screen;
	int error;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return fail(
			"top needs a terminal; in a script use 'perfctr stat -a --per-cpu -I 1000'");
	setlocale(LC_CTYPE, "");
	screen = newterm(NULL, stdout, stdin);
	if (!screen)
		return fail(
			"cannot use the terminal '%s': it is not in terminfo; set TERM",
			getenv("TERM") ?: "");
	cbreak();
	noecho();
	keypad(stdscr, TRUE);
	curs_set(0);
	if (start_color() == OK && use_default_colors() == OK)
		init_pair(1, COLOR_GREEN, -1);
	/* The first interval holds the start of ncurses; leave it out. */
	error = update(session);
	if (!error) {
		napms(FIRST_DELAY_MS);
		error = update(session);
		rescale(&session->view);
	}
	if (!error)
		error = interact(session);
	endwin();
	delscreen(screen);
	return error ? fail("cannot read the counts: %s", strerror(-error)) : 0;
}

static int open_cpus(struct session *session)
{
	const struct perfctr_set_options options = {
		.size = sizeof(options),
		.target = PERFCTR_TARGET_CPUS,
		.flags = PERFCTR_SET_MULTIPLEX,
		.cpus = session->cpus,
	};
	struct top_view *view = &session->view;
	const struct selection *selection = &view->selection;
	struct perfctr_count counts[selection->info->nr_counts];
	struct counting_row about;
	int error;

	if (counting_open(&session->counting, selection, 0, &options))
		return counting_fail_open(&session->counting, false);
	error = counting_read(&session->counting, 0, counts, &about);
	if (error)
		return fail("cannot read the counts: %s", strerror(-error));
	view->nr_rows = 1 + about.nr_rows;
	view->rows = allocated(calloc(view->nr_rows, sizeof(*view->rows)));
	view->peaks = allocated(
		calloc(selection_size(selection), sizeof(*view->peaks)));
	for (unsigned int i = 0; i < view->nr_rows; i++) {
		view->rows[i].before = selection_new_counts(selection);
		view->rows[i].stats = item_stats_new(selection);
	}
	return 0;
}

static int run_top(const struct options *options)
{
	struct session session = { .view.delay_ms = options->refresh_ms ?: 1000,
				   .cpus = options->cpus };
	int error = choose_events(&session.view.selection, options);

	if (error)
		goto out;
	error = open_cpus(&session);
	if (error)
		goto out;
	error = show(&session);
out:
	for (unsigned int i = 0; i < session.view.nr_rows; i++) {
		free(session.view.rows[i].before);
		free(session.view.rows[i].stats);
	}
	free(session.view.rows);
	free(session.view.peaks);
	counting_close(&session.counting);
	selection_free(&session.view.selection);
	return error;
}

SUBCOMMAND(
	top, .summary = "show each CPU's event rates, live",
	.help = "Show each CPU's event rates as they change. Needs CAP_PERFMON.",
	.run = run_top);
