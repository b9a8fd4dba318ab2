// SPDX-License-Identifier: GPL-2.0
#include <linux/tracepoint.h>

#include "hook.h"

#ifdef COMPAT_HAS_HOOKS

static void enter(unsigned long ip, unsigned long parent_ip,
		  struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	struct hook *hook = container_of(ops, struct hook, ops);

	hook->call((void *)compat_hook_argument(fregs));
}

static int choose_function(struct hook *hook)
{
	struct ftrace_ops *ops = &hook->ops;
	char name[32];
	int error;

	if (hook->address)
		return ftrace_set_filter_ip(ops, (unsigned long)hook->address,
					    0, 1);
	/* ftrace writes to the name. */
	strscpy(name, hook->name, sizeof(name));
	error = ftrace_set_filter(ops, name, strlen(name), 1) ?:
			ftrace_set_notrace(ops, NULL, 0, 1);
	/*
	 * Short of memory, ftrace reports success and leaves the filter empty,
	 * which selects every function. All empty filters are one object.
	 */
	if (!error && rcu_access_pointer(ops->func_hash->filter_hash) ==
			      rcu_access_pointer(ops->func_hash->notrace_hash))
		return -ENOMEM;
	return error;
}

int hook_attach(struct hook *hook)
{
	int error;

	/* Unless permanent, a sysctl could silence it without notice. */
	hook->ops = (struct ftrace_ops){
		.func = enter,
		.flags = FTRACE_OPS_FL_PERMANENT | COMPAT_HOOK_FLAGS,
	};
	error = choose_function(hook) ?: register_ftrace_function(&hook->ops);
	if (error)
		ftrace_free_filter(&hook->ops);
	hook->attached = !error;
	return error;
}

void hook_detach(struct hook *hook)
{
	if (!hook->attached)
		return;
	unregister_ftrace_function(&hook->ops);
	ftrace_free_filter(&hook->ops);
	hook->attached = false;
}

#else

int hook_attach(struct hook *hook)
{
	return -EOPNOTSUPP;
}

void hook_detach(struct hook *hook)
{
}

#endif

static void match_name(struct tracepoint *tracepoint, void *data)
{
	struct probe *probe = data;

	if (!strcmp(tracepoint->name, probe->name))
		probe->tracepoint = tracepoint;
}

int probe_attach(struct probe *probe)
{
	int error;

	for_each_kernel_tracepoint(match_name, probe);
	if (!probe->tracepoint)
		return -ENOENT;
	error = tracepoint_probe_register(probe->tracepoint, probe->call, NULL);
	if (error)
		probe->tracepoint = NULL;
	return error;
}

void probe_detach(struct probe *probe)
{
	if (!probe->tracepoint)
		return;
	tracepoint_probe_unregister(probe->tracepoint, probe->call, NULL);
	tracepoint_synchronize_unregister();
	probe->tracepoint = NULL;
}
