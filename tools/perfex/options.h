/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PERFEX_OPTIONS_H
#define PERFEX_OPTIONS_H

#include <libperfctr.h>

enum action {
	COUNT,
	SHOW_INFO,
	LIST_EVENTS
};

struct options {
	enum action action;
	struct vperfctr_control control;
	const char *output;
	char **command;
};

/* Exits after --help, and on an error. */
void parse_options(int argc, char **argv, struct options *options);

#endif
