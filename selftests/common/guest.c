// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include "emulator.h"
#include "guest.h"

void guest_abort(const char *file, int line, const char *condition)
{
	fprintf(stderr, "# %s:%d: failed: %s (errno: %m)\n", file, line,
		condition);
	abort();
}

const char *file_text(const char *path)
{
	static char text[256];
	int fd = open(path, O_RDONLY);
	ssize_t length;

	MUST(fd >= 0);
	length = read(fd, text, sizeof(text) - 1);
	MUST(length >= 0);
	close(fd);
	text[length] = '\0';
	text[strcspn(text, "\n")] = '\0';
	return text;
}

long long file_number(const char *path)
{
	const char *text = file_text(path);
	char *end;
	long long number = strtoll(text, &end, 0);

	MUST(end > text && !*end);
	return number;
}

int file_write(const char *path, const char *format, ...)
{
	int length, fd = open(path, O_WRONLY);
	va_list arguments;

	if (fd < 0)
		return -1;
	va_start(arguments, format);
	length = vdprintf(fd, format, arguments);
	va_end(arguments);
	close(fd);
	return length < 0 ? -1 : 0;
}

int guest_nr_cpus(void)
{
	return sysconf(_SC_NPROCESSORS_CONF);
}

int guest_pmu_type(const char *name)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/bus/event_source/devices/%s/type",
		 name);
	return access(path, R_OK) ? -1 : file_number(path);
}

bool guest_has_pmu(void)
{
#ifdef __aarch64__
	return true;
#else
	return guest_pmu_type("cpu") >= 0 || guest_pmu_type("cpu_core") >= 0;
#endif
}

bool guest_is_hybrid(void)
{
	return guest_pmu_type("cpu_atom") >= 0;
}

bool guest_is_real(void)
{
	return getenv("PERFCTR_CHECK_HARDWARE") && guest_has_pmu();
}

bool guest_is_exact(void)
{
#ifdef __aarch64__
	return guest_nr_cpus() == 1 && !guest_is_real();
#else
	return emulated_pmu_is_present() && !guest_is_real();
#endif
}

bool guest_is_debug(void)
{
	return !access("/sys/module/kmemleak", F_OK);
}

bool guest_kernel_is_before(unsigned int major, unsigned int minor)
{
	struct utsname system;
	char version[32];

	MUST(!uname(&system));
	sprintf(version, "%u.%u", major, minor);
	return strverscmp(system.release, version) < 0;
}

bool guest_can_follow_perf(void)
{
	return !guest_kernel_is_before(5, 17) &&
	       !access("/proc/sys/kernel/ftrace_enabled", F_OK);
}

bool guest_is_realtime(void)
{
	return !access("/sys/kernel/realtime", F_OK);
}

void guest_set_online(int cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online",
		 cpu);
	MUST(!file_write(path, "%d", online));
}

void pin_to_cpu(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	MUST(!sched_setaffinity(0, sizeof(cpus), &cpus));
}

void *shared_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	MUST(memory != MAP_FAILED);
	return memory;
}

int exit_status(pid_t child)
{
	int status;

	MUST(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

uint64_t read_ticks(void)
{
#ifdef __aarch64__
	uint64_t ticks;

	asm volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
	return ticks;
#else
	return __builtin_ia32_rdtsc();
#endif
}

int perf_open(uint32_t type, uint64_t config, pid_t pid, int cpu)
{
	struct perf_event_attr attr = {
		.type = type,
		.size = sizeof(attr),
		.config = config,
		.pinned = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};

	return syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0);
}

uint64_t perf_read(int fd)
{
	uint64_t value;

	MUST(read(fd, &value, sizeof(value)) == sizeof(value));
	return value;
}
