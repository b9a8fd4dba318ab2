// SPDX-License-Identifier: LGPL-2.1-or-later
#include "record_steering.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>

#include "lib/profile/sampling/steering.h"
#include "subcommand.h"

int steering_listen(struct steering *steering)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct sockaddr *name = (struct sockaddr *)&address;
	socklen_t size = sizeof(address);
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	steering->listener = fd;
	/* Given no name, the kernel makes one up. */
	if (fd < 0 || bind(fd, name, sizeof(sa_family_t)) ||
	    getsockname(fd, name, &size) || listen(fd, SOMAXCONN) ||
	    setenv(STEERING_VARIABLE, address.sun_path + 1, 1))
		return fail("cannot make a socket for pause and resume: %m");
	return 0;
}

static void send_set(int client, int set_fd)
{
	char version = STEERING_VERSION;
	union steering_control control = {};
	const struct msghdr message = {
		.msg_iov = &(struct iovec){ &version, 1 },
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};

	control.header.cmsg_len = CMSG_LEN(sizeof(set_fd));
	control.header.cmsg_level = SOL_SOCKET;
	control.header.cmsg_type = SCM_RIGHTS;
	memcpy(CMSG_DATA(&control.header), &set_fd, sizeof(set_fd));
	sendmsg(client, &message, MSG_NOSIGNAL);
}

static void *serve(void *data)
{
	const struct steering *steering = data;
	int client;

	while ((client = TEMP_FAILURE_RETRY(
			accept(steering->listener, NULL, NULL))) >= 0) {
		if (steering_trusts(client))
			send_set(client, steering->set_fd);
		close(client);
	}
	return NULL;
}

void steering_serve(struct steering *steering, int set_fd)
{
	steering->set_fd = set_fd;
	errno = pthread_create(&steering->server, NULL, serve, steering);
	steering->serving = !errno;
	if (errno)
		warn_user("the command cannot pause the recording: %m");
}

void steering_close(struct steering *steering)
{
	if (!steering->serving)
		return;
	shutdown(steering->listener, SHUT_RDWR);
	pthread_join(steering->server, NULL);
	close(steering->listener);
}
