// SPDX-License-Identifier: GPL-2.0
#include "hook.h"

#ifdef COMPAT_HAS_FTRACE

static void pctr_hook_on_ftrace(unsigned long ip, unsigned long parent_ip,
				struct ftrace_ops *ops,
				struct ftrace_regs *fregs)
{
	struct hook *hook = container_of(ops, struct hook, ops);

	READ_ONCE(hook->call)((void *)ftrace_regs_get_argument(fregs, 0));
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
	error = ftrace_set_filter(ops, name, strlen(name), 1);
	if (error)
		return error;
	error = ftrace_set_notrace(ops, NULL, 0, 1);
	if (error)
		return error;
	/*
	 * Short of memory, ftrace reports success and leaves the filter empty,
	 * which selects every function. All empty filters are one object.
	 */
	if (rcu_access_pointer(ops->func_hash->filter_hash) ==
	    rcu_access_pointer(ops->func_hash->notrace_hash))
		return -ENOMEM;
	return 0;
}

static int attach_ftrace(struct hook *hook)
{
	int error;

	/* Unless permanent, a sysctl could silence it without notice. */
	hook->ops = (struct ftrace_ops){
		.func = pctr_hook_on_ftrace,
		.flags = FTRACE_OPS_FL_PERMANENT | COMPAT_FTRACE_FLAGS,
	};
	error = choose_function(hook);
	if (error)
		goto free_filter;
	error = register_ftrace_function(&hook->ops);
	if (error)
		goto free_filter;
	hook->method = HOOK_FTRACE;
	return 0;

free_filter:
	ftrace_free_filter(&hook->ops);
	return error;
}

static void detach_ftrace(struct hook *hook)
{
	unregister_ftrace_function(&hook->ops);
	ftrace_free_filter(&hook->ops);
}

#else

static int attach_ftrace(struct hook *hook)
{
	return -EOPNOTSUPP;
}

static void detach_ftrace(struct hook *hook)
{
}

#endif

static int pctr_hook_on_kprobe(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct hook *hook = container_of(kprobe, struct hook, kprobe);

	hook->call((void *)regs_get_kernel_argument(regs, 0));
	return 0;
}

/* Root can switch all kprobes off, and only a hit tells that they are on. */
static DEFINE_PER_CPU(bool, canary_was_hit);

static noinline notrace void pctr_hook_canary(void)
{
	/* This keeps the compiler from leaving the call out. */
	barrier();
}

static int pctr_hook_on_canary(struct kprobe *kprobe, struct pt_regs *regs)
{
	this_cpu_write(canary_was_hit, true);
	return 0;
}

bool pctr_hook_is_silenced(const struct hook *hook)
{
	bool hit;

	if (hook->method != HOOK_KPROBE)
		return false;
	preempt_disable();
	this_cpu_write(canary_was_hit, false);
	pctr_hook_canary();
	hit = this_cpu_read(canary_was_hit);
	preempt_enable();
	return !hit;
}

static int attach_kprobe(struct hook *hook)
{
	int error;

	/* It starts disabled, so that one which is of no use never touches ftrace. */
	hook->kprobe = (struct kprobe){
		.symbol_name = hook->name,
		.pre_handler = pctr_hook_on_kprobe,
		.flags = KPROBE_FLAG_DISABLED,
	};
	hook->canary = (struct kprobe){
		.addr = (void *)pctr_hook_canary,
		.pre_handler = pctr_hook_on_canary,
	};
	error = register_kprobe(&hook->kprobe);
	if (error)
		return error;
	/* Such a kprobe is built on ftrace, and is silent while that is off. */
	error = kprobe_ftrace(&hook->kprobe) ? -EOPNOTSUPP :
					       enable_kprobe(&hook->kprobe);
	if (error)
		goto unregister;
	error = register_kprobe(&hook->canary);
	if (error)
		goto unregister;
	hook->method = HOOK_KPROBE;
	if (!pctr_hook_is_silenced(hook))
		return 0;
	pctr_hook_detach(hook);
	return -EOPNOTSUPP;

unregister:
	unregister_kprobe(&hook->kprobe);
	return error;
}

int pctr_hook_attach(struct hook *hook)
{
	int error = attach_ftrace(hook);

	if (!error || error == -ENOMEM || !hook->name)
		return error;
	return attach_kprobe(hook);
}

void pctr_hook_detach(struct hook *hook)
{
	if (hook->method == HOOK_FTRACE) {
		detach_ftrace(hook);
	} else if (hook->method == HOOK_KPROBE) {
		unregister_kprobe(&hook->canary);
		unregister_kprobe(&hook->kprobe);
	}
	hook->method = HOOK_DETACHED;
}

static void match_name(struct tracepoint *tracepoint, void *data)
{
	struct probe *probe = data;

	if (!strcmp(tracepoint->name, probe->name))
		probe->tracepoint = tracepoint;
}

int pctr_probe_attach_unchecked(struct probe *probe, const char *name,
				void *call)
{
	int error;

	*probe = (struct probe){ .name = name, .call = call };
	for_each_kernel_tracepoint(match_name, probe);
	if (!probe->tracepoint)
		return -ENOENT;
	error = tracepoint_probe_register(probe->tracepoint, call, NULL);
	if (error)
		probe->tracepoint = NULL;
	return error;
}

void pctr_probe_detach(struct probe *probe)
{
	if (!probe->tracepoint)
		return;
	tracepoint_probe_unregister(probe->tracepoint, probe->call, NULL);
	tracepoint_synchronize_unregister();
	probe->tracepoint = NULL;
}
