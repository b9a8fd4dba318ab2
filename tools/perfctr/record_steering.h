/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lets the recorded programs pause and resume the recording. */
#ifndef TOOL_RECORD_STEERING_H
#define TOOL_RECORD_STEERING_H

#include <pthread.h>
#include <stdbool.h>

struct steering {
	int listener, set_fd;
	pthread_t server;
	bool serving;
};

/* Call it before the command starts. Returns 0, or says why not and fails. */
int steering_listen(struct steering *steering);

/* Answers in a thread, until steering_close(). */
void steering_serve(struct steering *steering, int set_fd);
void steering_close(struct steering *steering);

#endif
