// SPDX-License-Identifier: LGPL-2.1-or-later
/* The classic calls for whole CPUs. */
#include <libperfctr.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "device.h"

struct gperfctr {
	int fd;
};

struct gperfctr *gperfctr_open(void)
{
	struct gperfctr *global = malloc(sizeof(*global));

	if (!global)
		return NULL;
	global->fd = perfctr_device_open_classic();
	if (global->fd >= 0)
		return global;
	free(global);
	return NULL;
}

void gperfctr_close(struct gperfctr *global)
{
	if (global)
		perfctr_device_close(global->fd);
	free(global);
}

int gperfctr_info(const struct gperfctr *global, struct perfctr_info *info)
{
	return perfctr_info(global->fd, info);
}

struct perfctr_cpus_info *gperfctr_cpus_info(const struct gperfctr *global)
{
	return perfctr_cpus_info(global->fd);
}

int gperfctr_control(const struct gperfctr *global,
		     struct gperfctr_cpu_control *control)
{
	return perfctr_device_put(global->fd, GPERFCTR_CONTROL,
				  &gperfctr_cpu_control_layout, control);
}

int gperfctr_read(const struct gperfctr *global,
		  struct gperfctr_cpu_state *state)
{
	return perfctr_device_call(global->fd, GPERFCTR_READ,
				   &gperfctr_cpu_state_only_cpu_layout, state,
				   &gperfctr_cpu_state_layout, state);
}

int gperfctr_start(const struct gperfctr *global, unsigned int microseconds)
{
	return ioctl(global->fd, GPERFCTR_START, (unsigned long)microseconds);
}

int gperfctr_stop(const struct gperfctr *global)
{
	return ioctl(global->fd, GPERFCTR_STOP, 0);
}
