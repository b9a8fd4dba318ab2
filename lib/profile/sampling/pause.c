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
#include <unistd.h>

#include "lib/util/handover.h"
#include "pause.h"

static uint32_t nowhere;
static uint32_t *own_page;

struct perfctr_pause_flags perfctr_pause_flags = { &nowhere, &nowhere };

int perfctr_pause_is_awaited;
static char counter_socket[16];
static pid_t teller;

void perfctr_pause_tell(uint32_t paused)
{
	int error = errno;

	__atomic_store_n(&teller, getpid(), __ATOMIC_RELAXED);
	handover_tell(counter_socket,
		      paused ? HANDOVER_PAUSE : HANDOVER_RESUME);
	errno = error;
}

static __attribute__((destructor(101))) void tell_of_exit(void)
{
	if (teller && teller == getpid())
		handover_tell(counter_socket, HANDOVER_LEAVE);
}

/* With @set_fd -1, a page that nothing reads. */
static uint32_t *map_page(void *address, int set_fd)
{
	size_t size = getpagesize();
	int flags = set_fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
	void *page = mmap(address, size, PROT_READ | PROT_WRITE,
			  flags | (address ? MAP_FIXED : 0), set_fd,
			  set_fd < 0 ? 0 : (off_t)PERFCTR_PGOFF_PAUSE * size);

	return page == MAP_FAILED ? NULL : page;
}

int pause_connect(int set_fd)
{
	if (!own_page)
		return -ENOMEM;
	return map_page(own_page, set_fd) ? 0 : -errno;
}

void pause_disconnect(void)
{
	pause_connect(-1);
}

/* Early, so that a program's own constructors may pause, if it is static too. */
static __attribute__((constructor(101))) void find_flags(void)
{
	int error = errno;
	int fd = handover_ask(HANDOVER_RECORD);

	if (fd >= 0) {
		uint32_t *enclosing = map_page(NULL, fd);

		if (enclosing)
			perfctr_pause_flags.enclosing = enclosing;
		close(fd);
	}
	if (secure_getenv(HANDOVER_COUNT)) {
		strncpy(counter_socket, getenv(HANDOVER_COUNT),
			sizeof(counter_socket) - 1);
		perfctr_pause_is_awaited = 1;
	}
	own_page = map_page(NULL, -1);
	if (own_page)
		perfctr_pause_flags.own = own_page;
	errno = error;
}
