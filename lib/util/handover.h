/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * How the tool hands a descriptor to the programs that it runs. A variable of
 * their environment names an abstract socket, which gives one to each caller.
 * Unlike an inherited descriptor, that survives a launcher that closes them all.
 */
#ifndef UTIL_HANDOVER_H
#define UTIL_HANDOVER_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/socket.h>

/* The sampling set of perfctr record, for pause and resume. */
#define HANDOVER_RECORD "PERFCTR_RECORD_SOCKET"
/* A new file in the trace, for a program that cannot create one itself. */
#define HANDOVER_TRACE "PERFCTR_TRACE_SOCKET"
/* No descriptor, but an ear: perfctr stat and compare take these requests. */
#define HANDOVER_COUNT "PERFCTR_COUNT_SOCKET"
enum handover_request {
	HANDOVER_RESUME,
	HANDOVER_PAUSE,
	HANDOVER_LEAVE /* the process ends, and its pause with it */
};

/**
 * struct handover - the tool's end
 * @give: returns a new descriptor for @peer, or a negative errno. Anyone may
 *	connect to an abstract socket, so it must check who asks.
 * @data: passed to @give
 */
struct handover {
	int (*give)(const struct ucred *peer, void *data);
	void *data;

	/* private: */
	int listener;
	pthread_t server;
	bool serving;
};

/* Sets @variable, so call it before the command starts. Returns 0 or -errno. */
int handover_listen(struct handover *handover, const char *variable);

/* Answers in a thread, until handover_close(). Returns 0 or -errno. */
int handover_serve(struct handover *handover);
void handover_close(struct handover *handover);

/* The program's end. Returns the descriptor, or a negative errno. */
int handover_ask(const char *variable);

/* Sends one byte to the socket @name, and waits until it is dealt with. Async-signal-safe. */
void handover_tell(const char *name, char request);

/* The tool's end of that. Returns the caller's socket, to read and close, or -1. */
int handover_accept(const struct handover *handover, struct ucred *peer);

#endif
