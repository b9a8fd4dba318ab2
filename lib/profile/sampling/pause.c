// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * What pause and resume store to. The process's own flag is in a page that is
 * never unmapped, only replaced, so a thread may pause while another stops.
 */
#include <errno.h>
#include <linux/perfctr_ring.h>
#include <perfctr/sampling.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/un.h>

#include "pause.h"
#include "steering.h"

/* Lest a recorder that has been stopped hang the program. */
#define STEERING_TIMEOUT_S 10

static uint32_t nowhere;
static uint32_t *own_page;

struct perfctr_pause_flags perfctr_pause_flags = { &nowhere, &nowhere };

/* With @set_fd -1, a page that steers nothing. */
static uint32_t *map_page(void *address, int set_fd)
{
	size_t size = getpagesize();
	int flags = set_fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
	void *page = mmap(address, size, PROT_READ | PROT_WRITE,
			  flags | (address ? MAP_FIXED : 0), set_fd,
			  set_fd < 0 ? 0 : (off_t)PERFCTR_PGOFF_PAUSE * size);

	return page == MAP_FAILED ? NULL : page;
}

int perfctr_pause_connect(int set_fd)
{
	if (!own_page) {
		errno = ENOMEM;
		return -1;
	}
	return map_page(own_page, set_fd) ? 0 : -1;
}

void perfctr_pause_disconnect(void)
{
	perfctr_pause_connect(-1);
}

static int receive_set(int socket)
{
	union steering_control control = {};
	char version = 0;
	struct msghdr message = {
		.msg_iov = &(struct iovec){ &version, 1 },
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};
	int fd;

	if (TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC)) !=
		    1 ||
	    control.header.cmsg_type != SCM_RIGHTS)
		return -1;
	memcpy(&fd, CMSG_DATA(&control.header), sizeof(fd));
	if (version == STEERING_VERSION)
		return fd;
	close(fd);
	return -1;
}

static int ask_for_set(const char *name)
{
	const struct timeval timeout = { .tv_sec = STEERING_TIMEOUT_S };
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	size_t length = strnlen(name, sizeof(address.sun_path) - 1);
	int server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	int fd = -1;

	if (server < 0)
		return -1;
	memcpy(address.sun_path + 1, name, length);
	setsockopt(server, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
	setsockopt(server, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	if (!connect(server, (struct sockaddr *)&address,
		     offsetof(struct sockaddr_un, sun_path) + 1 + length) &&
	    steering_trusts(server))
		fd = receive_set(server);
	close(server);
	return fd;
}

/* Early, so that a program's own constructors may pause, if it is static too. */
static __attribute__((constructor(101))) void find_flags(void)
{
	const char *name = secure_getenv(STEERING_VARIABLE);
	int error = errno;
	int fd = name ? ask_for_set(name) : -1;

	if (fd >= 0) {
		uint32_t *enclosing = map_page(NULL, fd);

		if (enclosing)
			perfctr_pause_flags.enclosing = enclosing;
		close(fd);
	}
	own_page = map_page(NULL, -1);
	if (own_page)
		perfctr_pause_flags.own = own_page;
	errno = error;
}
