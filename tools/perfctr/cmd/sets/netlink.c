// SPDX-License-Identifier: LGPL-2.1-or-later
#include "netlink.h"

#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <stdbool.h>
#include <string.h>

#include "cli/message.h"

/* Room for a burst of notices; the kernel caps it at net.core.rmem_max. */
#define RECEIVE_BUFFER (4 << 20)

static uint64_t number_of(const struct nlattr *attribute)
{
	if (attribute && nla_len(attribute) == sizeof(uint64_t))
		return nla_get_u64(attribute);
	if (attribute && nla_len(attribute) == sizeof(uint32_t))
		return nla_get_u32(attribute);
	return 0;
}

static void add_event(struct set_notice *notice, struct nlattr *nest)
{
	struct nlattr *fields[__PERFCTR_EVENT_ATTR_COUNT];

	if (notice->nr_events == PERFCTR_SET_MAX_EVENTS ||
	    nla_parse_nested(fields, __PERFCTR_EVENT_ATTR_COUNT - 1, nest,
			     NULL))
		return;
	notice->events[notice->nr_events] = (struct perfctr_set_event){
		.type = number_of(fields[PERFCTR_EVENT_ATTR_TYPE]),
		.flags = number_of(fields[PERFCTR_EVENT_ATTR_FLAGS]),
		.config = number_of(fields[PERFCTR_EVENT_ATTR_CONFIG]),
		.period = number_of(fields[PERFCTR_EVENT_ATTR_PERIOD]),
	};
	notice->counts[notice->nr_events++] = (struct perfctr_count){
		.value = number_of(fields[PERFCTR_EVENT_ATTR_VALUE]),
		.time_enabled =
			number_of(fields[PERFCTR_EVENT_ATTR_TIME_ENABLED]),
		.time_running =
			number_of(fields[PERFCTR_EVENT_ATTR_TIME_RUNNING]),
		.status = number_of(fields[PERFCTR_EVENT_ATTR_STATUS]),
	};
}

static int take_message(struct nl_msg *message, void *data)
{
	struct nlattr *fields[__PERFCTR_ATTR_COUNT], *attribute;
	struct nlmsghdr *header = nlmsg_hdr(message);
	struct channel *channel = data;
	struct set_notice notice;
	int left;

	/* Only the kernel has port 0. */
	if (nlmsg_get_src(message)->nl_pid ||
	    genlmsg_parse(header, 0, fields, __PERFCTR_ATTR_COUNT - 1, NULL))
		return NL_SKIP;
	notice = (struct set_notice){
		.command = genlmsg_hdr(header)->cmd,
		.id = number_of(fields[PERFCTR_ATTR_ID]),
		.origin = number_of(fields[PERFCTR_ATTR_ORIGIN]),
		.owner_uid = number_of(fields[PERFCTR_ATTR_OWNER_UID]),
		.owner_pid = number_of(fields[PERFCTR_ATTR_OWNER_PID]),
		.target = number_of(fields[PERFCTR_ATTR_TARGET]),
		.target_id = number_of(fields[PERFCTR_ATTR_TARGET_ID]),
		.nr_targets = number_of(fields[PERFCTR_ATTR_NR_TARGETS]),
		.flags = number_of(fields[PERFCTR_ATTR_FLAGS]),
	};
	if (fields[PERFCTR_ATTR_OWNER_COMM])
		nla_strlcpy(notice.owner_comm, fields[PERFCTR_ATTR_OWNER_COMM],
			    sizeof(notice.owner_comm));
	nlmsg_for_each_attr(attribute, header, GENL_HDRLEN, left)
		if (nla_type(attribute) == PERFCTR_ATTR_EVENT)
			add_event(&notice, attribute);
	channel->receive(&notice, channel->data);
	return NL_OK;
}

/* libnl has no code of its own for some of the module's errors. */
static int take_error(struct sockaddr_nl *from, struct nlmsgerr *error,
		      void *data)
{
	(void)from;
	((struct channel *)data)->error = -error->error;
	return NL_STOP;
}

static int fail_channel(const struct channel *channel, const char *action,
			int code)
{
	if (channel->error == EDQUOT)
		return fail(
			"cannot %s: a subscription counts as a set, and you hold too many; close some, or raise the module parameter max_sets",
			action);
	return fail("cannot %s: %s", action,
		    channel->error ? strerror(channel->error) :
				     nl_geterror(code));
}

int channel_open(struct channel *channel)
{
	struct perfctr_machine machine;
	int code;

	channel->socket = nl_socket_alloc();
	if (!channel->socket)
		return fail("out of memory");
	code = genl_connect(channel->socket);
	if (code)
		return fail_channel(channel, "open a netlink socket", code);
	channel->family = genl_ctrl_resolve(channel->socket, PERFCTR_GENL_NAME);
	if (channel->family < 0 && perfctr_get_machine(&machine))
		return fail_library();
	if (channel->family < 0)
		return fail_channel(channel, "find the module's netlink family",
				    channel->family);
	nl_socket_disable_seq_check(channel->socket);
	nl_socket_modify_cb(channel->socket, NL_CB_VALID, NL_CB_CUSTOM,
			    take_message, channel);
	nl_socket_modify_err_cb(channel->socket, NL_CB_CUSTOM, take_error,
				channel);
	return 0;
}

void channel_close(struct channel *channel)
{
	nl_socket_free(channel->socket);
}

static int send_command(struct channel *channel, int command, int flags)
{
	return genl_send_simple(channel->socket, channel->family, command,
				PERFCTR_GENL_VERSION, flags);
}

int channel_list(struct channel *channel)
{
	int code = send_command(channel, PERFCTR_CMD_LIST, NLM_F_DUMP);

	if (code >= 0)
		code = nl_recvmsgs_default(channel->socket);
	return code < 0 ? fail_channel(channel, "list the sets", code) : 0;
}

static int take_acknowledgement(struct nl_msg *message, void *subscribed)
{
	(void)message;
	*(bool *)subscribed = true;
	return NL_STOP;
}

int channel_subscribe(struct channel *channel)
{
	bool subscribed = false;
	int code;

	nl_socket_set_buffer_size(channel->socket, RECEIVE_BUFFER, 0);
	nl_socket_modify_cb(channel->socket, NL_CB_ACK, NL_CB_CUSTOM,
			    take_acknowledgement, &subscribed);
	code = send_command(channel, PERFCTR_CMD_SUBSCRIBE, 0);
	/* A notice may overtake the acknowledgement. */
	while (code >= 0 && !subscribed)
		code = nl_recvmsgs_default(channel->socket);
	nl_socket_modify_cb(channel->socket, NL_CB_ACK, NL_CB_DEFAULT, NULL,
			    NULL);
	return code < 0 ? fail_channel(channel, "subscribe", code) : 0;
}

int channel_fd(const struct channel *channel)
{
	return nl_socket_get_fd(channel->socket);
}

int channel_receive(struct channel *channel)
{
	int code = nl_recvmsgs_default(channel->socket);

	/* That is libnl's name for ENOBUFS. */
	if (code == -NLE_NOMEM) {
		warn_user(
			"some notices were lost: they came faster than they were read; raise net.core.rmem_max");
		return 0;
	}
	return code < 0 ? fail_channel(channel, "receive a notice", code) : 0;
}
