// SPDX-License-Identifier: LGPL-2.1-or-later
/* The tests build this under two names, which gives two libraries of one shape. */
#include <perfctr/regions.h>

__attribute__((noinline)) void NAME(void)
{
	PERFCTR_REGION(__func__);
}

void run(void)
{
	NAME();
	__asm__ __volatile__("");
}
