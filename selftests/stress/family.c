// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "family.h"

int family_find(void)
{
	struct nl_sock *socket = nl_socket_alloc();
	int family = genl_connect(socket) ?:
			     genl_ctrl_resolve(socket, PERFCTR_GENL_NAME);

	nl_socket_free(socket);
	return family;
}

int family_socket(void)
{
	return socket(AF_NETLINK, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC,
		      NETLINK_GENERIC);
}

struct family_request family_request(int family, enum perfctr_command command)
{
	return (struct family_request){
		.header = {
			.nlmsg_len = NLMSG_LENGTH(GENL_HDRLEN),
			.nlmsg_type = family,
			.nlmsg_flags = NLM_F_REQUEST |
				(command == PERFCTR_CMD_LIST ? NLM_F_DUMP :
							       NLM_F_ACK),
		},
		.generic = { .cmd = command, .version = PERFCTR_GENL_VERSION },
	};
}

int family_drain(int socket)
{
	struct nlmsghdr reply[512];
	int error = 0;

	while (recv(socket, reply, sizeof(reply), 0) > 0)
		if (reply->nlmsg_type == NLMSG_ERROR)
			error = -*(int *)NLMSG_DATA(reply);
	if (errno == EAGAIN)
		errno = error;
	return errno ? -1 : 0;
}

int family_ask(int socket, int family, enum perfctr_command command)
{
	struct family_request request = family_request(family, command);

	if (send(socket, &request, request.header.nlmsg_len, 0) < 0)
		return -1;
	return family_drain(socket);
}
