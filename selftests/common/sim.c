// SPDX-License-Identifier: LGPL-2.1-or-later
#include <fcntl.h>
#include <sys/ioctl.h>

#include "guest.h"
#include "sim.h"

static int device = -1;

static void __attribute__((constructor)) open_device(void)
{
	device = open(PMUSIM_DEVICE, O_RDONLY | O_CLOEXEC);
}

int sim_fd(void)
{
	return device;
}

bool sim_is_present(void)
{
	return device >= 0;
}

int sim_burst(uint32_t code, uint64_t count, uint32_t flags, int cpu)
{
	struct pmusim_burst burst = {
		.count = count, .code = code, .flags = flags, .cpu = cpu
	};
	int seen = ioctl(device, PMUSIM_COUNT, &burst);

	MUST(seen >= 0);
	return seen;
}

int sim_count(uint32_t code, uint64_t count)
{
	return sim_burst(code, count, 0, PMUSIM_THIS_CPU);
}
