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

#include "chance.h"
#include "codec/marshal.h"
#include "family.h"
#include "kselftest.h"

#define NR_FILES 4
#define BUFFER_WORDS 8192
/* Then a new process takes over, so that exits and inheritance have a turn. */
#define CALLS_PER_PROCESS 2000

enum file_kind {
	DEVICE_FILE,
	CLASSIC_FILE,
	SET_FILE,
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

static const struct call {
	unsigned int command;
	enum file_kind file;
	const struct perfctr_layout *layout;
	bool needs_root;
} calls[] = {
	{ PERFCTR_ABI, DEVICE_FILE },
	{ PERFCTR_INFO, CLASSIC_FILE },
	{ PERFCTR_CPUS, DEVICE_FILE },
	{ PERFCTR_CPUS_FORBIDDEN, CLASSIC_FILE },
	{ PERFCTR_MACHINE, DEVICE_FILE },
	{ VPERFCTR_CREAT, DEVICE_FILE },
	{ VPERFCTR_OPEN, DEVICE_FILE },
	{ VPERFCTR_READ_SUM, CLASSIC_FILE },
	{ VPERFCTR_UNLINK, CLASSIC_FILE },
	{ VPERFCTR_CONTROL, CLASSIC_FILE, &vperfctr_control_layout },
	{ VPERFCTR_IRESUME, CLASSIC_FILE },
	{ VPERFCTR_READ_CONTROL, CLASSIC_FILE },
	{ VPERFCTR_READ_CHILDREN, CLASSIC_FILE },
	{ VPERFCTR_READ_STATUS, CLASSIC_FILE },
	{ GPERFCTR_CONTROL, DEVICE_FILE, &gperfctr_cpu_control_layout, true },
	{ GPERFCTR_READ, DEVICE_FILE, &gperfctr_cpu_state_only_cpu_layout,
	  true },
	{ GPERFCTR_STOP, DEVICE_FILE, NULL, true },
	{ GPERFCTR_START, DEVICE_FILE, NULL, true },
	{ PERFCTR_SET_OPEN, DEVICE_FILE, &perfctr_set_config_layout },
	{ PERFCTR_SET_OPEN, DEVICE_FILE, &perfctr_set_config_layout },
	{ PERFCTR_SET_READ, SET_FILE, &perfctr_set_query_layout },
	{ PERFCTR_SET_VALUES, SET_FILE },
	{ PERFCTR_SET_REARM, SET_FILE },
	{ PERFCTR_SET_ROWS, SET_FILE },
	{ PERFCTR_SET_END, SET_FILE },
	{ PERFCTR_PERF_OPEN, DEVICE_FILE },
	{ PERFCTR_PERF_OPEN, DEVICE_FILE },
	{ PERFCTR_PERF_OPEN, DEVICE_FILE },
	{ PERFCTR_PERF_SWITCH, DEVICE_FILE },
	{ PERF_EVENT_IOC_ENABLE, PERF_FILE },
	{ PERF_EVENT_IOC_DISABLE, PERF_FILE },
	{ PERF_EVENT_IOC_RESET, PERF_FILE },
	{ PERF_EVENT_IOC_REFRESH, PERF_FILE },
	{ PERF_EVENT_IOC_PERIOD, PERF_FILE },
	{ PERF_EVENT_IOC_ID, PERF_FILE },
};

static struct tally {
	unsigned long calls;
	unsigned long accepted[ARRAY_SIZE(calls)];
	unsigned long refused[ARRAY_SIZE(calls)];
	unsigned long mappings, reads, replies, breaches;
} * tally;

static int files[NR_FILE_KINDS][NR_FILES], sockets[2], family;
/* An inaccessible page follows it. */
static uint32_t *buffer;
static struct worker bystander;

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

	if (call->command == PERFCTR_PERF_SWITCH) {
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

	*object = (union object){};
	if (call->command == VPERFCTR_CREAT || call->command == VPERFCTR_OPEN)
		return ONE_OF(0, 0, bystander.tid, -1, 1 << 30);
	if (call->command == GPERFCTR_START ||
	    (call->file == PERF_FILE && !_IOC_DIR(call->command)))
		return ONE_OF(0, 0, odd_word());
	buffer[0] = 1;
	buffer[1] = BUFFER_WORDS - 2;
	if (call->layout) {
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
		return call->needs_root;
	for (i = 0; i < config->nr_events; i++)
		if (config->events[i].flags & PERFCTR_EVENT_KERNEL)
			return true;
	return config->target == PERFCTR_TARGET_CPUS ||
	       config->pid == (unsigned int)bystander.tid;
}

static void keep(enum file_kind kind, int fd)
{
	int *place = &files[kind][below(NR_FILES)];

	close(*place);
	*place = fd;
}

static void try_ioctl(void)
{
	unsigned int index = below(ARRAY_SIZE(calls));
	const struct call *call = &calls[index];
	int fd = files[one_in(16) ? below(NR_FILE_KINDS) : call->file]
		      [below(NR_FILES)];
	union object object;
	int result = ioctl(fd, call->command, argument_for(call, &object));

	if (result < 0) {
		tally->refused[index]++;
		return;
	}
	tally->accepted[index]++;
	tally->breaches += geteuid() && needs_root(call, &object);
	if (call->command == PERFCTR_SET_OPEN)
		keep(SET_FILE, result);
	if (call->command == PERFCTR_PERF_OPEN)
		keep(PERF_FILE, result);
	if (call->command == VPERFCTR_CREAT || call->command == VPERFCTR_OPEN)
		keep(CLASSIC_FILE, result);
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
		    file.fd, page * ONE_OF(0, 1, 2, 2, odd_word()));
	if (ring == MAP_FAILED)
		return;
	tally->mappings++;
	if (protection & PROT_WRITE) {
		ring->paused = one_in(4);
		ring->tail = ONE_OF(odd_word(), any_number());
	}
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

static void run_process(uint64_t seed, bool as_root)
{
	unsigned int i;

	chance_seed(seed);
	if (!as_root)
		become_user(USER_ID);
	worker_fork(&bystander);
	memset(files, -1, sizeof(files));
	for (i = 0; i < NR_FILES; i++)
		files[DEVICE_FILE][i] = device_open();
	for (i = 0; i < ARRAY_SIZE(sockets); i++)
		sockets[i] = family_socket();
	for (i = 0; i < CALLS_PER_PROCESS; i++, tally->calls++) {
		if (one_in(16))
			try_mapping();
		else if (one_in(16))
			try_netlink();
		else
			try_ioctl();
		if (sim_is_present() && one_in(16))
			sim_count(PMUSIM_INSTRUCTIONS, below(1000000));
	}
	kill(bystander.tid, SIGKILL);
	exit_status(bystander.tid);
}

static bool went_deep(void)
{
	bool deep = tally->mappings && tally->reads && tally->replies;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(calls); i++) {
		ksft_print_msg("ioctl %u: %lu accepted, %lu refused\n",
			       _IOC_NR(calls[i].command), tally->accepted[i],
			       tally->refused[i]);
		/* Resuming needs an overflow, which is the torture's job. */
		deep &= tally->refused[i] &&
			(tally->accepted[i] ||
			 calls[i].command == VPERFCTR_IRESUME);
	}
	ksft_print_msg("%lu calls\n", tally->calls);
	return deep;
}

static int supervise(unsigned long total, uint64_t seed)
{
	unsigned int turn;
	int status = 0;
	pid_t child;

	for (turn = 0; tally->calls < total && !status; turn++) {
		child = fork();
		if (!child) {
			run_process(seed << 32 | turn, turn % 2);
			_exit(0);
		}
		status = exit_status(child);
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
	ksft_set_plan(4);
	tally = shared_memory(sizeof(*tally));
	buffer = shared_memory(size + getpagesize());
	MUST(!mprotect(buffer + BUFFER_WORDS, getpagesize(), PROT_NONE));
	family = family_find();
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	/* Emulated interrupts are slow. */
	module_reload("min_period=100000 max_sample_rate=100");

	/* Whatever thread id comes up, it is one of the fuzzer's own. */
	MUST(!unshare(CLONE_NEWPID));
	child = fork();
	if (!child)
		_exit(supervise(atol(argv[1]), argc > 2 ? atoi(argv[2]) : 1));
	status = exit_status(child);
	ksft_test_result(!status, "the callers ended with status %d\n", status);
	ksft_test_result(went_deep(), "each call was accepted and refused\n");
	ksft_test_result(!tally->breaches, "a user got no privilege\n");
	ksft_test_result(EVENTUALLY(!module_references()), "nothing is left\n");
	module_reload("");
	ksft_finished();
}
