// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * usage: fuzzer CALLS [SEED]
 *
 * Requests that are nearly right, to every ioctl, mmap and the netlink family:
 * half of the calls as root and half as a user. The guest's kernel is the judge;
 * this checks that the calls got deep enough, and that a user got no privilege.
 */
#include <linux/perfctr_ring.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "cgroup.h"
#include "chance.h"
#include "codec/marshal.h"
#include "deeds.h"
#include "family.h"
#include "kselftest.h"
#include "patching.h"
#include "scenes.h"

#define NR_FILES 4
#define BUFFER_WORDS 8192
/* Then a new process takes over, so that exits and inheritance have a turn. */
#define CALLS_PER_PROCESS 2000
/* How far a run may go on for the sake of something that has not succeeded yet. */
#define EXTRA_CALLS 100000

enum file_kind {
	DEVICE_FILE,
	CLASSIC_FILE,
	SET_FILE,
	CGROUP_SET_FILE,
	PERF_FILE,
	NR_FILE_KINDS
};

union object {
	struct perfctr_set_config config;
	struct perfctr_set_query query;
	struct vperfctr_control control;
	struct gperfctr_cpu_control global;
	struct gperfctr_cpu_state state;
	struct perfctr_perf_open descriptor;
};

#define NEEDS_ROOT 0x1
/* It makes or ends perf events, which takes as long as dozens of other calls. */
#define SLOW 0x2
#define MAY_NEVER_SUCCEED 0x4
#define CALL(command, ...)                     \
	{                                      \
#command, command, __VA_ARGS__ \
	}

static const struct call {
	const char *name;
	unsigned int command;
	enum file_kind file;
	unsigned int traits;
	const struct perfctr_layout *layout;
} calls[] = {
	CALL(PERFCTR_ABI, DEVICE_FILE),
	CALL(PERFCTR_INFO, CLASSIC_FILE),
	CALL(PERFCTR_CPUS, DEVICE_FILE),
	CALL(PERFCTR_CPUS_FORBIDDEN, CLASSIC_FILE),
	CALL(PERFCTR_MACHINE, DEVICE_FILE),
	CALL(VPERFCTR_CREAT, DEVICE_FILE, SLOW),
	CALL(VPERFCTR_OPEN, DEVICE_FILE, SLOW),
	CALL(VPERFCTR_READ_SUM, CLASSIC_FILE),
	CALL(VPERFCTR_UNLINK, CLASSIC_FILE, SLOW),
	CALL(VPERFCTR_CONTROL, CLASSIC_FILE, SLOW, &vperfctr_control_layout),
	/* Resuming needs an overflow, which is the torture's job. */
	CALL(VPERFCTR_IRESUME, CLASSIC_FILE, MAY_NEVER_SUCCEED),
	CALL(VPERFCTR_READ_CONTROL, CLASSIC_FILE),
	CALL(VPERFCTR_READ_CHILDREN, CLASSIC_FILE),
	CALL(VPERFCTR_READ_STATUS, CLASSIC_FILE),
	CALL(GPERFCTR_CONTROL, DEVICE_FILE, NEEDS_ROOT | SLOW,
	     &gperfctr_cpu_control_layout),
	CALL(GPERFCTR_READ, DEVICE_FILE, NEEDS_ROOT,
	     &gperfctr_cpu_state_only_cpu_layout),
	CALL(GPERFCTR_STOP, DEVICE_FILE, NEEDS_ROOT | SLOW),
	CALL(GPERFCTR_START, DEVICE_FILE, NEEDS_ROOT | SLOW),
	CALL(PERFCTR_SET_OPEN, DEVICE_FILE, SLOW, &perfctr_set_config_layout),
	CALL(PERFCTR_SET_OPEN, DEVICE_FILE, SLOW, &perfctr_set_config_layout),
	CALL(PERFCTR_SET_READ, SET_FILE, 0, &perfctr_set_query_layout),
	CALL(PERFCTR_SET_VALUES, SET_FILE),
	CALL(PERFCTR_SET_SOFTWARE_VALUES, SET_FILE),
	CALL(PERFCTR_SET_REARM, SET_FILE),
	CALL(PERFCTR_SET_ROWS, SET_FILE),
	CALL(PERFCTR_SET_END, SET_FILE, SLOW),
	CALL(PERFCTR_SET_ADD_CGROUP, CGROUP_SET_FILE, NEEDS_ROOT),
	CALL(PERFCTR_SET_DROP_CGROUP, CGROUP_SET_FILE, NEEDS_ROOT),
	CALL(PERFCTR_SET_CGROUP_ROWS, CGROUP_SET_FILE),
	CALL(PERFCTR_PERF_OPEN, DEVICE_FILE, SLOW),
	CALL(PERFCTR_PERF_OPEN, DEVICE_FILE, SLOW),
	CALL(PERFCTR_PERF_SWITCH, DEVICE_FILE, SLOW),
	CALL(PERF_EVENT_IOC_ENABLE, PERF_FILE),
	CALL(PERF_EVENT_IOC_DISABLE, PERF_FILE),
	CALL(PERF_EVENT_IOC_RESET, PERF_FILE),
	CALL(PERF_EVENT_IOC_REFRESH, PERF_FILE),
	CALL(PERF_EVENT_IOC_PERIOD, PERF_FILE),
	CALL(PERF_EVENT_IOC_ID, PERF_FILE),
	CALL(PERF_EVENT_IOC_SET_OUTPUT, PERF_FILE),
	CALL(PERF_EVENT_IOC_QUERY_BPF, PERF_FILE, MAY_NEVER_SUCCEED),
	CALL(PERF_EVENT_IOC_MODIFY_ATTRIBUTES, PERF_FILE, MAY_NEVER_SUCCEED),
};

static struct tally {
	unsigned long calls;
	unsigned long accepted[ARRAY_SIZE(calls)];
	unsigned long refused[ARRAY_SIZE(calls)];
	unsigned long reads, replies, breaches, scenes;
	/* Everything has succeeded once, so the rare and slow can be rarer. */
	bool is_deep;
} * tally;

static int files[NR_FILE_KINDS][NR_FILES], sockets[2], family;
static int cgroups[NR_FILES];
/* Of the files of the kind SET_FILE. */
static struct perfctr_set_config configs[NR_FILES];
/* An inaccessible page follows it. */
static uint32_t *buffer;
static struct worker bystander;
static bool is_root;

static uint32_t odd_word(void)
{
	return ONE_OF(0, 1, 2, below(70), 1U << below(32),
		      (1U << below(32)) - 1, -below(3), any_number());
}

static void fill(const struct call *call, union object *object)
{
	switch (call->command) {
	case PERFCTR_SET_OPEN:
		object->config = any_set(bystander.tid);
		if (one_in(4))
			object->config.events[0].type = below(16);
		break;
	case VPERFCTR_CONTROL:
		object->control = any_control();
		object->control.cpu_control.tsc_on = !one_in(4);
		break;
	case GPERFCTR_CONTROL:
		object->global.cpu = below(3);
		object->global.cpu_control = any_control().cpu_control;
		break;
	default:
		object->query.target = below(3);
	}
}

/* Gives one field, perhaps one that is normally absent, an odd value. */
static void twist_field(const struct perfctr_layout *layout, void *object)
{
	const struct perfctr_field *field =
		&layout->fields[below(layout->nr_fields)];
	unsigned int index = below(one_in(4) ? field->count : 1);
	uint32_t *value = object + field->offset + index * field->stride;

	value[below(field->words)] = odd_word();
}

static void twist_stream(uint32_t *stream)
{
	unsigned int word = below(stream[0] + 2);

	if (one_in(8))
		stream[0] = below(stream[0] + 4);
	else if (one_in(2))
		stream[word] ^= 1U << below(32);
	else
		stream[word] = odd_word();
}

static bool is_unblockable(int signo)
{
	/* libc keeps those below SIGRTMIN to itself. */
	return signo == SIGKILL || signo == SIGSTOP ||
	       (signo > SIGSYS && signo < SIGRTMIN);
}

/* Decodes the request as the module will. A signal must not end the test. */
static bool is_safe(const struct call *call, union object *object)
{
	if (!call->layout || buffer[0] > BUFFER_WORDS - 2 ||
	    perfctr_decode(call->layout, object, buffer + 2, buffer[0]))
		return true;
	if (call->command == PERFCTR_SET_OPEN)
		return !is_unblockable(object->config.signo);
	return !is_unblockable(object->control.si_signo);
}

/* These requests are not marshalled. */
static void fill_plain(const struct call *call, union object *object)
{
	struct perfctr_perf_open *request = &object->descriptor;

	if (call->command == PERFCTR_SET_ROWS ||
	    call->command == PERFCTR_SET_CGROUP_ROWS) {
		buffer[0] = ONE_OF(8, odd_word());
		buffer[1] = one_in(16);
	} else if (call->command == PERF_EVENT_IOC_PERIOD) {
		buffer[0] = ONE_OF(SHORTEST_PERIOD, TIMER_NS, odd_word());
		buffer[1] = ONE_OF(0, 0, odd_word());
	} else if (call->command == PERFCTR_PERF_SWITCH) {
		buffer[0] = ONE_OF(0, 0, bystander.tid);
		buffer[1] = below(3);
	} else if (call->command == PERFCTR_PERF_OPEN) {
		*request = any_descriptor(
			bystander.tid,
			ONE_OF(-1, files[PERF_FILE][below(NR_FILES)]));
		if (one_in(3))
			((uint32_t *)request)[below(sizeof(*request) / 4)] =
				odd_word();
		memcpy(buffer, request, sizeof(*request));
	}
}

static unsigned long argument_for(const struct call *call, union object *object)
{
	unsigned int cut;

	if (call->command == PERFCTR_SET_ADD_CGROUP)
		return ONE_OF(cgroups[below(NR_FILES)],
			      cgroups[below(NR_FILES)], odd_word());
	if (call->command == PERFCTR_SET_DROP_CGROUP)
		return ONE_OF(1 + below(3), odd_word(), any_number());
	if (call->command == VPERFCTR_CREAT || call->command == VPERFCTR_OPEN)
		return ONE_OF(0, 0, bystander.tid, -1, 1 << 30);
	if (call->command == GPERFCTR_START ||
	    (call->file == PERF_FILE && !_IOC_DIR(call->command)))
		return ONE_OF(0, 0, odd_word());
	buffer[0] = 1;
	buffer[1] = BUFFER_WORDS - 2;
	if (call->layout) {
		memset(object, 0, call->layout->size);
		fill(call, object);
		while (one_in(2))
			twist_field(call->layout, object);
		buffer[0] = perfctr_encode(call->layout, object, buffer + 2,
					   BUFFER_WORDS - 2);
	}
	if (one_in(4))
		twist_stream(buffer);
	fill_plain(call, object);
	if (!is_safe(call, object))
		return 0;
	if (!one_in(16))
		return (unsigned long)buffer;
	cut = below(8);
	memcpy(buffer + BUFFER_WORDS - cut, buffer, cut * sizeof(*buffer));
	return ONE_OF(0, -4096, (unsigned long)(buffer + BUFFER_WORDS - cut));
}

static bool needs_root(const struct call *call, const union object *object)
{
	const struct perfctr_set_config *config = &object->config;
	unsigned int i;

	if (call->command == PERFCTR_PERF_OPEN)
		return object->descriptor.pid == -1 ||
		       object->descriptor.caller == (__u32)bystander.tid ||
		       object->descriptor.event.flags & PERFCTR_EVENT_KERNEL;
	if (call->command != PERFCTR_SET_OPEN)
		return call->traits & NEEDS_ROOT;
	for (i = 0; i < config->nr_events; i++)
		if (config->events[i].flags & PERFCTR_EVENT_KERNEL)
			return true;
	return config->target == PERFCTR_TARGET_CPUS ||
	       config->pid == (unsigned int)bystander.tid;
}

static unsigned int keep(enum file_kind kind, int fd)
{
	unsigned int place = below(NR_FILES);

	close(files[kind][place]);
	files[kind][place] = fd;
	return place;
}

static void keep_set(int fd, const struct perfctr_set_config *config)
{
	if (config->flags & PERFCTR_SET_BY_CGROUP)
		keep(CGROUP_SET_FILE, dup(fd));
	configs[keep(SET_FILE, fd)] = *config;
}

/* Whether to do a thing that takes as long as @cost quick calls. */
static bool can_afford(unsigned int cost)
{
	return !tally->is_deep || one_in(cost);
}

static const struct call *any_call(void)
{
	const struct call *call;

	do
		call = &calls[below(ARRAY_SIZE(calls))];
	while (call->traits & SLOW && !can_afford(4));
	return call;
}

static void try_ioctl(void)
{
	const struct call *call = any_call();
	int fd = files[one_in(16) ? below(NR_FILE_KINDS) : call->file]
		      [below(NR_FILES)];
	union object object;
	int result;

	/* A call to a file that is not there would never reach the module. */
	if (fd < 0)
		fd = files[DEVICE_FILE][0];
	result = ioctl(fd, call->command, argument_for(call, &object));
	if (result < 0) {
		tally->refused[call - calls]++;
		return;
	}
	tally->accepted[call - calls]++;
	tally->breaches += !is_root && needs_root(call, &object);
	if (call->command == PERFCTR_SET_OPEN)
		keep_set(result, &object.config);
	if (call->command == PERFCTR_PERF_OPEN)
		keep(PERF_FILE, result);
	if (call->command == VPERFCTR_CREAT || call->command == VPERFCTR_OPEN)
		keep(CLASSIC_FILE, result);
}

static void try_inspection(void)
{
	unsigned int place = below(NR_FILES);

	if (files[SET_FILE][place] >= 0)
		inspect(&(struct known_set){ files[SET_FILE][place],
					     configs[place] });
}

static void try_scene(void)
{
	struct known_set set;

	scene_play(tally->scenes++, files[DEVICE_FILE][0], &set);
	if (set.fd >= 0)
		keep_set(set.fd, &set.config);
}

/* So that the sets have something to count, sample and record. */
static void cause_events(void)
{
	cause_instructions(500 + 500 * below(sim_is_present() ? 2000 : 400));
	work_faults(1 + below(4));
	worker_run(&bystander, 0);
}

static void try_mapping(void)
{
	struct pollfd file = { files[below(NR_FILE_KINDS)][below(NR_FILES)] };
	size_t page = getpagesize(), length = page * ONE_OF(1, 1, 2, 17, 18);
	int protection = ONE_OF(PROT_READ, PROT_READ | PROT_WRITE);
	struct perfctr_ring *ring;

	poll(&file, 1, 0);
	tally->reads += read(file.fd, buffer + BUFFER_WORDS - ONE_OF(1, 256),
			     ONE_OF(1024, below(64))) > 0;
	ring = mmap(NULL, length, protection,
		    MAP_POPULATE | ONE_OF(MAP_SHARED, MAP_SHARED, MAP_PRIVATE),
		    file.fd,
		    page * ONE_OF(0, 0, PERFCTR_PGOFF_PAGE, PERFCTR_PGOFF_RING,
				  PERFCTR_PGOFF_RING, PERFCTR_PGOFF_PAUSE,
				  odd_word()));
	if (ring == MAP_FAILED)
		return;
	deed_note(DEED_MAP, true);
	if (protection & PROT_WRITE) {
		ring->paused = one_in(4);
		ring->stopped = one_in(8);
		ring->follows_any = one_in(2);
		ring->tail = ONE_OF(odd_word(), any_number());
	}
	if (one_in(4))
		MUST(mremap(ring, length, 2 * length, MREMAP_MAYMOVE) ==
		     MAP_FAILED);
	munmap(ring, length);
}

static void try_netlink(void)
{
	struct family_request request = family_request(family, below(4));
	int *socket = &sockets[below(ARRAY_SIZE(sockets))];
	unsigned int i;

	if (one_in(8)) {
		close(*socket);
		*socket = family_socket();
	}
	if (one_in(2)) {
		for (i = 0; i < ARRAY_SIZE(request.attributes); i++)
			request.attributes[i] = below(12) << 16 | below(20);
		request.header.nlmsg_len = below(sizeof(request) + 8);
		request.header.nlmsg_flags ^= 1U << below(16);
		request.generic.version = odd_word();
	}
	send(*socket, &request, ONE_OF(sizeof(request), below(sizeof(request))),
	     0);
	if (!one_in(4))
		tally->replies += !family_drain(*socket);
}

static void take_step(void)
{
	if (one_in(64) && can_afford(32))
		try_scene();
	if (one_in(32) && can_afford(4))
		try_inspection();
	if (one_in(32) && can_afford(4))
		cause_events();

	if (one_in(16) && can_afford(2))
		try_mapping();
	else if (one_in(16) && can_afford(4))
		try_netlink();
	else
		try_ioctl();
}

static void run_process(uint64_t seed)
{
	unsigned int i;

	chance_seed(seed);
	if (!is_root)
		become_user(USER_ID);
	worker_fork(&bystander);
	memset(files, -1, sizeof(files));
	for (i = 0; i < NR_FILES; i++) {
		files[DEVICE_FILE][i] = device_open();
		cgroups[i] = cgroup_open_any();
	}
	for (i = 0; i < ARRAY_SIZE(sockets); i++)
		sockets[i] = family_socket();
	for (i = 0; i < CALLS_PER_PROCESS; i++, tally->calls++)
		take_step();
	kill(bystander.tid, SIGKILL);
	exit_status(bystander.tid);
}

static bool went_deep(void)
{
	bool deep = tally->reads && tally->replies;

	for (unsigned int i = 0; i < ARRAY_SIZE(calls); i++)
		deep &= tally->refused[i] &&
			(tally->accepted[i] ||
			 calls[i].traits & MAY_NEVER_SUCCEED);
	return deep;
}

static void print_tally(void)
{
	ksft_print_msg("%9s %9s\n", "accepted", "refused");
	for (unsigned int i = 0; i < ARRAY_SIZE(calls); i++)
		ksft_print_msg("%9lu %9lu %s\n", tally->accepted[i],
			       tally->refused[i], calls[i].name);
	deeds_print();
	ksft_print_msg("%lu calls\n", tally->calls);
}

static int supervise(unsigned long total, uint64_t seed)
{
	int status = 0, probes[2];
	unsigned int turn;
	pid_t child;

	hold_software_events();
	hold_probes(probes);
	for (turn = 0;
	     !status &&
	     tally->calls < total + (tally->is_deep ? 0 : EXTRA_CALLS);
	     turn++) {
		is_root = turn % 2;
		child = fork();
		if (!child) {
			run_process(seed << 32 | turn);
			_exit(0);
		}
		status = exit_status(child);
		tally->is_deep = went_deep() && !deeds_missing();
		if (!(tally->calls % 100000))
			ksft_print_msg("%lu calls so far\n", tally->calls);
	}
	return status;
}

int main(int argc, char **argv)
{
	size_t size = BUFFER_WORDS * sizeof(*buffer);
	sigset_t all;
	pid_t child;
	int status;

	if (argc < 2)
		ksft_exit_fail_msg("usage: fuzzer CALLS [SEED]\n");
	ksft_print_header();
	ksft_set_plan(5);
	tally = shared_memory(sizeof(*tally));
	buffer = shared_memory(size + getpagesize());
	MUST(!mprotect(buffer + BUFFER_WORDS, getpagesize(), PROT_NONE));
	deeds_expect(NR_COMMON_DEEDS);
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	/* Emulated interrupts are slow. */
	module_reload("min_period=100000 max_sample_rate=100");
	family = family_find();

	/* Whatever thread id comes up, it is one of the fuzzer's own. */
	MUST(!unshare(CLONE_NEWPID));
	child = fork();
	if (!child)
		_exit(supervise(atol(argv[1]), argc > 2 ? atoi(argv[2]) : 1));
	status = exit_status(child);
	ksft_test_result(!status, "the callers ended with status %d\n", status);
	print_tally();
	ksft_test_result(went_deep(), "each call was accepted and refused\n");
	ksft_test_result(!deeds_missing(), "every operation took part\n");
	ksft_test_result(!tally->breaches, "a user got no privilege\n");
	ksft_test_result(EVENTUALLY(!module_references()), "nothing is left\n");
	cgroup_remove_all();
	module_reload("");
	ksft_finished();
}
