/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the name that was probably meant. */
#ifndef UTIL_SUGGEST_H
#define UTIL_SUGGEST_H

#define SUGGESTION_SIZE 160

/* Set @typed, offer every name, then see whether @best is still empty. */
struct suggestion {
	const char *typed;
	char best[SUGGESTION_SIZE];
	unsigned int distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *name);

#endif
