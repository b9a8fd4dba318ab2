// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

#include "classic.h"
#include "device.h"
#include "machine.h"

/* Assigned in the kernel's list of devices. */
#define PERFCTR_MINOR 182

static long device_ioctl(struct file *file, unsigned int command,
			 unsigned long argument)
{
	switch (command) {
	case PERFCTR_SET_OPEN:
		return cset_file_open((void __user *)argument);
	case VPERFCTR_CREAT:
	case VPERFCTR_OPEN:
		return classic_thread_open(argument, command == VPERFCTR_CREAT);
	case GPERFCTR_CONTROL:
	case GPERFCTR_READ:
	case GPERFCTR_START:
	case GPERFCTR_STOP:
		return classic_global_ioctl(file, command, argument);
	}
	return machine_ioctl(command, (void __user *)argument);
}

static int device_open(struct inode *inode, struct file *file)
{
	/* For global mode, which few use. */
	file->private_data = NULL;
	return 0;
}

static int device_release(struct inode *inode, struct file *file)
{
	classic_global_release(file);
	return 0;
}

static const struct file_operations device_operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	/* On these architectures it leaves a plain number as it is. */
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = PERFCTR_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &device_operations,
	.groups = device_groups,
	.mode = 0660,
};

int device_start(void)
{
	return misc_register(&device);
}

void device_stop(void)
{
	misc_deregister(&device);
}

MODULE_ALIAS_MISCDEV(PERFCTR_MINOR);
