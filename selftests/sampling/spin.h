/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Functions that do the same work for each step, to be told apart by name. */
#ifndef SELFTESTS_SPIN_H
#define SELFTESTS_SPIN_H

#define SPIN(steps)                                         \
	do {                                                \
		for (volatile long left = (steps); left--;) \
			;                                   \
	} while (0)

void heavy(long steps);
void light(long steps);
void forbidden(long steps);

/* Three steps of heavy() for each of light(), in rounds of uneven length. */
void split(long steps);

#endif
