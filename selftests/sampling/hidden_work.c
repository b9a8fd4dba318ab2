// SPDX-License-Identifier: LGPL-2.1-or-later
/* usage: hidden_work MODE STEPS - work that a profile could miss. */
#include <VtuneApi.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "spin.h"

#define NR_TASKS 400

static long steps;
static pthread_barrier_t gate;

static long thread_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void fetch(long until)
{
	static char buffer[1 << 16];
	int fd = open("/dev/urandom", O_RDONLY);

	while (thread_ns() < until)
		if (read(fd, buffer, sizeof(buffer)) < 0)
			err(1, "read");
}

/* A tenth of the CPU time in light(), and the rest in the kernel. */
static void reading(void)
{
	long start = thread_ns(), end;

	light(steps);
	end = thread_ns();
	fetch(end + 9 * (end - start));
}

/* The kernel is the first to touch each of so many pages. */
static void filling(void)
{
	ssize_t size = steps * getpagesize();
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(pages, size, MADV_NOHUGEPAGE);
	if (read(open("/dev/zero", O_RDONLY), pages, size) != size)
		err(1, "read");
}

static void *run_task(void *wait)
{
	if (wait) {
		pthread_barrier_wait(&gate);
		pthread_barrier_wait(&gate);
	}
	light(steps / NR_TASKS);
	return NULL;
}

/* As much work in short tasks as in one long one. */
static void short_threads(void)
{
	pthread_t thread;

	heavy(steps);
	for (int i = 0; i < NR_TASKS; i++) {
		pthread_create(&thread, NULL, run_task, NULL);
		pthread_join(thread, NULL);
	}
}

static void short_processes(void)
{
	heavy(steps);
	for (int i = 0; i < NR_TASKS; i++) {
		if (!fork())
			_exit(!!run_task(NULL));
		wait(NULL);
	}
}

/* The same with threads that are there before the sampling starts. */
static void old_threads(void)
{
	VTUNE_SAMPLING_PARAMS params = {
		.sizeVtuneSamplingParams = sizeof(params),
		.sizeVtuneEvent = sizeof(VTUNE_EVENT),
	};
	pthread_t threads[NR_TASKS / 2];
	const int count = sizeof(threads) / sizeof(*threads);

	steps *= 2;
	pthread_barrier_init(&gate, NULL, count + 1);
	for (int i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, run_task, &gate);
	pthread_barrier_wait(&gate);
	if (VTStartSampling(&params))
		exit(1);
	heavy(steps / 2);
	pthread_barrier_wait(&gate);
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	exit(VTStopSampling(0));
}

static void working(void)
{
	heavy(steps);
}

static void dying_paused(void)
{
	VTPause();
	forbidden(steps);
	raise(SIGKILL);
}

/* One child is paused while the other works. */
static void pausing_child(void)
{
	int paused[2], done[2];
	char byte;

	if (pipe(paused) || pipe(done))
		err(1, "pipe");
	VTResume();
	if (!fork()) {
		VTPause();
		close(paused[1]);
		close(done[1]);
		forbidden(steps);
		_exit(read(done[0], &byte, 1));
	}
	close(paused[1]);
	if (!read(paused[0], &byte, 1))
		heavy(steps);
	close(done[1]);
	wait(NULL);
	heavy(steps);
}

/* A worker that is born in a pause is sampled once its parent resumes. */
static void pausing_parent(void)
{
	int ready[2], go[2];
	char byte;

	if (pipe(ready) || pipe(go))
		err(1, "pipe");
	VTPause();
	if (!fork()) {
		close(go[1]);
		forbidden(steps);
		close(ready[1]);
		if (!read(go[0], &byte, 1))
			heavy(steps);
		_exit(0);
	}
	close(ready[1]);
	if (!read(ready[0], &byte, 1))
		VTResume();
	close(go[1]);
	wait(NULL);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} modes[] = {
		{ "reading", reading },
		{ "filling", filling },
		{ "short_threads", short_threads },
		{ "short_processes", short_processes },
		{ "old_threads", old_threads },
		{ "working", working },
		{ "dying_paused", dying_paused },
		{ "pausing_child", pausing_child },
		{ "pausing_parent", pausing_parent },
	};
	size_t mode = sizeof(modes) / sizeof(*modes);

	while (argc == 3 && mode--) {
		if (!strcmp(argv[1], modes[mode].name)) {
			steps = atol(argv[2]);
			modes[mode].run();
			return 0;
		}
	}
	errx(2, "usage: hidden_work MODE STEPS");
}
