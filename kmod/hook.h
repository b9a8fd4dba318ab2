/* SPDX-License-Identifier: GPL-2.0 */
/* Calls from the kernel that no exported interface offers. */
#ifndef PERFCTR_HOOK_H
#define PERFCTR_HOOK_H

#include "compat.h"

/* An ftrace callback at the entry of a function. It must not sleep. */
struct hook {
	/* The function's address if it is exported, or else its name. */
	void *address;
	const char *name;
	/* Gets the function's first argument. */
	void (*call)(void *argument);
	bool attached;
#ifdef COMPAT_HAS_HOOKS
	struct ftrace_ops ops;
#endif
};

int hook_attach(struct hook *hook);
/* Harmless if it is not attached; so is probe_detach(). */
void hook_detach(struct hook *hook);

/* A callback on a tracepoint. */
struct probe {
	const char *name;
	void *call;
	struct tracepoint *tracepoint;
};

int probe_attach(struct probe *probe);
void probe_detach(struct probe *probe);

#endif
