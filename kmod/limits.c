// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <linux/hashtable.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/user_namespace.h>

#include "limits.h"

struct limits limits = {
	.max_events = PERFCTR_SET_MAX_EVENTS,
	.max_sets = 8192,
	.max_stream_words = 4096,
	.max_ring_kb = 65536,
	.min_period = 10,
	.max_sample_rate = 100000,
};

module_param_named(max_events, limits.max_events, uint, 0644);
MODULE_PARM_DESC(max_events, "Events in a set, at most 32");
module_param_named(max_sets, limits.max_sets, uint, 0644);
MODULE_PARM_DESC(max_sets, "Sets per user, one for each thread or CPU named");
module_param_named(max_stream_words, limits.max_stream_words, uint, 0644);
MODULE_PARM_DESC(max_stream_words, "Length of a request, in 32-bit words");
module_param_named(max_ring_kb, limits.max_ring_kb, uint, 0644);
MODULE_PARM_DESC(max_ring_kb, "Sample ring memory per user, in KiB");
module_param_named(min_period, limits.min_period, uint, 0644);
MODULE_PARM_DESC(min_period, "Shortest period of a set's hardware event");
module_param_named(max_sample_rate, limits.max_sample_rate, uint, 0644);
MODULE_PARM_DESC(max_sample_rate, "Highest sampling frequency, in Hz");

struct usage {
	struct hlist_node node;
	kuid_t uid;
	u64 sets;
	u64 ring_kb;
};

static DEFINE_HASHTABLE(usages, 6);
static DEFINE_MUTEX(usage_lock);

/* A user's subordinate ids share that user's allowance. */
static kuid_t payer(void)
{
	struct user_namespace *ns;
	kuid_t uid = current_uid();

	for (ns = current_user_ns(); ns->parent; ns = ns->parent)
		if (!uid_eq(ns->owner, GLOBAL_ROOT_UID))
			uid = ns->owner;
	return uid;
}

static struct usage *usage_get(kuid_t uid)
{
	struct usage *usage;

	hash_for_each_possible(usages, usage, node, __kuid_val(uid))
		if (uid_eq(usage->uid, uid))
			return usage;
	usage = kzalloc(sizeof(*usage), GFP_KERNEL_ACCOUNT);
	if (!usage)
		return NULL;
	usage->uid = uid;
	hash_add(usages, &usage->node, __kuid_val(uid));
	return usage;
}

static void usage_drop_if_idle(struct usage *usage)
{
	if (usage->sets)
		return;
	hash_del(&usage->node);
	kfree(usage);
}

int limits_charge(struct charge *charge, unsigned int sets,
		  unsigned int ring_kb, struct perfctr_set_reply *why)
{
	unsigned int max_ring_kb = READ_ONCE(limits.max_ring_kb);
	unsigned int max_sets = READ_ONCE(limits.max_sets);
	struct usage *usage;
	int error = 0;

	mutex_lock(&usage_lock);
	usage = usage_get(payer());
	if (!usage) {
		error = -ENOMEM;
		goto out;
	}
	if (usage->sets + sets > max_sets) {
		error = refuse_with(why, PERFCTR_REASON_MAX_SETS, max_sets);
	} else if (ring_kb && usage->ring_kb + ring_kb > max_ring_kb) {
		error = refuse_with(why, PERFCTR_REASON_MAX_RING_KB,
				    max_ring_kb);
	} else {
		usage->sets += sets;
		usage->ring_kb += ring_kb;
		*charge = (struct charge){ usage, sets, ring_kb };
	}
	usage_drop_if_idle(usage);
out:
	mutex_unlock(&usage_lock);
	return error;
}

void limits_refund(struct charge *charge)
{
	if (!charge->usage)
		return;
	mutex_lock(&usage_lock);
	charge->usage->sets -= charge->sets;
	charge->usage->ring_kb -= charge->ring_kb;
	usage_drop_if_idle(charge->usage);
	mutex_unlock(&usage_lock);
	charge->usage = NULL;
}

int refuse_with(struct perfctr_set_reply *why, enum perfctr_reason reason,
		unsigned int detail)
{
	static const u8 errors[] = {
		[PERFCTR_REASON_BAD_CONFIG] = EINVAL,
		[PERFCTR_REASON_NO_PMU] = ENODEV,
		[PERFCTR_REASON_UNSUPPORTED] = EOPNOTSUPP,
		[PERFCTR_REASON_NO_COUNTER] = EBUSY,
		[PERFCTR_REASON_NO_THREAD] = ESRCH,
		[PERFCTR_REASON_NO_CPU] = EINVAL,
		[PERFCTR_REASON_NOT_TRACER] = EPERM,
		[PERFCTR_REASON_KERNEL_MODE] = EPERM,
		[PERFCTR_REASON_WHOLE_CPU] = EPERM,
		[PERFCTR_REASON_FORBIDDEN_PMU] = EPERM,
		[PERFCTR_REASON_NEEDS_CPUS] = EINVAL,
		[PERFCTR_REASON_NO_OVERFLOW] = EOPNOTSUPP,
		[PERFCTR_REASON_NO_BRANCHES] = EOPNOTSUPP,
		[PERFCTR_REASON_NO_SIGNALS] = EOPNOTSUPP,
		[PERFCTR_REASON_NO_FTRACE] = EOPNOTSUPP,
		[PERFCTR_REASON_MAX_EVENTS] = E2BIG,
		[PERFCTR_REASON_MAX_SETS] = EDQUOT,
		[PERFCTR_REASON_MAX_RING_KB] = EDQUOT,
		[PERFCTR_REASON_MIN_PERIOD] = ERANGE,
		[PERFCTR_REASON_MAX_SAMPLE_RATE] = ERANGE,
		[PERFCTR_REASON_MAX_STREAM_WORDS] = E2BIG,
	};

	if (why) {
		why->reason = reason;
		why->detail = detail;
	}
	return -errors[reason];
}
