// SPDX-License-Identifier: LGPL-2.1-or-later
#include "handover.h"

#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#define VERSION 1
/* So that a tool that has been stopped does not hang the program. */
#define TIMEOUT_SECONDS 10

/* One byte, which is the version, and the descriptor. */
struct message {
	struct msghdr header;
	struct iovec vector;
	char version;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static struct cmsghdr *init_message(struct message *message)
{
	*message = (struct message){
		.header = { .msg_iov = &message->vector,
			    .msg_iovlen = 1,
			    .msg_control = message->control,
			    .msg_controllen = sizeof(message->control) },
		.vector = { &message->version, 1 },
		.version = VERSION,
	};
	return CMSG_FIRSTHDR(&message->header);
}

static bool get_peer(int socket, struct ucred *peer)
{
	socklen_t size = sizeof(*peer);

	return !getsockopt(socket, SOL_SOCKET, SO_PEERCRED, peer, &size);
}

int handover_listen(struct handover *handover, const char *variable)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct sockaddr *name = (struct sockaddr *)&address;
	socklen_t size = sizeof(address);
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	handover->listener = fd;
	/* Given no name, the kernel makes one up. */
	if (fd < 0 || bind(fd, name, sizeof(sa_family_t)) ||
	    getsockname(fd, name, &size) || listen(fd, SOMAXCONN) ||
	    setenv(variable, address.sun_path + 1, 1))
		return -errno;
	return 0;
}

static void send_descriptor(int client, int fd)
{
	struct message message;
	struct cmsghdr *control = init_message(&message);

	control->cmsg_len = CMSG_LEN(sizeof(fd));
	control->cmsg_level = SOL_SOCKET;
	control->cmsg_type = SCM_RIGHTS;
	memcpy(CMSG_DATA(control), &fd, sizeof(fd));
	sendmsg(client, &message.header, MSG_NOSIGNAL);
}

static void *serve(void *data)
{
	const struct handover *handover = data;
	struct ucred peer;
	int client, fd;

	while ((client = TEMP_FAILURE_RETRY(
			accept(handover->listener, NULL, NULL))) >= 0) {
		fd = get_peer(client, &peer) ?
			     handover->give(&peer, handover->data) :
			     -errno;
		if (fd >= 0) {
			send_descriptor(client, fd);
			close(fd);
		}
		close(client);
	}
	return NULL;
}

int handover_serve(struct handover *handover)
{
	int error = pthread_create(&handover->server, NULL, serve, handover);

	handover->serving = !error;
	if (error)
		close(handover->listener);
	return -error;
}

void handover_close(struct handover *handover)
{
	if (!handover->serving)
		return;
	shutdown(handover->listener, SHUT_RDWR);
	pthread_join(handover->server, NULL);
	close(handover->listener);
}

static int receive_descriptor(int server)
{
	struct message message;
	struct cmsghdr *control = init_message(&message);
	struct ucred peer;
	int fd;

	/* Anyone may bind the name once the tool has gone. */
	if (!get_peer(server, &peer) || (peer.uid && peer.uid != geteuid()))
		return -EPERM;
	if (TEMP_FAILURE_RETRY(
		    recvmsg(server, &message.header, MSG_CMSG_CLOEXEC)) != 1 ||
	    control->cmsg_type != SCM_RIGHTS)
		return -EPROTO;
	memcpy(&fd, CMSG_DATA(control), sizeof(fd));
	if (message.version == VERSION)
		return fd;
	close(fd);
	return -EPROTO;
}

static int connect_to(const char *name)
{
	const struct timeval timeout = { .tv_sec = TIMEOUT_SECONDS };
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	size_t length = strnlen(name, sizeof(address.sun_path) - 1);
	int error, server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (server < 0)
		return -errno;
	memcpy(address.sun_path + 1, name, length);
	setsockopt(server, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
	setsockopt(server, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	if (!TEMP_FAILURE_RETRY(connect(server, (struct sockaddr *)&address,
					offsetof(struct sockaddr_un, sun_path) +
						1 + length)))
		return server;
	error = -errno;
	close(server);
	return error;
}

int handover_ask(const char *variable)
{
	const char *name = secure_getenv(variable);
	int fd, server = name ? connect_to(name) : -ENOENT;

	if (server < 0)
		return server;
	fd = receive_descriptor(server);
	close(server);
	return fd;
}

void handover_tell(const char *name, char request)
{
	int server = connect_to(name);

	if (server < 0)
		return;
	if (send(server, &request, 1, MSG_NOSIGNAL) == 1)
		TEMP_FAILURE_RETRY(recv(server, &request, 1, 0));
	close(server);
}

int handover_accept(const struct handover *handover, struct ucred *peer)
{
	const struct timeval timeout = { .tv_sec = TIMEOUT_SECONDS };
	int client = accept4(handover->listener, NULL, NULL, SOCK_CLOEXEC);

	if (client < 0)
		return -1;
	setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	if (!get_peer(client, peer))
		peer->pid = 0;
	return client;
}
