// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <linux/perfctr_ring.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "cgroup.h"
#include "chance.h"
#include "deeds.h"
#include "family.h"
#include "scenes.h"

#define FAULT_PERIOD 3

static bool begin(int device, struct known_set *set)
{
	set->fd = set_open_on(device, &set->config);
	return set->fd >= 0;
}

static void *do_little(void *unused)
{
	work_faults(1);
	return unused;
}

static bool run_thread(void)
{
	pthread_t thread;

	return !pthread_create(&thread, NULL, do_little, NULL) &&
	       !pthread_join(thread, NULL);
}

static bool begin_sampling(int device, struct known_set *set,
			   struct perfctr_set_event event, uint64_t period)
{
	set->config = config_of(event, 1);
	set->config.events[0].period = period;
	set->config.flags = PERFCTR_SET_MULTIPLEX |
			    ONE_OF(0, PERFCTR_SET_INHERIT);
	set->config.ring_kb = PERFCTR_RING_MIN_KB;
	set->config.sample_flags = PERFCTR_SAMPLE_STACK(1 + below(8)) |
				   ONE_OF(0, PERFCTR_SAMPLE_CALLCHAIN) |
				   ONE_OF(0, PERFCTR_SAMPLE_ENTRY);
	return begin(device, set);
}

static void copy_stacks(int device, struct known_set *set)
{
	if (!begin_sampling(device, set, HARDWARE(INSTRUCTIONS),
			    SHORTEST_PERIOD))
		return;
	cause_instructions(2 * SHORTEST_PERIOD);
	prctl(PR_SET_NAME, "sampled");
}

static void pause_samples(int device, struct known_set *set)
{
	size_t page = getpagesize();
	struct perfctr_ring *ring;
	uint32_t *flag;

	if (!begin_sampling(device, set, SOFTWARE(PAGE_FAULTS), FAULT_PERIOD))
		return;
	work_faults(2 * FAULT_PERIOD);
	ring = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, set->fd,
		    PERFCTR_PGOFF_RING * page);
	flag = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, set->fd,
		    PERFCTR_PGOFF_PAUSE * page);
	MUST(ring != MAP_FAILED && flag != MAP_FAILED);
	ring->follows_any = one_in(2);
	*flag = 1;
	work_faults(2 * FAULT_PERIOD);
	deed_note(DEED_PAUSE, ring->paused_events[0]);
	munmap(flag, page);
	munmap(ring, page);
}

static void record_switches(int device, struct known_set *set)
{
	set->config = config_of_switches();
	set->config.flags = PERFCTR_SET_INHERIT;
	if (begin(device, set))
		run_thread();
}

static void gain_a_row(int device, struct known_set *set)
{
	unsigned int before;

	set->config = config_of(HARDWARE(INSTRUCTIONS), 2);
	set->config.events[1].flags = PERFCTR_EVENT_GROUPED;
	set->config.target = PERFCTR_TARGET_PROCESS;
	set->config.flags = PERFCTR_SET_MULTIPLEX | PERFCTR_SET_INHERIT;
	if (!begin(device, set))
		return;
	before = set_state(set->fd, 0).nr_targets;
	run_thread();
	deed_note(DEED_THREAD_ROW, set_state(set->fd, 0).nr_targets > before);
}

static void change_cgroups(int device, struct known_set *set)
{
	set->config = config_by_cgroup(HARDWARE(INSTRUCTIONS));
	if (!begin(device, set))
		return;
	for (int i = 0; i < 3; i++)
		inspect(set);
	cgroup_move(0);
	cgroup_remove_any();
}

static void use_group_of_descriptors(int device, struct known_set *set)
{
	struct perfctr_perf_open request = { .event = SOFTWARE(PAGE_FAULTS),
					     .flags = PERFCTR_PERF_FD_CLOEXEC,
					     .read_format = PERF_FORMAT_GROUP,
					     .cpu = -1,
					     .group_fd = -1 };
	size_t size = 2 * getpagesize();
	struct perf_event_mmap_page *page;
	int fds[3], first = below(3);
	uint64_t words[4];

	(void)set;
	request.event.period = FAULT_PERIOD;
	fds[0] = request.group_fd = ioctl(device, PERFCTR_PERF_OPEN, &request);
	if (fds[0] < 0)
		return;
	request.event = HARDWARE(INSTRUCTIONS);
	for (int i = 1; i < 3; i++) {
		fds[i] = ioctl(device, PERFCTR_PERF_OPEN, &request);
		deed_note(DEED_JOIN, fds[i] >= 0);
	}
	page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fds[0], 0);
	MUST(page != MAP_FAILED);
	ioctl(fds[0], PERF_EVENT_IOC_REFRESH, below(3));
	work_faults(3 * FAULT_PERIOD);
	deed_note(DEED_DESCRIPTOR_SAMPLE, page->data_head);
	deed_note(DEED_GROUP_READ,
		  read(fds[0], words, sizeof(words)) > 0 && words[0] > 1);
	munmap(page, size);
	for (int i = 0; i < 3; i++)
		close(fds[(first + i) % 3]);
}

/* An exec with another effective id than the real one is a set-id exec. */
static _Noreturn void exec_at_gate(int gate[2], bool as_set_id)
{
	char byte;

	close(gate[1]);
	if (read(gate[0], &byte, 1) != 1 || (as_set_id && seteuid(USER_ID)))
		_exit(0);
	exec_work(WORK_PROGRAM, 0);
}

static void follow_exec(int device, struct known_set *set, bool as_set_id)
{
	struct perfctr_perf_open request = {
		.event = SOFTWARE(PAGE_FAULTS),
		.flags = PERFCTR_PERF_DISABLED | PERFCTR_PERF_ENABLE_ON_EXEC |
			 PERFCTR_PERF_FD_CLOEXEC,
		.cpu = -1,
		.group_fd = -1,
	};
	struct known_set starting, ending;
	int gate[2], descriptor, status;
	uint64_t value = 0;
	pid_t child;

	MUST(!pipe2(gate, O_CLOEXEC));
	child = fork();
	if (!child)
		exec_at_gate(gate, as_set_id);
	if (child < 0)
		goto out;
	set->config = config_of(HARDWARE(INSTRUCTIONS), 1);
	set->config.pid = request.pid = child;
	set->config.flags = PERFCTR_SET_MULTIPLEX;
	starting.config = set->config;
	starting.config.flags |= PERFCTR_SET_START_ON_EXEC;
	ending.config = one_in(2) ? set->config : config_of_switches();
	ending.config.pid = child;
	ending.config.flags |= PERFCTR_SET_END_ON_EXEC;
	begin(device, set);
	begin(device, &starting);
	begin(device, &ending);
	descriptor = ioctl(device, PERFCTR_PERF_OPEN, &request);
	MUST(write(gate[1], "", 1) == 1);
	status = exit_status(child);

	deed_note(DEED_DESCRIPTOR_EXEC,
		  read(descriptor, &value, sizeof(value)) > 0 && value);
	deed_note(DEED_END_ON_EXEC,
		  ending.fd >= 0 && inspect(&ending).ended && !status);
	deed_note(DEED_EXIT, set->fd >= 0 && !as_set_id && inspect(set).ended);
	if (starting.fd >= 0)
		inspect(&starting);
	close(descriptor);
	close(ending.fd);
	close(starting.fd);
out:
	close(gate[0]);
	close(gate[1]);
}

static void follow_plain_exec(int device, struct known_set *set)
{
	follow_exec(device, set, false);
}

static void follow_set_id_exec(int device, struct known_set *set)
{
	follow_exec(device, set, true);
}

static bool hears(int socket, int family, enum perfctr_command command)
{
	struct family_request start;

	while (recv(socket, &start, sizeof(start), 0) > 0)
		if (start.header.nlmsg_type == family &&
		    start.generic.cmd == command)
			return true;
	return false;
}

static void listen_and_list(int device, struct known_set *set)
{
	int family = family_find(), socket = family_socket();
	struct family_request list = family_request(family, PERFCTR_CMD_LIST);

	family_ask(socket, family, PERFCTR_CMD_SUBSCRIBE);
	set->config = config_of(TICKS, 1);
	begin(device, set);
	deed_note(DEED_NOTIFICATION,
		  hears(socket, family, PERFCTR_CMD_CREATED));
	send(socket, &list, list.header.nlmsg_len, 0);
	deed_note(DEED_LISTING, hears(socket, family, PERFCTR_CMD_LIST));
	close(socket);
}

void scene_play(unsigned int number, int device, struct known_set *set)
{
	static void (*const scenes[])(int device, struct known_set *set) = {
		copy_stacks,	   pause_samples,      record_switches,
		gain_a_row,	   change_cgroups,     use_group_of_descriptors,
		follow_plain_exec, follow_set_id_exec, listen_and_list,
	};

	set->fd = -1;
	scenes[number % (sizeof(scenes) / sizeof(*scenes))](device, set);
	if (set->fd >= 0)
		inspect(set);
}
