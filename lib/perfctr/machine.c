// SPDX-License-Identifier: LGPL-2.1-or-later
/* What the driver says of the machine. */
#include <libperfctr.h>
#include <perfctr/set.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "codec/cpu_types.h"
#include "device.h"

#define ABI_MAJORS 0xff00ff00

int _perfctr_abi_check_fd(int fd, unsigned int version)
{
	unsigned int driver;

	if (ioctl(fd, PERFCTR_ABI, &driver) < 0)
		return perfctr_error_set(
			errno, "cannot ask the driver for its version: %m");
	if (!((driver ^ version) & ABI_MAJORS))
		return 0;
	perfctr_error_set(
		EPROTO,
		"the driver has ABI 0x%08X but this program needs 0x%08X; install matching versions",
		driver, version);
	fprintf(stderr, "perfctr: %s\n", perfctr_error_message());
	errno = EPROTO;
	return -1;
}

int perfctr_info(int fd, struct perfctr_info *info)
{
	return perfctr_device_get(fd, PERFCTR_INFO, &perfctr_info_layout, info);
}

static int ask_device(int fd, unsigned long command,
		      const struct perfctr_layout *layout, void *reply)
{
	int result;

	if (fd < 0)
		return fd;
	result = perfctr_device_call(fd, command, NULL, NULL, layout, reply);
	perfctr_device_close(fd);
	if (result < 0)
		return error_explain(-result,
				     "cannot ask the driver about the CPU: %s",
				     strerror(-result));
	return result;
}

int perfctr_get_info(struct perfctr_info *info)
{
	return error_to_public(ask_device(perfctr_device_open_classic(),
					  PERFCTR_INFO, &perfctr_info_layout,
					  info));
}

int perfctr_get_machine(struct perfctr_machine *machine)
{
	return error_to_public(ask_device(perfctr_device_open(),
					  PERFCTR_MACHINE,
					  &perfctr_machine_layout, machine));
}

struct perfctr_cpus_info *perfctr_cpus_info(int fd)
{
	struct perfctr_cpu_mask probe = { 0 };
	struct perfctr_cpus_info *info;
	size_t mask_size;

	if (ioctl(fd, PERFCTR_CPUS, &probe) < 0 && errno != EOVERFLOW)
		return NULL;
	mask_size = sizeof(probe) + probe.nrwords * sizeof(probe.mask[0]);
	info = calloc(1, sizeof(*info) + 2 * mask_size);
	if (!info)
		return NULL;
	info->cpus = (void *)(info + 1);
	info->cpus_forbidden = (void *)((char *)info->cpus + mask_size);
	info->cpus->nrwords = probe.nrwords;
	info->cpus_forbidden->nrwords = probe.nrwords;
	if (ioctl(fd, PERFCTR_CPUS, info->cpus) < 0 ||
	    ioctl(fd, PERFCTR_CPUS_FORBIDDEN, info->cpus_forbidden) < 0) {
		free(info);
		return NULL;
	}
	return info;
}

unsigned int perfctr_info_nrctrs(const struct perfctr_info *info)
{
	const struct perfctr_cpu_type *type =
		perfctr_cpu_type_find(info->cpu_type);
	struct perfctr_machine machine;
	unsigned int count;

	if (!type)
		return 0;
	if (type->nr_counters != PERFCTR_COUNTERS_VARY)
		return type->nr_counters + type->nr_fixed;
	if (perfctr_get_machine(&machine))
		return 0;
	count = machine.nr_counters +
		(machine.nr_fixed_counters < type->nr_fixed ?
			 machine.nr_fixed_counters :
			 type->nr_fixed);
	return count < PERFCTR_MAX_SLOTS ? count : PERFCTR_MAX_SLOTS;
}

const char *perfctr_info_cpu_name(const struct perfctr_info *info)
{
	const struct perfctr_cpu_type *type =
		perfctr_cpu_type_find(info->cpu_type);

	return type ? type->name : "?";
}

const struct perfctr_event_set *perfctr_cpu_event_set(unsigned int cpu_type)
{
	static const struct perfctr_event_set generic = {
		.cpu_type = PERFCTR_X86_GENERIC,
		.event_prefix = "",
	};

	return cpu_type == PERFCTR_X86_GENERIC ? &generic : NULL;
}
