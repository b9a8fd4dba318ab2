// SPDX-License-Identifier: LGPL-2.1-or-later
/* A thread counts itself through the classic interface. */
#include <err.h>
#include <libperfctr.h>
#include <perfctr/set.h>
#include <stdio.h>

#include "classic_event.h"

int main(void)
{
	struct vperfctr_control control = { 0 };
	struct vperfctr *self = vperfctr_open();
	struct perfctr_sum_ctrs before, after;
	struct perfctr_info info;

	if (!self)
		errx(1, "%s", perfctr_error_message());
	if (vperfctr_info(self, &info) < 0)
		err(1, "vperfctr_info");
	count_instructions(&control.cpu_control, &info);
	if (vperfctr_control(self, &control) < 0)
		err(1, "vperfctr_control");

	if (vperfctr_read_ctrs(self, &before) < 0)
		err(1, "vperfctr_read_ctrs");
	for (volatile int i = 0; i < 1000000; i++)
		;
	if (vperfctr_read_ctrs(self, &after) < 0)
		err(1, "vperfctr_read_ctrs");

	printf("a million iterations of a loop on %s\n",
	       perfctr_info_cpu_name(&info));
	printf("tsc %llu\n", after.tsc - before.tsc);
	if (control.cpu_control.nractrs)
		printf("instructions %llu\n", after.pmc[0] - before.pmc[0]);
	vperfctr_unlink(self);
	vperfctr_close(self);
	return 0;
}
