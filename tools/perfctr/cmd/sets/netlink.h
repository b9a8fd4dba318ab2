/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The module's generic netlink family. */
#ifndef TOOL_SETS_NETLINK_H
#define TOOL_SETS_NETLINK_H

#include <linux/perfctr_netlink.h>
#include <perfctr/set.h>

struct nl_sock;

/* One message. The fields are those of enum perfctr_set_attribute. */
struct set_notice {
	enum perfctr_command command;
	unsigned int id;
	unsigned int origin;
	unsigned int owner_uid;
	unsigned int owner_pid;
	char owner_comm[32];
	unsigned int target;
	unsigned int target_id;
	unsigned int nr_targets;
	unsigned int flags;
	unsigned int nr_events;
	struct perfctr_set_event events[PERFCTR_SET_MAX_EVENTS];
	struct perfctr_count counts[PERFCTR_SET_MAX_EVENTS];
};

/* Set the first two fields. */
struct channel {
	void (*receive)(const struct set_notice *notice, void *data);
	void *data;
	struct nl_sock *socket;
	int family;
	int error;
};

int channel_open(struct channel *channel);
void channel_close(struct channel *channel);

/* Receives each live set. */
int channel_list(struct channel *channel);

/* After this, call channel_receive() whenever channel_fd() is readable. */
int channel_subscribe(struct channel *channel);
int channel_fd(const struct channel *channel);
int channel_receive(struct channel *channel);

#endif
