// SPDX-License-Identifier: LGPL-2.1-or-later
#include "spin.h"

void heavy(long steps)
{
	SPIN(steps);
}

void light(long steps)
{
	SPIN(steps);
}

void forbidden(long steps)
{
	SPIN(steps);
}

void split(long steps)
{
	for (long round = steps / 8; round > 1000; round = round * 2 / 3) {
		heavy(3 * round);
		light(round);
	}
}
