// SPDX-License-Identifier: GPL-2.0
/* Global mode: a set for each CPU, owned by one open device. */
#include <linux/fs.h>
#include <linux/xarray.h>

#include "kmod/abi/stream.h"
#include "kmod/core/policy.h"
#include "classic.h"

#define MIN_INTERVAL_US 10000

struct global_cpu {
	bool enabled;
	struct perfctr_cpu_control control;
	struct classic_sums sums;
};

struct global {
	struct mutex lock; /* guards the rest */
	bool started;
	struct xarray cpus;
};

static int count_enabled(struct global *global)
{
	struct global_cpu *cpu;
	unsigned long number;
	int count = 0;

	xa_for_each(&global->cpus, number, cpu)
		count += cpu->enabled;
	return count;
}

static bool is_online(unsigned int cpu)
{
	return cpu < nr_cpu_ids && cpu < PERFCTR_CPU_WORDS * 32 &&
	       cpu_online(cpu);
}

static noinline int take_control(struct global *global, void __user *argument)
{
	struct gperfctr_cpu_control request;
	struct global_cpu *cpu, *old;
	int error;

	error = pctr_stream_receive(&gperfctr_cpu_control_layout, &request,
				    argument);
	if (error)
		return error;
	if (!is_online(request.cpu))
		return -EINVAL;
	if (request.cpu_control.nrictrs)
		return -EPERM;
	if (global->started)
		return -EBUSY;

	cpu = kzalloc(sizeof(*cpu), GFP_KERNEL_ACCOUNT);
	if (!cpu)
		return -ENOMEM;
	old = xa_store(&global->cpus, request.cpu, cpu, GFP_KERNEL_ACCOUNT);
	if (xa_is_err(old)) {
		kfree(cpu);
		return xa_err(old);
	}
	kfree(old);
	cpu->control = request.cpu_control;
	error = pctr_classic_check(&cpu->control);
	cpu->enabled = !error && pctr_classic_enables(&cpu->control);
	if (error)
		return error;
	return count_enabled(global);
}

static noinline int send_state(struct global *global, void __user *argument)
{
	struct gperfctr_cpu_state state;
	unsigned int status = 0;
	struct global_cpu *cpu;
	int error;

	error = pctr_stream_receive(&gperfctr_cpu_state_only_cpu_layout, &state,
				    argument);
	if (error)
		return error;
	cpu = xa_load(&global->cpus, state.cpu);
	if (cpu) {
		status = pctr_classic_update(&cpu->sums);
		error = pctr_classic_status_error(status);
		state.cpu_control = cpu->control;
		state.sum = cpu->sums.own;
	} else if (!is_online(state.cpu)) {
		error = -EINVAL;
	}
	if (error)
		return error;
	error = pctr_stream_send(&gperfctr_cpu_state_layout, &state, argument);
	return error ?: status;
}

static void stop(struct global *global)
{
	struct global_cpu *cpu;
	unsigned long number;

	xa_for_each(&global->cpus, number, cpu) {
		pctr_classic_stop(&cpu->sums);
		cpu->enabled = false;
	}
	global->started = false;
}

/* Leaves the CPUs configured, as they were before a start that failed. */
static void undo_start(struct global *global)
{
	struct global_cpu *cpu;
	unsigned long number;

	xa_for_each(&global->cpus, number, cpu) {
		if (!cpu->enabled)
			continue;
		pctr_classic_stop(&cpu->sums);
		cpu->sums = (struct classic_sums){};
	}
}

static int start(struct global *global, unsigned int interval)
{
	struct global_cpu *cpu;
	unsigned long number;
	int error;

	if (interval && interval < MIN_INTERVAL_US)
		return -EINVAL;
	xa_for_each(&global->cpus, number, cpu) {
		struct classic_subject subject = { .cpu = number };

		if (!cpu->enabled || cpu->sums.set)
			continue;
		error = pctr_classic_start(&cpu->sums, &cpu->control, &subject);
		if (error) {
			undo_start(global);
			return error;
		}
	}
	global->started = count_enabled(global);
	return count_enabled(global);
}

/* Makes it at the first call. */
static struct global *global_of(struct file *device)
{
	struct global *global = READ_ONCE(device->private_data), *earlier;

	if (global)
		return global;
	global = kzalloc(sizeof(*global), GFP_KERNEL_ACCOUNT);
	if (!global)
		return NULL;
	mutex_init(&global->lock);
	xa_init(&global->cpus);
	earlier = cmpxchg(&device->private_data, NULL, global);
	if (earlier)
		kfree(global);
	return earlier ?: global;
}

long pctr_classic_global_ioctl(struct file *device, unsigned int command,
			       unsigned long argument)
{
	struct global *global;
	long result = 0;

	if (!pctr_policy_is_privileged())
		return -EPERM;
	global = global_of(device);
	if (!global)
		return -ENOMEM;
	if (mutex_lock_killable(&global->lock))
		return -EINTR;
	if (command == GPERFCTR_CONTROL)
		result = take_control(global, (void __user *)argument);
	else if (command == GPERFCTR_READ)
		result = send_state(global, (void __user *)argument);
	else if (command == GPERFCTR_START)
		result = start(global, argument);
	else
		stop(global);
	mutex_unlock(&global->lock);
	return result;
}

void pctr_classic_global_release(struct file *device)
{
	struct global *global = device->private_data;
	struct global_cpu *cpu;
	unsigned long number;

	if (!global)
		return;
	stop(global);
	xa_for_each(&global->cpus, number, cpu)
		kfree(cpu);
	xa_destroy(&global->cpus);
	kfree(global);
}
