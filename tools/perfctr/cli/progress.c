// SPDX-License-Identifier: LGPL-2.1-or-later
#include "progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "run/launch.h"

#define REDRAW_NS 100000000
#define BAR "####################"

static struct {
	const char *label;
	uint64_t total;
	uint64_t started_ns;
	uint64_t drawn_ns;
	bool wanted;
	bool visible;
} line;

void progress_start(const char *label, uint64_t total)
{
	const char *terminal = getenv("TERM");

	progress_clear();
	line.label = label;
	line.total = total;
	line.started_ns = now_ns();
	line.drawn_ns = line.started_ns;
	line.wanted = total && isatty(STDERR_FILENO) &&
		      !(terminal && !strcmp(terminal, "dumb"));
}

void progress_update(uint64_t done)
{
	int width = strlen(BAR);
	double share;
	uint64_t now;

	if (!line.wanted || !done)
		return;
	now = now_ns();
	if (now - line.drawn_ns < REDRAW_NS)
		return;
	share = done < line.total ? (double)done / line.total : 1;
	/* The cursor goes back, so that other output overwrites the line. */
	fprintf(stderr, "\r%s [%-*.*s] %3.0f%%, %.0f s left\033[K\r",
		line.label, width, (int)(share * width), BAR, 100 * share,
		(now - line.started_ns) / 1e9 * (1 / share - 1));
	line.drawn_ns = now;
	line.visible = true;
}

void progress_clear(void)
{
	if (line.visible)
		fputs("\r\033[K", stderr);
	line.visible = false;
}
