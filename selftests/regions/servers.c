// SPDX-License-Identifier: LGPL-2.1-or-later
/* Scenes with what servers do to their descriptors, rights, threads and children. */
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <perfctr/regions.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "scene.h"

#define NOBODY 65534

static __attribute__((noinline)) void serve(long count)
{
	REPEAT(count) {
		PERFCTR_REGION("request");
	}
}

static void *serve_once(void *unused)
{
	serve(1);
	return unused;
}

static void in_child(long count, void (*end)(int))
{
	pid_t child = fork();

	if (!child) {
		serve(count);
		end(0);
	}
	MUST(!exit_status(child));
}

/* In all, it serves twice the number and one more. */
static void serve_everywhere(void)
{
	serve(number);
	in_threads(1, serve_once);
	in_child(number, exit);
}

SCENE(drops_privileges)
{
	closefrom(3);
	MUST(!chroot("/proc") && !chdir("/") && !setuid(NOBODY));
	serve_everywhere();
}

SCENE(drops_privileges_later)
{
	serve(1);
	MUST(!setuid(NOBODY));
	serve(2 * number);
}

/* As su, runuser and a service manager do. */
SCENE(executes_without_privileges)
{
	serve(1);
	MUST(!setgroups(0, NULL) && !setgid(NOBODY) && !setuid(NOBODY));
	execl("/proc/self/exe", "native", "many", "1000", NULL);
	MUST(!"exec");
}

SCENE(has_no_descriptors)
{
	MUST(!setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, 0 }));
	serve_everywhere();
}

SCENE(data_on_descriptor_2)
{
	static char text[5000];

	close(STDERR_FILENO);
	MUST(open("data", O_WRONLY | O_CREAT, 0666) == STDERR_FILENO);
	memset(text, 'x', sizeof(text) - 1);
	PERFCTR_REGION("query");
	perfctr_region_arg_text("text", text);
}

static pthread_barrier_t barrier;

static void *hold_region(void *index)
{
	struct rlimit limit;
	int count = 0;

	PERFCTR_REGION("job");
	pthread_barrier_wait(&barrier);
	if (!index) {
		while (dup(STDOUT_FILENO) >= 0)
			count++;
		getrlimit(RLIMIT_NOFILE, &limit);
		printf("%d descriptors, limits %ld and %ld\n", count,
		       (long)limit.rlim_cur, (long)limit.rlim_max);
	}
	pthread_barrier_wait(&barrier);
	return NULL;
}

SCENE(takes_every_descriptor)
{
	pthread_barrier_init(&barrier, NULL, number);
	in_threads(number, hold_region);
	MUST(wait(NULL) < 0 && errno == ECHILD);
}

SCENE(terminated)
{
	struct sigaction action;

	serve(number);
	MUST(!sigaction(SIGTERM, NULL, &action) &&
	     action.sa_handler == SIG_DFL);
	MUST(wait(NULL) < 0 && errno == ECHILD);
	raise(SIGTERM);
}

SCENE(children_leave_quickly)
{
	PERFCTR_REGION("parent");

	REPEAT(number)
		in_child(1, _exit);
}

static void *outlive_main(void *main_thread)
{
	MUST(!pthread_join((pthread_t)main_thread, NULL));
	serve(number);
	return NULL;
}

SCENE(main_thread_leaves)
{
	pthread_t thread;

	serve(1);
	MUST(!pthread_create(&thread, NULL, outlive_main,
			     (void *)pthread_self()));
	pthread_exit(NULL);
}

SCENE(names_then_children)
{
	char name[32];

	REPEAT(10 * number) {
		snprintf(name, sizeof(name), "name %ld", turn);
		perfctr_region_begin(name);
		perfctr_region_end();
	}
	REPEAT(number)
		in_child(1, exit);
}

/* Two bursts, further apart than a ring of one second and its sweeps last. */
SCENE(bursts)
{
	REPEAT(number)
		in_threads(1, serve_once);
	in_child(1, _exit);
	REPEAT(3) {
		usleep(600000);
		in_threads(1, serve_once);
	}
	usleep(600000);
	REPEAT(number)
		in_threads(1, serve_once);
}

/* It goes on when its standard input ends. */
SCENE(waits)
{
	serve(number);
	puts("ready");
	fflush(stdout);
	getchar();
}

static void *compute(void *unused)
{
	loop_instructions(number);
	return unused;
}

SCENE(works_outside)
{
	PERFCTR_REGION("solve");

	compute(NULL);
	in_threads(4, compute);
}

SCENE(works_in_the_kernel)
{
	static char buffer[1 << 20];
	int fd = open("/dev/urandom", O_RDONLY);
	PERFCTR_REGION("read");

	REPEAT(number)
		MUST(read(fd, buffer, sizeof(buffer)) > 0);
}
