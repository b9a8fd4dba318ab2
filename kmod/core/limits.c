// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <linux/hashtable.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/user_namespace.h>

#include "limits.h"

struct limits pctr_limits = {
	.per_user = {
		[ALLOWANCE_SETS] = 8192,
		[ALLOWANCE_EVENTS] = 32768,
		[ALLOWANCE_RING_KB] = 65536,
		[ALLOWANCE_SUBSCRIPTIONS] = 16,
	},
	.max_rows = 65536,
	.max_events = PERFCTR_SET_MAX_EVENTS,
	.max_thread_events = 256,
	.max_stream_words = 4096,
	.min_period = 10,
	.max_sample_rate = 100000,
};

module_param_named(max_sets, pctr_limits.per_user[ALLOWANCE_SETS], uint, 0644);
MODULE_PARM_DESC(max_sets, "Sets per user, one for each thread or CPU named");
module_param_named(max_user_events, pctr_limits.per_user[ALLOWANCE_EVENTS],
		   uint, 0644);
MODULE_PARM_DESC(max_user_events,
		 "Events per user, on each thread or CPU named");
module_param_named(max_ring_kb, pctr_limits.per_user[ALLOWANCE_RING_KB], uint,
		   0644);
MODULE_PARM_DESC(max_ring_kb, "Sample ring memory per user, in KiB");
module_param_named(max_subscriptions,
		   pctr_limits.per_user[ALLOWANCE_SUBSCRIPTIONS], uint, 0644);
MODULE_PARM_DESC(max_subscriptions, "Netlink subscriptions per user");
module_param_named(max_rows, pctr_limits.max_rows, uint, 0644);
MODULE_PARM_DESC(max_rows, "Rows per user for threads born into a process set");
module_param_named(max_events, pctr_limits.max_events, uint, 0644);
MODULE_PARM_DESC(max_events, "Events in a set, at most 32");
module_param_named(max_thread_events, pctr_limits.max_thread_events, uint,
		   0644);
MODULE_PARM_DESC(max_thread_events, "Events on a thread, inherited ones too");
module_param_named(max_stream_words, pctr_limits.max_stream_words, uint, 0644);
MODULE_PARM_DESC(max_stream_words, "Length of a request, in 32-bit words");
module_param_named(min_period, pctr_limits.min_period, uint, 0644);
MODULE_PARM_DESC(min_period, "Shortest period of a set's hardware event");
module_param_named(max_sample_rate, pctr_limits.max_sample_rate, uint, 0644);
MODULE_PARM_DESC(max_sample_rate, "Highest sampling frequency, in Hz");

struct usage {
	struct hlist_node node;
	kuid_t uid;
	u64 amounts[NR_ALLOWANCES];
	/* Apart, because the fork probe cannot take usage_lock. */
	atomic_t rows;
};

static DEFINE_HASHTABLE(usages, 6);
static DEFINE_MUTEX(usage_lock);

/* A user's subordinate ids share that user's allowance. */
static kuid_t charged_user(void)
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
	if (memchr_inv(usage->amounts, 0, sizeof(usage->amounts)))
		return;
	hash_del(&usage->node);
	kfree(usage);
}

static int check_allowance(const struct usage *usage,
			   const struct charge *charge,
			   struct perfctr_set_reply *why)
{
	static const u8 reasons[NR_ALLOWANCES] = {
		[ALLOWANCE_SETS] = PERFCTR_REASON_MAX_SETS,
		[ALLOWANCE_EVENTS] = PERFCTR_REASON_MAX_USER_EVENTS,
		[ALLOWANCE_RING_KB] = PERFCTR_REASON_MAX_RING_KB,
	};
	unsigned int i, most;

	for (i = 0; i < NR_ALLOWANCES; i++) {
		most = READ_ONCE(pctr_limits.per_user[i]);
		if (charge->amounts[i] &&
		    usage->amounts[i] + charge->amounts[i] > most)
			return why ? pctr_refuse_with(why, reasons[i], most) :
				     -EDQUOT;
	}
	return 0;
}

int pctr_limits_charge(struct charge *charge, struct perfctr_set_reply *why)
{
	struct usage *usage;
	unsigned int i;
	int error;

	mutex_lock(&usage_lock);
	usage = usage_get(charged_user());
	error = usage ? check_allowance(usage, charge, why) : -ENOMEM;
	if (!error) {
		for (i = 0; i < NR_ALLOWANCES; i++)
			usage->amounts[i] += charge->amounts[i];
		charge->usage = usage;
	} else if (usage) {
		usage_drop_if_idle(usage);
	}
	mutex_unlock(&usage_lock);
	return error;
}

bool pctr_limits_charge_row(struct charge *charge)
{
	atomic_t *rows = &charge->usage->rows;

	if (atomic_inc_return(rows) > READ_ONCE(pctr_limits.max_rows)) {
		atomic_dec(rows);
		return false;
	}
	charge->rows++;
	return true;
}

void pctr_limits_refund(struct charge *charge)
{
	unsigned int i;

	if (!charge->usage)
		return;
	mutex_lock(&usage_lock);
	for (i = 0; i < NR_ALLOWANCES; i++)
		charge->usage->amounts[i] -= charge->amounts[i];
	atomic_sub(charge->rows, &charge->usage->rows);
	usage_drop_if_idle(charge->usage);
	mutex_unlock(&usage_lock);
	charge->usage = NULL;
}

int pctr_refuse_with(struct perfctr_set_reply *why, enum perfctr_reason reason,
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
		[PERFCTR_REASON_MAX_USER_EVENTS] = EDQUOT,
		[PERFCTR_REASON_MAX_THREAD_EVENTS] = EDQUOT,
	};

	if (why) {
		why->reason = reason;
		why->detail = detail;
	}
	return -errors[reason];
}
