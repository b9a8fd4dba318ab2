// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * usage: client MODE [ARGUMENT...]
 *
 * A program that was written for perf. It counts ten million instructions, and
 * prints the millions.
 */
#include <err.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "call.h"
#include "selftests/bench/perf_loop.h"
#include "selftests/common/loop.h"

static const char *mode;

static long open_without_libc(struct perf_event_attr *attr, long group)
{
#ifdef __aarch64__
	register long result asm("x0") = (long)attr, pid asm("x1") = 0,
			     cpu asm("x2") = -1, leader asm("x3") = group,
			     flags asm("x4") = 0,
			     number asm("x8") = SYS_perf_event_open;

	asm volatile("svc 0"
		     : "+r"(result)
		     : "r"(pid), "r"(cpu), "r"(leader), "r"(flags), "r"(number)
		     : "memory");
#else
	register long leader asm("r10") = group, flags asm("r8") = 0;
	long result = SYS_perf_event_open;

	asm volatile("syscall"
		     : "+a"(result)
		     : "D"(attr), "S"(0L), "d"(-1L), "r"(leader), "r"(flags)
		     : "rcx", "r11", "memory");
#endif
	return result;
}

static int open_event(struct perf_event_attr attr, int group)
{
	long fd;

	if (strcmp(mode, "inline"))
		fd = syscall(SYS_perf_event_open, &attr, 0, -1, group, 0);
	else if ((fd = open_without_libc(&attr, group)) < 0)
		errno = -fd;
	if (fd < 0)
		err(1, "perf_event_open");
	return fd;
}

static void *count(void *unused)
{
	int leader = open_event(CYCLES(.disabled = 1), -1);
	int fd = open_event(INSTRUCTIONS(.config1 = USER_READ), leader);
	struct perf_event_mmap_page *page =
		mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
	uint64_t value;

	loop_nops(1000000);
	prctl(PR_TASK_PERF_EVENTS_ENABLE);
	loop_nops(10000000);
	if (page->cap_user_rdpmc && perf_loop_read(page) / 1000000 != 10)
		errx(1, "the page is wrong");
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
	loop_nops(1000000);
	if (read(fd, &value, sizeof(value)) != sizeof(value))
		err(1, "read");
	printf("%lu\n", value / 1000000);
	return unused;
}

/* As a container's filter does. */
static void deny_and_run(char **command)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { 4, filter };

	if (!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
	    !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
		execvp(*command, command);
	err(1, "%s", *command);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	mode = argc > 1 ? argv[1] : "";
	if (!strcmp(mode, "contain"))
		deny_and_run(argv + 2);
	if (!strcmp(mode, "thread"))
		return pthread_create(&thread, NULL, count, NULL) ||
		       pthread_join(thread, NULL);
	if (!strcmp(mode, "loop"))
		loop_nops(5000000);
	else
		count(NULL);
	return 0;
}
