// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

#include "kmod/abi/classic/classic.h"
#include "kmod/abi/perf/open.h"
#include "kmod/core/stats.h"
#include "device.h"
#include "machine.h"
#include "set_file.h"

/* Assigned in the kernel's list of devices. */
#define PERFCTR_MINOR 182

static long pctr_device_ioctl(struct file *file, unsigned int command,
			      unsigned long argument)
{
	switch (command) {
	case PERFCTR_SET_OPEN:
		return pctr_stats_note_request(
			pctr_set_file_open((void __user *)argument));
	case PERFCTR_PERF_OPEN:
		return pctr_stats_note_request(
			pctr_descriptor_open((void __user *)argument));
	case PERFCTR_PERF_SWITCH:
		return pctr_descriptor_switch_all((void __user *)argument);
	case VPERFCTR_CREAT:
		return pctr_stats_note_request(
			pctr_classic_thread_open(argument, true));
	case VPERFCTR_OPEN:
		return pctr_classic_thread_open(argument, false);
	case GPERFCTR_CONTROL:
	case GPERFCTR_START:
		return pctr_stats_note_request(
			pctr_classic_global_ioctl(file, command, argument));
	case GPERFCTR_READ:
	case GPERFCTR_STOP:
		return pctr_classic_global_ioctl(file, command, argument);
	}
	return pctr_machine_ioctl(command, (void __user *)argument);
}

static int pctr_device_open(struct inode *inode, struct file *file)
{
	/* For global mode, which few use. */
	file->private_data = NULL;
	return 0;
}

static int pctr_device_release(struct inode *inode, struct file *file)
{
	pctr_classic_global_release(file);
	return 0;
}

static const struct file_operations device_operations = {
	.owner = THIS_MODULE,
	.open = pctr_device_open,
	.release = pctr_device_release,
	.unlocked_ioctl = pctr_device_ioctl,
	/* On these architectures it leaves a plain number as it is. */
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = PERFCTR_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &device_operations,
	.groups = pctr_device_groups,
	.mode = 0660,
};

int pctr_device_start(void)
{
	return misc_register(&device);
}

void pctr_device_stop(void)
{
	misc_deregister(&device);
}

MODULE_ALIAS_MISCDEV(PERFCTR_MINOR);
