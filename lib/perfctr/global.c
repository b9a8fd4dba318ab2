// SPDX-License-Identifier: LGPL-2.1-or-later
/* The classic calls for whole CPUs. */
#include <libperfctr.h>
#include <perfctr/set.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "device.h"
#include "error.h"

struct gperfctr {
	int fd;
	pid_t opener;
};

struct gperfctr *gperfctr_open(void)
{
	struct gperfctr *global = malloc(sizeof(*global));

	if (!global)
		return NULL;
	global->opener = getpid();
	global->fd = perfctr_device_open_classic();
	if (global->fd >= 0)
		return global;
	free(global);
	return NULL;
}

void gperfctr_close(struct gperfctr *global)
{
	int saved = errno;

	if (!global)
		return;
	/* A child may share the descriptor, and would keep the counters. */
	if (global->opener == getpid())
		ioctl(global->fd, GPERFCTR_STOP, 0);
	close(global->fd);
	free(global);
	errno = saved;
}

int gperfctr_info(const struct gperfctr *global, struct perfctr_info *info)
{
	return perfctr_info(global->fd, info);
}

struct perfctr_cpus_info *gperfctr_cpus_info(const struct gperfctr *global)
{
	return perfctr_cpus_info(global->fd);
}

#define NEEDS_PRIVILEGE "counting a whole CPU needs CAP_PERFMON; run as root"

static const char *why_not_configured(int error)
{
	switch (error) {
	case EPERM:
		return "a whole CPU needs CAP_PERFMON, and takes no i-mode slots or pin control; run as root, with neither";
	case EINVAL:
		return "it is not online, or the control is invalid; each event needs 0x400000 (enable), 0x10000 (user) or 0x20000 (kernel), and a counter of its own";
	case EBUSY:
		return "the counters are running; call gperfctr_stop() first";
	}
	return perfctr_why_no_control(error);
}

int gperfctr_control(const struct gperfctr *global,
		     struct gperfctr_cpu_control *control)
{
	int result = perfctr_device_put(global->fd, GPERFCTR_CONTROL,
					&gperfctr_cpu_control_layout, control);

	if (result >= 0)
		return result;
	return perfctr_error_set(errno, "cannot configure CPU %u: %s",
				 control->cpu, why_not_configured(errno));
}

static const char *why_not_read(int error)
{
	switch (error) {
	case EPERM:
		return NEEDS_PRIVILEGE;
	case EINVAL:
		return "it is not online; choose from /sys/devices/system/cpu/online";
	case EBUSY:
		return "a counter was lost to another user of the PMU; count fewer events, or stop that user";
	case ENODATA:
		return "this handle counts nothing there; call gperfctr_control() for it first";
	}
	return strerror(error);
}

int gperfctr_read(const struct gperfctr *global,
		  struct gperfctr_cpu_state *state)
{
	const struct perfctr_cpu_control *control = &state->cpu_control;
	int result = perfctr_device_call(global->fd, GPERFCTR_READ,
					 &gperfctr_cpu_state_only_cpu_layout,
					 state, &gperfctr_cpu_state_layout,
					 state);
	int error = result < 0 ? -result : ENODATA;

	if (result >= 0 && (control->tsc_on & 1 || control->nractrs))
		return result;
	return perfctr_error_set(error, "cannot read CPU %u: %s", state->cpu,
				 why_not_read(error));
}

int gperfctr_start(const struct gperfctr *global, unsigned int microseconds)
{
	int result =
		ioctl(global->fd, GPERFCTR_START, (unsigned long)microseconds);
	const char *why;

	if (result >= 0)
		return result;
	if (errno == EPERM)
		why = NEEDS_PRIVILEGE;
	else if (errno == EINVAL && microseconds && microseconds < 10000)
		why = "the interval is too short; use 0, or 10000 or more";
	else
		why = perfctr_why_no_control(errno);
	return perfctr_error_set(errno, "cannot start counting on CPUs: %s",
				 why);
}

int gperfctr_stop(const struct gperfctr *global)
{
	if (!ioctl(global->fd, GPERFCTR_STOP, 0))
		return 0;
	return perfctr_error_set(errno, "cannot stop counting on CPUs: %s",
				 errno == EPERM ? NEEDS_PRIVILEGE :
						  strerror(errno));
}
