// SPDX-License-Identifier: LGPL-2.1-or-later
/* work UNITS: a program that does a known amount of work. See work.h. */
#include <stdlib.h>

#include "guest.h"
#include "work.h"

int main(int argc, char **argv)
{
	MUST(argc == 2);
	work(atoi(argv[1]));
	return 0;
}
