// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr top: reads the counts, and the keys. */
#include "top.h"

#include <curses.h>
#include <locale.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/subcommand.h"
#include "count/monitor.h"

#define NS_PER_MS 1000000ULL
/* The first picture comes sooner than the rest. */
#define FIRST_DELAY_MS 200

struct session {
	const struct options *options;
	struct top_view view;
	struct monitor monitor;
	struct top_processes processes;
	uint64_t read_ns;
};

static void raise_peaks(struct top_view *view)
{
	for (unsigned int item = 0; item < selection_size(&view->selection);
	     item++)
		for (unsigned int row = 0; row < view->nr_rows; row++)
			view->peaks[item] =
				fmax(view->peaks[item],
				     top_value(view, view->rows[row], item));
}

static void rescale(struct top_view *view)
{
	memset(view->peaks, 0,
	       selection_size(&view->selection) * sizeof(*view->peaks));
	raise_peaks(view);
}

/* It prints nothing, since the screen is in use. */
static int update(struct session *session)
{
	struct monitor *monitor = &session->monitor;
	struct top_view *view = &session->view;
	int error = 0;

	if (view->kind == TOP_PROCESSES) {
		top_processes_update(&session->processes, view);
	} else {
		error = monitor_update(monitor);
		view->rows = view->kind == TOP_CPUS ? monitor->cpus :
						      monitor->cgroups;
		view->nr_rows = view->kind == TOP_CPUS ? monitor->nr_cpus :
							 monitor->nr_cgroups;
	}
	view->total = view->kind == TOP_CPUS ? &monitor->total : NULL;
	if (monitor->nr_refused)
		snprintf(view->note, sizeof(view->note),
			 "%u cgroups are left out: %s", monitor->nr_refused,
			 counting_explain_cgroup(monitor->refusal));
	session->read_ns = now_ns();
	raise_peaks(view);
	return error;
}

/* The first interval holds our own start. A process gets its set at the end of the next. */
static int warm_up(struct session *session)
{
	int error = update(session);

	for (int i = 0; !error && i <= (session->view.kind == TOP_PROCESSES);
	     i++) {
		napms(FIRST_DELAY_MS);
		error = update(session);
	}
	rescale(&session->view);
	return error;
}

/* Only one view has counters, so that they need not take turns. Says nothing. */
static int open_view(struct session *session, enum top_kind kind)
{
	struct top_view *view = &session->view;

	monitor_close(&session->monitor);
	top_processes_free(&session->processes);
	view->kind = kind;
	view->nr_rows = view->scroll = 0;
	view->note[0] = '\0';
	if (kind == TOP_PROCESSES)
		return 0;
	if (kind == TOP_CGROUPS && !cgroup_mount())
		return perfctr_error_set(ENOENT,
					 "no version 2 cgroups are mounted");
	return monitor_open(&session->monitor, &view->selection,
			    session->options, kind == TOP_CGROUPS);
}

static int change_view(struct session *session, enum top_kind kind)
{
	struct top_view *view = &session->view;
	enum top_kind last = view->kind;
	char note[sizeof(view->note)];
	int error;

	if (!open_view(session, kind))
		return warm_up(session);
	snprintf(note, sizeof(note), "%s", perfctr_error_message());
	error = open_view(session, last) ?: warm_up(session);
	strcpy(view->note, note);
	return error;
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
		if (key == 'c' || key == 'p' || key == 'g')
			error = change_view(session,
					    key == 'c' ? TOP_CPUS :
					    key == 'p' ? TOP_PROCESSES :
							 TOP_CGROUPS);
		else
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
	error = warm_up(session);
	if (!error)
		error = interact(session);
	endwin();
	delscreen(screen);
	return error ? fail("cannot read the counts: %s", strerror(-error)) : 0;
}

static enum top_kind first_view(const struct options *options,
				bool is_privileged)
{
	if (options->per_cgroup || options->cgroups || options->cgroup_patterns)
		return TOP_CGROUPS;
	if (options->per_process)
		return TOP_PROCESSES;
	return is_privileged || options->all_cpus || options->cpus ?
		       TOP_CPUS :
		       TOP_PROCESSES;
}

static int start(struct session *session)
{
	const struct options *options = session->options;
	struct top_view *view = &session->view;
	enum top_kind kind = first_view(options, selection_may_count_kernel());
	struct cgroup_list list = {};
	struct perfctr_machine machine;
	int error =
		monitor_choose_events(&view->selection, options,
				      kind == TOP_CPUS ? PERFCTR_PLAN_CPUS : 0);

	if (!error && kind == TOP_CGROUPS)
		error = cgroup_list_find(&list, options->cgroups,
					 options->cgroup_patterns, true);
	cgroup_list_free(&list);
	if (error)
		return error;
	if (perfctr_get_machine(&machine))
		return fail_library();
	view->peaks = allocated(
		calloc(selection_size(&view->selection), sizeof(*view->peaks)));
	return open_view(session, kind) ?
		       counting_fail_open(&session->monitor.counting, false) :
		       0;
}

static int run_top(const struct options *options)
{
	struct session session = { .options = options,
				   .view.delay_ms = options->refresh_ms ?:
									  1000 };
	int error = start(&session) ?: show(&session);

	monitor_close(&session.monitor);
	top_processes_free(&session.processes);
	free(session.view.peaks);
	selection_free(&session.view.selection);
	return error;
}

SUBCOMMAND(
	top,
	.summary = "show the event rates of CPUs, processes or cgroups, live",
	.help = "Show event rates as they change, by CPU, by process or by cgroup.\v"
		"Without CAP_PERFMON, it shows your own processes.",
	.run = run_top);
