// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/perfctr_netlink.h>
#include <linux/pid_namespace.h>
#include <linux/user_namespace.h>
#include <net/genetlink.h>
#include <net/sock.h>

#include "kmod/core/policy.h"
#include "kmod/core/registry.h"
#include "kmod/core/target.h"
#include "kmod/core/work.h"
#include "netlink.h"

/* Holds a set with the most events. */
#define MESSAGE_SIZE 3584

struct subscriber {
	struct list_head node;
	struct viewer viewer;
	struct charge charge;
	/* With a reference. Once it is dead, its port may be someone else's. */
	struct sock *socket;
	u32 port;
};

static struct genl_family family;
static LIST_HEAD(subscribers);
/* Inside a set's lock. */
static DEFINE_MUTEX(subscriber_lock);

/* Reading a set can be slow, so it is done once, and outside subscriber_lock. */
static struct perfctr_count *read_counts(struct counter_set *set)
{
	return kmemdup(pctr_set_read(set, 0),
		       set->nr_events * sizeof(struct perfctr_count),
		       GFP_KERNEL);
}

static int put_event(struct sk_buff *skb, const struct perfctr_set_event *spec,
		     const struct perfctr_count *count)
{
	struct nlattr *nest = nla_nest_start(skb, PERFCTR_ATTR_EVENT);
	const int pad = PERFCTR_EVENT_ATTR_PAD;

	if (!nest || nla_put_u32(skb, PERFCTR_EVENT_ATTR_TYPE, spec->type) ||
	    nla_put_u32(skb, PERFCTR_EVENT_ATTR_FLAGS, spec->flags) ||
	    nla_put_u32(skb, PERFCTR_EVENT_ATTR_STATUS, count->status) ||
	    nla_put_u64_64bit(skb, PERFCTR_EVENT_ATTR_CONFIG, spec->config,
			      pad) ||
	    nla_put_u64_64bit(skb, PERFCTR_EVENT_ATTR_PERIOD, spec->period,
			      pad) ||
	    nla_put_u64_64bit(skb, PERFCTR_EVENT_ATTR_VALUE, count->value,
			      pad) ||
	    nla_put_u64_64bit(skb, PERFCTR_EVENT_ATTR_TIME_ENABLED,
			      count->time_enabled, pad) ||
	    nla_put_u64_64bit(skb, PERFCTR_EVENT_ATTR_TIME_RUNNING,
			      count->time_running, pad))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_attributes(struct sk_buff *skb, struct counter_set *set,
			  const struct perfctr_count *counts,
			  const struct viewer *viewer)
{
	u32 subject = set->target == PERFCTR_TARGET_CPUS ?
			      set->targets[0]->cpu :
			      pid_nr_ns(set->subject, viewer->pid_ns);
	unsigned int i;

	if (nla_put_u32(skb, PERFCTR_ATTR_ID, set->id) ||
	    nla_put_u32(skb, PERFCTR_ATTR_ORIGIN, set->origin) ||
	    nla_put_u32(skb, PERFCTR_ATTR_OWNER_UID,
			from_kuid_munged(viewer->user_ns, set->owner.uid)) ||
	    nla_put_u32(skb, PERFCTR_ATTR_OWNER_PID,
			pid_nr_ns(set->owner.pid, viewer->pid_ns)) ||
	    nla_put_string(skb, PERFCTR_ATTR_OWNER_COMM, set->owner.comm) ||
	    nla_put_u32(skb, PERFCTR_ATTR_TARGET, set->target) ||
	    nla_put_u32(skb, PERFCTR_ATTR_TARGET_ID, subject) ||
	    nla_put_u32(skb, PERFCTR_ATTR_NR_TARGETS, pctr_set_nr_rows(set)) ||
	    nla_put_u32(skb, PERFCTR_ATTR_FLAGS, set->flags))
		return -EMSGSIZE;
	for (i = 0; i < set->nr_events; i++)
		if (put_event(skb, &set->events[i].spec, &counts[i]))
			return -EMSGSIZE;
	return 0;
}

/* @header is what genlmsg_put() gave. */
static int put_set(struct sk_buff *skb, void *header, struct counter_set *set,
		   const struct perfctr_count *counts,
		   const struct viewer *viewer)
{
	if (!header || put_attributes(skb, set, counts, viewer)) {
		genlmsg_cancel(skb, header);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return 0;
}

static void notify(struct subscriber *subscriber, struct counter_set *set,
		   const struct perfctr_count *counts, u8 command)
{
	struct sk_buff *skb = genlmsg_new(MESSAGE_SIZE, GFP_KERNEL);

	if (!skb)
		return;
	if (put_set(skb, genlmsg_put(skb, 0, 0, &family, 0, command), set,
		    counts, &subscriber->viewer) ||
	    sock_flag(subscriber->socket, SOCK_DEAD))
		nlmsg_free(skb);
	else
		genlmsg_unicast(sock_net(subscriber->socket), skb,
				subscriber->port);
}

static bool is_watched(const struct counter_set *set)
{
	struct subscriber *subscriber;
	bool watched = false;

	if (list_empty(&subscribers))
		return false;
	mutex_lock(&subscriber_lock);
	list_for_each_entry(subscriber, &subscribers, node)
		watched |= pctr_policy_allows_view(&subscriber->viewer, set);
	mutex_unlock(&subscriber_lock);
	return watched;
}

static int pctr_netlink_on_change(struct notifier_block *block,
				  unsigned long change, void *data)
{
	static const u8 commands[] = {
		[SET_CREATED] = PERFCTR_CMD_CREATED,
		[SET_LOST_COUNTER] = PERFCTR_CMD_LOST,
		[SET_ENDED] = PERFCTR_CMD_ENDED,
	};
	struct counter_set *set = data;
	struct subscriber *subscriber;
	struct perfctr_count *counts;

	lockdep_assert_held(&set->lock);
	counts = is_watched(set) ? read_counts(set) : NULL;
	if (!counts)
		return NOTIFY_DONE;
	mutex_lock(&subscriber_lock);
	list_for_each_entry(subscriber, &subscribers, node)
		if (pctr_policy_allows_view(&subscriber->viewer, set))
			notify(subscriber, set, counts, commands[change]);
	mutex_unlock(&subscriber_lock);
	kfree(counts);
	return NOTIFY_OK;
}

static struct notifier_block change_notifier = {
	.notifier_call = pctr_netlink_on_change,
};

/* What a dump keeps between its batches. */
enum {
	LIST_NEXT_ID,
	LIST_UID,
	LIST_PRIVILEGED
};

/* Only this runs in the sender. A set-id program can be made to read the rest. */
static int pctr_netlink_list_start(struct netlink_callback *callback)
{
	struct viewer viewer;

	pctr_policy_describe_viewer(callback->skb, &viewer);
	callback->args[LIST_UID] = __kuid_val(viewer.uid);
	callback->args[LIST_PRIVILEGED] = viewer.privileged;
	callback->min_dump_alloc = genlmsg_total_size(MESSAGE_SIZE);
	return 0;
}

static int list_set(struct sk_buff *skb, struct netlink_callback *callback,
		    struct counter_set *set, const struct viewer *viewer)
{
	struct perfctr_count *counts;
	void *header;
	bool ended;
	int error;

	if (!pctr_policy_allows_view(viewer, set))
		return 0;
	pctr_set_lock(set);
	ended = set->ended;
	counts = ended ? NULL : read_counts(set);
	pctr_set_unlock(set);
	if (!counts)
		return ended ? 0 : -ENOMEM;
	header = genlmsg_put(skb, NETLINK_CB(callback->skb).portid,
			     callback->nlh->nlmsg_seq, &family, NLM_F_MULTI,
			     PERFCTR_CMD_LIST);
	error = put_set(skb, header, set, counts, viewer);
	kfree(counts);
	return error;
}

static int pctr_netlink_list(struct sk_buff *skb,
			     struct netlink_callback *callback)
{
	unsigned long id = callback->args[LIST_NEXT_ID];
	const struct viewer viewer = {
		.pid_ns = task_active_pid_ns(current),
		.user_ns = current_user_ns(),
		.uid = KUIDT_INIT(callback->args[LIST_UID]),
		.privileged = callback->args[LIST_PRIVILEGED],
	};
	struct counter_set *set;
	int error = 0;

	for (; (set = pctr_registry_next(&id)); id++) {
		error = list_set(skb, callback, set, &viewer);
		pctr_set_put(set);
		if (error)
			break;
		cond_resched();
	}
	callback->args[LIST_NEXT_ID] = id;
	return skb->len ?: error;
}

static void look_for_loss(struct counter_set *set)
{
	if (is_watched(set))
		pctr_set_look_for_loss(set);
}

/* perf does not say when it gives up on an event, so this asks for the listeners. */
static void pctr_netlink_poll_for_loss(struct work_struct *work)
{
	if (list_empty(&subscribers))
		return;
	pctr_set_for_each(look_for_loss);
	queue_delayed_work(pctr_workqueue, to_delayed_work(work), HZ / 2);
}

static DECLARE_DELAYED_WORK(poll_work, pctr_netlink_poll_for_loss);

static void remove_subscriber(struct subscriber *subscriber)
{
	lockdep_assert_held(&subscriber_lock);
	list_del(&subscriber->node);
	pctr_limits_refund(&subscriber->charge);
	put_pid_ns(subscriber->viewer.pid_ns);
	put_user_ns(subscriber->viewer.user_ns);
	sock_put(subscriber->socket);
	kfree(subscriber);
}

/* Removes the subscriptions of closed sockets, and that of @socket. */
static void prune(struct sock *socket)
{
	struct subscriber *subscriber, *next;

	list_for_each_entry_safe(subscriber, next, &subscribers, node)
		if (subscriber->socket == socket ||
		    sock_flag(subscriber->socket, SOCK_DEAD))
			remove_subscriber(subscriber);
}

static int pctr_netlink_subscribe(struct sk_buff *skb, struct genl_info *info)
{
	struct subscriber *subscriber;
	int error;

	subscriber = kzalloc(sizeof(*subscriber), GFP_KERNEL_ACCOUNT);
	if (!subscriber)
		return -ENOMEM;
	subscriber->charge.amounts[ALLOWANCE_SUBSCRIPTIONS] = 1;
	error = pctr_limits_charge(&subscriber->charge, NULL);
	if (error == -EDQUOT)
		GENL_SET_ERR_MSG(info,
				 "over the module parameter max_subscriptions");
	if (error) {
		kfree(subscriber);
		return error;
	}
	pctr_policy_describe_viewer(skb, &subscriber->viewer);
	get_pid_ns(subscriber->viewer.pid_ns);
	get_user_ns(subscriber->viewer.user_ns);
	subscriber->socket = NETLINK_CB(skb).sk;
	sock_hold(subscriber->socket);
	subscriber->port = info->snd_portid;

	mutex_lock(&subscriber_lock);
	prune(subscriber->socket);
	list_add(&subscriber->node, &subscribers);
	mutex_unlock(&subscriber_lock);
	queue_delayed_work(pctr_workqueue, &poll_work, HZ / 2);
	return 0;
}

static int pctr_netlink_on_release(struct notifier_block *block,
				   unsigned long event, void *data)
{
	struct netlink_notify *socket = data;

	if (event != NETLINK_URELEASE || socket->protocol != NETLINK_GENERIC ||
	    list_empty(&subscribers))
		return NOTIFY_DONE;
	mutex_lock(&subscriber_lock);
	prune(NULL);
	mutex_unlock(&subscriber_lock);
	return NOTIFY_OK;
}

static struct notifier_block release_notifier = {
	.notifier_call = pctr_netlink_on_release
};

static const struct genl_ops operations[] = {
	{ .cmd = PERFCTR_CMD_LIST,
	  .start = pctr_netlink_list_start,
	  .dumpit = pctr_netlink_list },
	{ .cmd = PERFCTR_CMD_SUBSCRIBE, .doit = pctr_netlink_subscribe },
};

static struct genl_family family = {
	.name = PERFCTR_GENL_NAME,
	.version = PERFCTR_GENL_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
};

int pctr_netlink_start(void)
{
	int error = netlink_register_notifier(&release_notifier);

	if (error)
		return error;
	error = genl_register_family(&family);
	if (error) {
		netlink_unregister_notifier(&release_notifier);
		return error;
	}
	raw_notifier_chain_register(&pctr_set_notifiers, &change_notifier);
	return 0;
}

void pctr_netlink_stop(void)
{
	struct subscriber *subscriber, *next;

	raw_notifier_chain_unregister(&pctr_set_notifiers, &change_notifier);
	genl_unregister_family(&family);
	cancel_delayed_work_sync(&poll_work);
	mutex_lock(&subscriber_lock);
	list_for_each_entry_safe(subscriber, next, &subscribers, node)
		remove_subscriber(subscriber);
	mutex_unlock(&subscriber_lock);
	netlink_unregister_notifier(&release_notifier);
}
