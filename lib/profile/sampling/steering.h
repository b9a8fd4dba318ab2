/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * How a program reaches the "perfctr record" that encloses it. The environment
 * names an abstract socket, which hands out the set's descriptor. Unlike an
 * inherited descriptor, that survives a launcher that closes them all.
 */
#ifndef PERFCTR_SAMPLING_STEERING_H
#define PERFCTR_SAMPLING_STEERING_H

#include <stdbool.h>
#include <sys/socket.h>
#include <unistd.h>

#define STEERING_VARIABLE "PERFCTR_RECORD_SOCKET"
/* The one byte of the message that carries the descriptor. */
#define STEERING_VERSION 1

union steering_control {
	struct cmsghdr header;
	char room[CMSG_SPACE(sizeof(int))];
};

/* Anyone may bind or connect to an abstract socket, so both ends check. */
static inline bool steering_trusts(int socket)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return !getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) &&
	       (!peer.uid || peer.uid == geteuid());
}

#endif
