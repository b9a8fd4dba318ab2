/* SPDX-License-Identifier: GPL-2.0 */
/* Calls from the kernel that no exported interface offers. */
#ifndef PERFCTR_HOOK_H
#define PERFCTR_HOOK_H

#include <linux/kprobes.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "kmod/compat.h"

/* A callback at the entry of a function. It must not sleep. */
struct hook {
	/* The function's address, if it is exported. It needs ftrace. */
	void *address;
	/*
	 * Or else its name. Where ftrace cannot reach it, it gets a kprobe, so no
	 * interrupt may call it: a hit that nests in another is dropped.
	 */
	const char *name;
	/* Gets the function's first argument. */
	void (*call)(void *argument);
	enum {
		HOOK_DETACHED,
		HOOK_FTRACE,
		HOOK_KPROBE
	} method;
	struct kprobe kprobe, canary;
#ifdef COMPAT_HAS_FTRACE
	struct ftrace_ops ops;
#endif
};

int pctr_hook_attach(struct hook *hook);
/* Harmless if it is not attached; so is pctr_probe_detach(). */
void pctr_hook_detach(struct hook *hook);

static inline bool pctr_hook_is_attached(const struct hook *hook)
{
	return hook->method != HOOK_DETACHED;
}

/* Is it attached, and not being called? */
bool pctr_hook_is_silenced(const struct hook *hook);

/* A callback on a tracepoint. It must not sleep, but may be preempted. */
struct probe {
	const char *name;
	void *call;
	struct tracepoint *tracepoint;
};

int pctr_probe_attach_unchecked(struct probe *probe, const char *name,
				void *call);
void pctr_probe_detach(struct probe *probe);

/* A wrong prototype would otherwise compile, and trap under CFI. */
#define pctr_probe_attach(probe, name, call)     \
	(check_trace_callback_type_##name(call), \
	 pctr_probe_attach_unchecked(probe, #name, call))

#endif
