/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The module's netlink family, without a library's checks in the way. */
#ifndef SELFTESTS_STRESS_FAMILY_H
#define SELFTESTS_STRESS_FAMILY_H

#include <linux/genetlink.h>
#include <linux/perfctr_netlink.h>

struct family_request {
	struct nlmsghdr header;
	struct genlmsghdr generic;
	__u32 attributes[16];
};

/* The family's number. It changes when the module is loaded again. */
int family_find(void);
int family_socket(void);
/* A well-formed request. */
struct family_request family_request(int family, enum perfctr_command command);
/* Reads all that is queued. Returns 0, or -1 with the last error in errno. */
int family_drain(int socket);
int family_ask(int socket, int family, enum perfctr_command command);

#endif
