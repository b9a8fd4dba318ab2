// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>

#include "guest.h"
#include "loop.h"
#include "sim.h"
#include "work.h"

#define UNIT_INSTRUCTIONS 1000000
#define UNIT_FAULTS 400
#define QUIT (-1)

static bool is_exact;

static void __attribute__((constructor)) look_around(void)
{
	is_exact = guest_is_exact();
}

bool work_is_instructions(void)
{
	return is_exact || sim_is_present();
}

const char *work_name(void)
{
	return work_is_instructions() ? "instructions" : "page-faults";
}

struct perfctr_set_event work_event(void)
{
	struct perfctr_set_event event = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
	};

	if (work_is_instructions()) {
		event.type = PERF_TYPE_HARDWARE;
		event.config = PERF_COUNT_HW_INSTRUCTIONS;
	}
	return event;
}

uint64_t work_unit(void)
{
	return work_is_instructions() ? UNIT_INSTRUCTIONS : UNIT_FAULTS;
}

void work_faults(size_t count)
{
	size_t i, page = getpagesize();
	volatile char *memory = mmap(NULL, count * page, PROT_READ,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	MUST(memory != MAP_FAILED);
	madvise((void *)memory, count * page, MADV_NOHUGEPAGE);
	for (i = 0; i < count; i++)
		(void)memory[i * page];
	munmap((void *)memory, count * page);
}

void work(unsigned int units)
{
	if (!units)
		return;
	if (is_exact)
		loop_instructions(units * work_unit());
	else if (sim_is_present())
		sim_count(PMUSIM_INSTRUCTIONS, units * work_unit());
	else
		work_faults(units * work_unit());
}

static void send_number(int fd, int number)
{
	MUST(write(fd, &number, sizeof(number)) == sizeof(number));
}

static int receive_number(int fd)
{
	int number = QUIT;

	MUST(TEMP_FAILURE_RETRY(read(fd, &number, sizeof(number))) >= 0);
	return number;
}

static void *serve(void *data)
{
	struct worker *worker = data;
	int units;

	send_number(worker->replies[1], gettid());
	while ((units = receive_number(worker->orders[0])) != QUIT) {
		work(units);
		send_number(worker->replies[1], 0);
	}
	return NULL;
}

static void prepare(struct worker *worker, bool is_thread)
{
	worker->is_thread = is_thread;
	MUST(!pipe(worker->orders) && !pipe(worker->replies));
}

void worker_fork(struct worker *worker)
{
	prepare(worker, false);
	if (!fork()) {
		/* So that it ends with a test that fails. */
		close(worker->orders[1]);
		serve(worker);
		_exit(0);
	}
	worker->tid = receive_number(worker->replies[0]);
}

void worker_create_thread(struct worker *worker)
{
	prepare(worker, true);
	MUST(!pthread_create(&worker->thread, NULL, serve, worker));
	worker->tid = receive_number(worker->replies[0]);
}

void worker_run(struct worker *worker, unsigned int units)
{
	send_number(worker->orders[1], units);
	receive_number(worker->replies[0]);
}

void worker_finish(struct worker *worker)
{
	int i;

	send_number(worker->orders[1], QUIT);
	if (worker->is_thread) {
		MUST(!pthread_join(worker->thread, NULL));
		/* A join returns before the kernel is done with the thread. */
		MUST(EVENTUALLY(tgkill(getpid(), worker->tid, 0)));
	} else {
		MUST(!exit_status(worker->tid));
	}
	for (i = 0; i < 2; i++) {
		close(worker->orders[i]);
		close(worker->replies[i]);
	}
}
