// SPDX-License-Identifier: LGPL-2.1-or-later
/* A loop on each of two threads, in a region. */
#include <perfctr/regions.h>
#include <pthread.h>

#include "selftests/common/loop.h"

static void *spin(void *unused)
{
	perfctr_region_begin("loop");
	loop_nops(20000000);
	perfctr_region_end();
	return unused;
}

int main(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, spin, NULL);
	spin(NULL);
	return pthread_join(thread, NULL);
}
