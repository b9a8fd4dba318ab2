// SPDX-License-Identifier: GPL-2.0
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include <asm/apic.h>
#include <asm/nmi.h>

#include "internal.h"

#define NOBODY (-1)

/* The one burst that is on its way to a CPU. */
static DEFINE_MUTEX(nmi_lock);
static struct pmusim_burst nmi_burst;
static int nmi_cpu = NOBODY;
static int nmi_result;

static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	/* Pairs with the release in count_in_nmi(). */
	if (smp_load_acquire(&nmi_cpu) != smp_processor_id())
		return NMI_DONE;
	nmi_result = counters_count(&nmi_burst, regs);
	/* Pairs with the wait in count_in_nmi(). */
	smp_store_release(&nmi_cpu, NOBODY);
	return NMI_HANDLED;
}

static bool is_online(long cpu)
{
	return cpu >= 0 && cpu < nr_cpu_ids && cpu_online(cpu);
}

static int count_in_nmi(const struct pmusim_burst *burst)
{
	int cpu, result = -ENXIO;

	mutex_lock(&nmi_lock);
	cpu = get_cpu();
	if (burst->cpu != PMUSIM_THIS_CPU)
		cpu = burst->cpu;
	if (is_online(cpu)) {
		nmi_burst = *burst;
		/* The burst is complete before the handler can see it. */
		smp_store_release(&nmi_cpu, cpu);
		apic->send_IPI_mask(cpumask_of(cpu), NMI_VECTOR);
		smp_cond_load_acquire(&nmi_cpu, VAL == NOBODY);
		result = nmi_result;
	}
	put_cpu();
	mutex_unlock(&nmi_lock);
	return result;
}

static int count_as_worker(const struct pmusim_burst *burst)
{
	int result;

	if (!PF_USER_WORKER)
		return -EOPNOTSUPP;
	current->flags |= PF_USER_WORKER;
	result = count_in_nmi(burst);
	current->flags &= ~PF_USER_WORKER;
	return result;
}

static int count(const void __user *argument)
{
	struct pmusim_burst burst;
	int result;

	if (copy_from_user(&burst, argument, sizeof(burst)))
		return -EFAULT;
	if (burst.count > MAX_PERIOD)
		return -EINVAL;
	if (burst.flags & PMUSIM_AS_WORKER)
		return count_as_worker(&burst);
	if (burst.flags & PMUSIM_NMI)
		return count_in_nmi(&burst);
	if (burst.cpu != PMUSIM_THIS_CPU)
		return -EINVAL;
	local_irq_disable();
	result = counters_count(&burst, task_pt_regs(current));
	local_irq_enable();
	return result;
}

static long device_ioctl(struct file *file, unsigned int command,
			 unsigned long argument)
{
	switch (command) {
	case PMUSIM_COUNT:
		return count((void __user *)argument);
	case PMUSIM_COUNT_UNCORE:
		uncore_count(argument);
		return 0;
	case PMUSIM_NR_EVENTS:
		return core_nr_events();
	case PMUSIM_UNBIND_UNCORE:
		return uncore_unbind(argument);
	case PMUSIM_HIDE_CHANGES:
		counters_hide_changes(argument);
		return 0;
	}
	return -ENOTTY;
}

static const struct file_operations operations = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "pmusim",
	.fops = &operations,
	.mode = 0666,
};

static int __init pmusim_init(void)
{
	int error = register_nmi_handler(NMI_LOCAL, handle_nmi, 0, "pmusim");

	if (error)
		return error;
	error = misc_register(&device);
	if (error)
		goto remove_handler;
	error = uncore_register();
	if (error)
		goto remove_device;
	error = core_register();
	if (error)
		goto remove_uncore;
	return 0;

remove_uncore:
	uncore_unregister();
remove_device:
	misc_deregister(&device);
remove_handler:
	unregister_nmi_handler(NMI_LOCAL, "pmusim");
	return error;
}

/* There is no exit: on 6.1, threads keep pointers to a core PMU for life. */
module_init(pmusim_init);

MODULE_DESCRIPTION("A simulated PMU, for test guests only");
MODULE_LICENSE("GPL");
