// SPDX-License-Identifier: LGPL-2.1-or-later
#include <grp.h>
#include <linux/capability.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "codec/marshal.h"
#include "support.h"

#define STREAM_WORDS PERFCTR_MAX_WORDS(sizeof(struct perfctr_set_config))

struct stream {
	uint32_t length;
	uint32_t room;
	uint32_t words[STREAM_WORDS];
};

struct perfctr_set_reply set_reply;

int device_open(void)
{
	int fd = open(DEVICE, O_RDONLY | O_CLOEXEC);

	MUST(fd >= 0);
	return fd;
}

struct perfctr_set_config config_of(struct perfctr_set_event event,
				    unsigned int count)
{
	struct perfctr_set_config config = { .nr_events = count };

	while (count--)
		config.events[count] = event;
	return config;
}

static void pack(struct stream *stream, const struct perfctr_layout *layout,
		 const void *object)
{
	int length =
		perfctr_encode(layout, object, stream->words, STREAM_WORDS);

	MUST(length >= 0);
	stream->length = length;
	stream->room = STREAM_WORDS;
}

static void unpack(const struct stream *stream,
		   const struct perfctr_layout *layout, void *object)
{
	MUST(!perfctr_decode(layout, object, stream->words, stream->length));
}

int set_open_on(int device, const struct perfctr_set_config *config)
{
	struct stream stream;
	int fd;

	pack(&stream, &perfctr_set_config_layout, config);
	fd = ioctl(device, PERFCTR_SET_OPEN, &stream);
	/* If it could not be sent, the request is still there. */
	perfctr_decode(&perfctr_set_reply_layout, &set_reply, stream.words,
		       stream.length);
	return fd;
}

int set_open(const struct perfctr_set_config *config)
{
	int device = device_open(), fd = set_open_on(device, config);

	close(device);
	return fd;
}

int set_start(const struct perfctr_set_config *config)
{
	int fd = set_open(config);

	if (fd < 0)
		fprintf(stderr, "# refused for reason %u, at event %u\n",
			set_reply.reason, set_reply.event);
	MUST(fd >= 0);
	return fd;
}

int set_start_work(pid_t tid, unsigned int flags)
{
	struct perfctr_set_config config = config_of(work_event(), 1);

	config.pid = tid;
	config.flags = flags;
	return set_start(&config);
}

struct perfctr_set_state set_state(int fd, unsigned int target)
{
	struct perfctr_set_query query = { .target = target };
	struct perfctr_set_state state;
	struct stream stream;

	pack(&stream, &perfctr_set_query_layout, &query);
	MUST(!ioctl(fd, PERFCTR_SET_READ, &stream));
	unpack(&stream, &perfctr_set_state_layout, &state);
	return state;
}

uint64_t set_value(int fd)
{
	uint64_t values[PERFCTR_SET_MAX_EVENTS];

	MUST(ioctl(fd, PERFCTR_SET_VALUES, values) >= 0);
	return values[0];
}

struct perfctr_count set_count(int fd)
{
	return set_state(fd, 0).counts[0];
}

bool set_hangs_up(int fd)
{
	struct pollfd wait = { .fd = fd };

	return poll(&wait, 1, 10000) == 1 && wait.revents & POLLHUP;
}

struct perfctr_machine machine(void)
{
	struct perfctr_machine machine;

	MUST(!perfctr_get_machine(&machine));
	return machine;
}

struct perfctr_machine true_machine(void)
{
	bool fast = guest_can_follow_perf();

#ifdef __aarch64__
	return (struct perfctr_machine){ 1, 6, 1, 32, fast };
#else
	if (sim_is_present())
		return (struct perfctr_machine){ 1, PMUSIM_COUNTERS, 0, 48,
						 false };
	if (!guest_has_pmu())
		return (struct perfctr_machine){};
	switch (guest_x86_model()) {
	case SAPPHIRE_RAPIDS:
		return (struct perfctr_machine){ 1, 8, 4, 48, fast };
	case ALDER_LAKE:
	case METEOR_LAKE:
		return (struct perfctr_machine){ 2, 6, 3, 48, fast };
	case ZEN_4:
		return (struct perfctr_machine){ 1, 6, 0, 48, fast };
	case ZEN_5:
		return (struct perfctr_machine){ 1, 5, 0, 48, fast };
	default:
		return (struct perfctr_machine){ 1, 4, 3, 48, fast };
	}
#endif
}

unsigned int nr_counters(void)
{
	unsigned int programmable = true_machine().nr_counters;

#ifndef __aarch64__
	/* On AMD the watchdog has one, and Intel has one more for instructions. */
	if (guest_is_exact())
		return guest_is_amd() ? programmable - 1 : programmable + 1;
#endif
	return programmable;
}

struct perfctr_set *open_names(const char *names)
{
	struct perfctr_set *set = perfctr_set_open(names, NULL);

	if (!set)
		fprintf(stderr, "# %s\n", perfctr_error_message());
	MUST(set);
	return set;
}

uint64_t first_value(const struct perfctr_set *set)
{
	uint64_t values[PERFCTR_SET_MAX_EVENTS];

	MUST(!perfctr_set_read(set, values));
	return values[0];
}

const struct perfctr_page *page_of(const struct perfctr_set *set)
{
	return ((const struct perfctr_reader *)set)->page;
}

struct vperfctr_control control_of(unsigned int count)
{
	struct vperfctr_control control = {
		.cpu_control = { .tsc_on = 1, .nractrs = count },
	};

	while (count--) {
		control.cpu_control.pmc_map[count] = count;
		control.cpu_control.evntsel[count] = EVNTSEL(INSTRUCTIONS_CODE);
	}
	return control;
}

struct vperfctr_control work_control(void)
{
	return control_of(work_is_instructions());
}

int classic_start_on(pid_t tid, const struct vperfctr_control *control)
{
	int device = device_open(), fd = ioctl(device, VPERFCTR_CREAT, tid);

	MUST(fd >= 0);
	close(device);
	MUST(!_vperfctr_control(fd, control));
	return fd;
}

int classic_start(const struct vperfctr_control *control)
{
	return classic_start_on(0, control);
}

struct perfctr_sum_ctrs classic_sum(int fd)
{
	struct perfctr_sum_ctrs sum;

	MUST(!_vperfctr_read_sum(fd, &sum));
	return sum;
}

const volatile struct perfctr_cpu_state *classic_page(int fd)
{
	void *page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);

	MUST(page != MAP_FAILED);
	return page;
}

static gid_t device_group;

/* Later the device may be away, or the root directory another. */
static __attribute__((constructor)) void find_device_group(void)
{
	struct stat device;

	if (!stat(DEVICE, &device))
		device_group = device.st_gid;
}

void become_user(uid_t uid)
{
	MUST(!setgroups(1, &device_group));
	MUST(!setresgid(uid, uid, uid) && !setresuid(uid, uid, uid));
	/* A change of ids clears this; a login would have run an exec since. */
	MUST(!prctl(PR_SET_DUMPABLE, 1));
}

void become_user_with(uid_t uid, int capability)
{
	struct __user_cap_header_struct header = {
		.version = _LINUX_CAPABILITY_VERSION_3,
	};
	struct __user_cap_data_struct sets[2] = {};

	MUST(!prctl(PR_SET_KEEPCAPS, 1));
	become_user(uid);
	sets[CAP_TO_INDEX(capability)].permitted = CAP_TO_MASK(capability);
	sets[CAP_TO_INDEX(capability)].effective = CAP_TO_MASK(capability);
	MUST(!syscall(SYS_capset, &header, sets));
}

void trace_and_stop(pid_t tid)
{
	MUST(!ptrace(PTRACE_SEIZE, tid, 0, 0));
	MUST(!ptrace(PTRACE_INTERRUPT, tid, 0, 0));
	MUST(waitpid(tid, NULL, __WALL) == tid);
}

void untrace(pid_t tid)
{
	MUST(!ptrace(PTRACE_DETACH, tid, 0, 0));
}

void exec_work(const char *program, unsigned int units)
{
	char number[16];

	snprintf(number, sizeof(number), "%u", units);
	execl(program, program, number, NULL);
	guest_abort(__FILE__, __LINE__, program);
}

struct launch launch_prepare(const char *program, unsigned int units)
{
	struct launch launch;
	int gate[2];
	char byte;

	MUST(!pipe2(gate, O_CLOEXEC));
	launch = (struct launch){ .pid = fork(), .gate = gate[1] };
	if (!launch.pid) {
		close(gate[1]);
		MUST(read(gate[0], &byte, 1) == 1);
		work(1);
		exec_work(program, units);
	}
	close(gate[0]);
	return launch;
}

int launch_run(struct launch launch)
{
	MUST(write(launch.gate, "", 1) == 1);
	close(launch.gate);
	return exit_status(launch.pid);
}

static int rival_events[PERFCTR_SET_MAX_EVENTS];
static unsigned int nr_rival_events;

void rival_take(int cpu, unsigned int count)
{
	while (count--) {
		int fd = perf_open(PERF_TYPE_HARDWARE,
				   PERF_COUNT_HW_INSTRUCTIONS, -1, cpu);

		MUST(fd >= 0);
		rival_events[nr_rival_events++] = fd;
	}
}

void rival_take_all(int cpu)
{
	uint64_t value;

	/* A pinned event that has found no counter reads as an empty file. */
	do
		rival_take(cpu, 1);
	while (read(rival_events[nr_rival_events - 1], &value, sizeof(value)));
}

void rival_let_go(void)
{
	while (nr_rival_events)
		close(rival_events[--nr_rival_events]);
}

pid_t rival_fork(void)
{
	pid_t parent = getpid(), rival = fork();
	unsigned int turn;

	if (rival)
		return rival;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(0);
	pin_to_cpu(0);
	for (turn = 0;; turn++) {
		usleep(1000);
		rival_let_go();
		rival_take(0, 1 + turn % 2);
		loop_instructions(100000);
	}
}

long module_references(void)
{
	return file_number("/sys/module/perfctr/refcnt");
}

void module_unload(void)
{
	MUST(EVENTUALLY(!syscall(SYS_delete_module, "perfctr", O_NONBLOCK)));
}

int module_load(const char *parameters)
{
	int fd = open("../../modules/perfctr.ko", O_RDONLY), result;
	const struct group *group = getgrnam("perfctr");

	MUST(fd >= 0 && group);
	result = syscall(SYS_finit_module, fd, parameters, 0);
	close(fd);
	/* As the udev rule would. */
	MUST(result || !chown(DEVICE, 0, group->gr_gid));
	return result;
}

void module_reload(const char *parameters)
{
	if (!access(DEVICE, F_OK))
		module_unload();
	MUST(!module_load(parameters));
}
