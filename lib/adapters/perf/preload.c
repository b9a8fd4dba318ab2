// SPDX-License-Identifier: LGPL-2.1-or-later
/* What "perfctr run" preloads. It answers the C library's ways to perf. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <linux/prctl.h>
#include <perfctr/perf.h>
#include <perfctr/set.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "lib/util/run_settings.h"

#define REPLACES __attribute__((visibility("default")))
#define PARANOID "/proc/sys/kernel/perf_event_paranoid"
/* The level that is nearest to the module's policy. */
#define PARANOID_LEVEL "2\n"

/* Other libraries call these before any constructor of ours could run. */
#define NEXT(function)                                          \
	({                                                      \
		static __typeof__(function) *_Atomic found;     \
                                                                \
		found ?: (found = dlsym(RTLD_NEXT, #function)); \
	})

/* The kernel reads the mask before it objects to the operation. */
static bool can_read(const void *word)
{
	return word && (NEXT(syscall)(SYS_rt_sigprocmask, -1, word, NULL,
				      sizeof(uint64_t)) >= 0 ||
			errno != EFAULT);
}

static bool can_read_attr(const struct perf_event_attr *attr)
{
	size_t size;

	if (!can_read(attr))
		return false;
	size = attr->size ?: PERF_ATTR_SIZE_VER0;
	if (size < PERF_ATTR_SIZE_VER0 || size > (size_t)getpagesize())
		size = PERF_ATTR_SIZE_VER0;
	return can_read((const char *)attr + size - sizeof(uint64_t));
}

/*
 * A program that is counted from its exec would be charged for loading this
 * library, so that is taken out of the environment that it will get. A forked
 * child has the variable where its parent has it.
 */
static void spare_from_preload(pid_t pid)
{
	char *list = getenv("LD_PRELOAD") ?: "", copy[strlen(list) + 1];
	struct iovec here = { copy, sizeof(copy) },
		     there = { list, sizeof(copy) };
	char *start, *end;

	if (!getenv(RUN_FILTERED) ||
	    process_vm_readv(pid, &here, 1, &there, 1, 0) !=
		    (ssize_t)sizeof(copy) ||
	    memcmp(copy, list, sizeof(copy)))
		return;
	start = strstr(copy, "/" RUN_PRELOAD);
	if (!start)
		return;
	end = start + strlen("/" RUN_PRELOAD);
	end += !!*end;
	while (start > copy && !strchr(": ", start[-1]))
		start--;
	memmove(start, end, strlen(end) + 1);
	process_vm_writev(pid, &here, 1, &there, 1, 0);
}

static __attribute__((noinline)) long answer(struct perf_event_attr *attr,
					     pid_t pid, int cpu, int group_fd,
					     unsigned long flags)
{
	struct perfctr_perf_call call = { attr, pid, cpu, group_fd, flags, 0 };
	int error = errno, result;

	if (can_read_attr(attr)) {
		result = perfctr_perf_open(&call);
	} else {
		call.attr = NULL;
		result = perfctr_error_set(EFAULT,
					   "the attributes cannot be read");
	}
	if (getenv(RUN_VERBOSE))
		perfctr_perf_print(&call, result);
	if (result < 0)
		return -1;
	if (attr->enable_on_exec && pid >= 0)
		spare_from_preload(pid ?: getpid());
	errno = error;
	return result;
}

static bool switches_events(long option)
{
	return option == PR_TASK_PERF_EVENTS_ENABLE ||
	       option == PR_TASK_PERF_EVENTS_DISABLE;
}

#define NEXT_WORD(arguments) va_arg(arguments, long)

REPLACES long syscall(long number, ...)
{
	va_list arguments;

	va_start(arguments, number);
	long a = NEXT_WORD(arguments), b = NEXT_WORD(arguments),
	     c = NEXT_WORD(arguments), d = NEXT_WORD(arguments),
	     e = NEXT_WORD(arguments), f = NEXT_WORD(arguments);
	va_end(arguments);

	if (number == SYS_perf_event_open)
		return answer((void *)a, b, c, d, e);
	if (number == SYS_prctl && switches_events((int)a))
		return perfctr_perf_switch(
			0, (int)a == PR_TASK_PERF_EVENTS_ENABLE);
	return NEXT(syscall)(number, a, b, c, d, e, f);
}

REPLACES int prctl(int option, ...)
{
	va_list arguments;

	va_start(arguments, option);
	long a = NEXT_WORD(arguments), b = NEXT_WORD(arguments),
	     c = NEXT_WORD(arguments), d = NEXT_WORD(arguments);
	va_end(arguments);

	if (switches_events(option))
		return perfctr_perf_switch(
			0, option == PR_TASK_PERF_EVENTS_ENABLE);
	return NEXT(prctl)(option, a, b, c, d);
}

/* PAPI gives up at level 3, before it has tried the call. */
static int open_paranoid(int flags)
{
	int fd = memfd_create("perf_event_paranoid",
			      flags & O_CLOEXEC ? MFD_CLOEXEC : 0);

	if (fd < 0 || pwrite(fd, PARANOID_LEVEL, strlen(PARANOID_LEVEL), 0) > 0)
		return fd;
	close(fd);
	return -1;
}

/* The real open comes first, since it is the judge of a bad pointer. */
REPLACES int open(const char *path, int flags, ...)
{
	va_list arguments;
	int fd;

	va_start(arguments, flags);
	fd = NEXT(open)(path, flags, va_arg(arguments, int));
	va_end(arguments);
	if (fd < 0 || (flags & O_ACCMODE) != O_RDONLY || strcmp(path, PARANOID))
		return fd;
	close(fd);
	return open_paranoid(flags);
}

REPLACES FILE *fopen(const char *path, const char *mode)
{
	FILE *file = NEXT(fopen)(path, mode);

	if (!file || strcmp(path, PARANOID) || strpbrk(mode, "wa+"))
		return file;
	fclose(file);
	return fdopen(open_paranoid(strchr(mode, 'e') ? O_CLOEXEC : 0), "r");
}

/* On these architectures they are the same functions. */
REPLACES __typeof__(open64) open64 __attribute__((alias("open")));
REPLACES __typeof__(fopen64) fopen64 __attribute__((alias("fopen")));
