// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <linux/perfctr_ring.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "actor.h"
#include "cgroup.h"
#include "chance.h"
#include "deeds.h"
#include "family.h"
#include "scenes.h"

#define NR_HOLDINGS 4
#define LIFE_STEPS 400
#define RING_BYTES (PERFCTR_RING_MIN_KB * 1024)

/* A child gets a copy, so that two work on the same object at once. */
struct holding {
	enum {
		NOTHING,
		SET,
		CLASSIC,
		LIBRARY,
		GLOBAL,
		DESCRIPTOR,
		SUBSCRIPTION
	} kind;
	int fd;
	/* Of a descriptor: another in its group, or 0. */
	int sibling;
	bool has_ring;
	/* Of a set. */
	struct perfctr_set_config config;
	uint32_t *pause_flag;
	struct perfctr_set *set;
	struct gperfctr *global;
	void *mapping;
	size_t length;
	uint64_t last[4];
};

struct actor {
	struct holding holdings[NR_HOLDINGS];
	uint64_t seed;
	/* Only the first generation has children, and it bounds their lives. */
	bool is_child;
};

static struct stage *stage;

static void play(struct actor *actor);

static pid_t someone(void)
{
	return stage->threads[below(STAGE_THREADS)];
}

static void note(struct holding *holding, unsigned int event, uint64_t value)
{
	if (value < holding->last[event]) {
		printf("# event %u of kind %d fell from %lu to %lu\n", event,
		       holding->kind, holding->last[event], value);
		abort();
	}
	holding->last[event] = value;
}

static void unmap(struct holding *holding)
{
	if (holding->mapping)
		MUST(!munmap(holding->mapping, holding->length));
	holding->mapping = NULL;
}

static void release(struct holding *holding)
{
	if (holding->kind == LIBRARY)
		perfctr_set_close(holding->set);
	else if (holding->kind == GLOBAL)
		gperfctr_close(holding->global);
	else if (holding->kind != NOTHING)
		close(holding->fd);
	if (holding->sibling)
		close(holding->sibling);
	if (holding->pause_flag)
		MUST(!munmap(holding->pause_flag, getpagesize()));
	unmap(holding);
	*holding = (struct holding){};
}

static void control(struct holding *holding)
{
	struct vperfctr_control control = any_control();

	deed_note(DEED_CONTROL, !_vperfctr_control(holding->fd, &control));
}

static bool open_global(struct holding *holding)
{
	struct gperfctr_cpu_control control = {
		.cpu = below(2),
		.cpu_control = control_of(below(2)).cpu_control,
	};

	holding->global = gperfctr_open();
	if (!holding->global)
		return false;
	gperfctr_control(holding->global, &control);
	gperfctr_start(holding->global, 0);
	return true;
}

/* Its target is the same half of the time, so that it can join. */
static void add_sibling(struct holding *holding, int device)
{
	struct perfctr_perf_open request =
		any_descriptor(someone(), holding->fd);
	int fd = ioctl(device, PERFCTR_PERF_OPEN, &request);

	if (fd < 0)
		return;
	if (holding->sibling)
		close(holding->sibling);
	holding->sibling = fd;
	deed_note(DEED_JOIN, true);
}

static void open_descriptor(struct holding *holding, int device)
{
	struct perfctr_perf_open request = any_descriptor(someone(), -1);

	holding->fd = ioctl(device, PERFCTR_PERF_OPEN, &request);
	holding->has_ring = request.event.period;
	if (holding->fd < 0)
		return;
	fcntl(holding->fd, F_SETSIG, SIGURG);
	fcntl(holding->fd, F_SETOWN, getpid());
	fcntl(holding->fd, F_SETFL, O_ASYNC);
	add_sibling(holding, device);
}

static void use_descriptor(struct holding *holding)
{
	int fd = holding->sibling && one_in(2) ? holding->sibling : holding->fd;
	int device = one_in(3) ? open(DEVICE, O_RDONLY | O_CLOEXEC) : -1;
	uint64_t words[3 + 3 * PERFCTR_SET_MAX_EVENTS];

	if (device >= 0) {
		add_sibling(holding, device);
		if (one_in(4))
			ioctl(device, PERFCTR_PERF_SWITCH,
			      &(struct perfctr_perf_switch){ 0, below(2) });
		close(device);
		return;
	}
	ioctl(fd,
	      ONE_OF(PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_ENABLE,
		     PERF_EVENT_IOC_DISABLE, PERF_EVENT_IOC_RESET,
		     PERF_EVENT_IOC_REFRESH),
	      below(2));
	if (one_in(8))
		ioctl(fd, PERF_EVENT_IOC_PERIOD,
		      &(uint64_t){ TIMER_NS + below(TIMER_NS) });
	words[0] = 0;
	MUST(read(fd, words, sizeof(words)) >= 0);
	/* A reset forbids a test for growth, but not one for a negative count. */
	MUST((int64_t)words[0] >= 0);
}

static void open_set(struct holding *holding, int device)
{
	struct known_set set = { .config = any_set(someone()) };

	if (one_in(3))
		scene_play(stage->next_scene++, device, &set);
	else
		set.fd = set_open_on(device, &set.config);
	holding->fd = set.fd;
	holding->config = set.config;
	holding->has_ring = set.config.ring_kb;
}

static bool open_kind(struct holding *holding, int device)
{
	static const char *const names[] = { "tsc", "instructions",
					     "instructions,cycles,tsc",
					     "instructions,faults" };

	switch (holding->kind) {
	case SET:
		open_set(holding, device);
		break;
	case CLASSIC:
		holding->fd = ioctl(device,
				    ONE_OF(VPERFCTR_CREAT, VPERFCTR_OPEN),
				    ONE_OF(0, someone()));
		control(holding);
		break;
	case LIBRARY:
		holding->set = perfctr_set_open(names[below(4)], NULL);
		return holding->set;
	case GLOBAL:
		return open_global(holding);
	case DESCRIPTOR:
		open_descriptor(holding, device);
		break;
	default:
		holding->fd = family_socket();
		family_ask(holding->fd, family_find(), PERFCTR_CMD_SUBSCRIBE);
	}
	return holding->fd >= 0;
}

static void acquire(struct holding *holding)
{
	int device = open(DEVICE, O_RDONLY | O_CLOEXEC);

	/* The module comes and goes. */
	if (device < 0)
		return;
	holding->kind = ONE_OF(SET, SET, SET, SET, CLASSIC, CLASSIC, LIBRARY,
			       LIBRARY, GLOBAL, DESCRIPTOR, DESCRIPTOR,
			       DESCRIPTOR, DESCRIPTOR, SUBSCRIPTION);
	if (open_kind(holding, device))
		deed_note(DEED_OPEN, true);
	else
		*holding = (struct holding){};
	close(device);
}

/* The mapping outlives this call, so that forks, execs and kills meet it. */
static void pause_or_resume(struct holding *holding)
{
	size_t page = getpagesize();

	if (!holding->pause_flag)
		holding->pause_flag = mmap(NULL, page, PROT_READ | PROT_WRITE,
					   MAP_SHARED, holding->fd,
					   PERFCTR_PGOFF_PAUSE * page);
	MUST(holding->pause_flag != MAP_FAILED);
	*holding->pause_flag = ONE_OF(0, 1, PERFCTR_PAUSE_UNSET);
}

static void map(struct holding *holding)
{
	bool ring = holding->has_ring;
	unsigned int page = holding->kind == DESCRIPTOR ? 0 :
			    ring			? PERFCTR_PGOFF_RING :
							  below(2);
	char *mapping;

	unmap(holding);
	holding->length = getpagesize() + ring * RING_BYTES;
	mapping = mmap(NULL, holding->length, PROT_READ | ring * PROT_WRITE,
		       MAP_SHARED | MAP_POPULATE, holding->fd,
		       page * getpagesize());
	if (mapping == MAP_FAILED)
		return;
	holding->mapping = mapping;
	deed_note(DEED_MAP, true);
	if (ring && holding->kind == SET)
		pause_or_resume(holding);
}

static void read_set(struct holding *holding)
{
	uint64_t values[PERFCTR_SET_MAX_EVENTS] = {};
	struct perfctr_set_state state;
	unsigned int i;

	if (one_in(2)) {
		MUST(ioctl(holding->fd, PERFCTR_SET_VALUES, values) >= 0);
	} else {
		state = inspect(
			&(struct known_set){ holding->fd, holding->config });
		for (i = 0; i < state.nr_events; i++)
			values[i] = state.counts[i].value;
	}
	for (i = 0; i < 3; i++)
		note(holding, i, values[i]);
	ioctl(holding->fd, one_in(32) ? PERFCTR_SET_END : PERFCTR_SET_REARM);
}

static void read_library(struct holding *holding)
{
	unsigned int turn, i;
	uint64_t values[3];

	deed_note(DEED_FAST_READ, perfctr_set_is_fast(holding->set) == 1);
	for (turn = 0; turn < 10; turn++) {
		if (one_in(4))
			MUST(ioctl(perfctr_set_fd(holding->set),
				   PERFCTR_SET_VALUES, values) >= 0);
		else
			MUST(perfctr_set_read(holding->set, values) >= 0);
		for (i = 0; i < perfctr_set_size(holding->set); i++)
			if (values[i] != PERFCTR_NO_VALUE)
				note(holding, i, values[i]);
	}
}

static void use_classic(struct holding *holding)
{
	struct perfctr_sum_ctrs sum;

	if (one_in(4))
		control(holding);
	else
		ioctl(holding->fd,
		      one_in(16) ? VPERFCTR_UNLINK : VPERFCTR_IRESUME);
	if (_vperfctr_read_sum(holding->fd, &sum))
		return;
	note(holding, 0, sum.pmc[0]);
	note(holding, 1, sum.pmc[1]);
	note(holding, 2, sum.tsc);
}

static void read_global(struct holding *holding)
{
	struct gperfctr_cpu_state state = { .cpu = below(2) };

	if (gperfctr_read(holding->global, &state) < 0)
		return;
	note(holding, 2 * state.cpu, state.sum.tsc);
	note(holding, 2 * state.cpu + 1, state.sum.pmc[0]);
}

static void use(struct holding *holding)
{
	if (holding->kind == NOTHING)
		acquire(holding);
	else if (one_in(10))
		release(holding);
	else if (holding->kind == LIBRARY)
		read_library(holding);
	else if (holding->kind == GLOBAL)
		read_global(holding);
	else if (holding->kind == SUBSCRIPTION)
		family_ask(holding->fd, family_find(), PERFCTR_CMD_LIST);
	else if (one_in(4))
		map(holding);
	else if (holding->kind == SET)
		read_set(holding);
	else if (holding->kind == DESCRIPTOR)
		use_descriptor(holding);
	else
		use_classic(holding);
}

static void cause_events(void)
{
	struct pmusim_burst burst = {
		.count = below(1000000),
		.code = ONE_OF(PMUSIM_INSTRUCTIONS, PMUSIM_CYCLES),
		.flags = ONE_OF(0, 0, PMUSIM_NMI, PMUSIM_NMI, PMUSIM_LATE),
		.cpu = PMUSIM_THIS_CPU,
	};

	work_faults(1 + below(20));
	loop_nops(500 + 500 * below(400));
	if (!sim_is_present())
		return;
	if (burst.flags & PMUSIM_NMI)
		burst.cpu = below(2);
	/* This fails if the CPU is offline. */
	ioctl(sim_fd(), PMUSIM_COUNT, &burst);
}

static void *play_in_thread(void *actor)
{
	play(actor);
	free(actor);
	return NULL;
}

static void start_child(struct actor *actor)
{
	struct actor child = { .seed = any_number(), .is_child = true }, *copy;
	pthread_t thread;

	if (one_in(2)) {
		copy = malloc(sizeof(*copy));
		*copy = child;
		errno = pthread_create(&thread, NULL, play_in_thread, copy);
		/*
		 * The kernel refuses while another thread is in an exec. As with perf, a
		 * hybrid CPU's driver does so if an event's only CPU is offline.
		 */
		MUST(errno == EAGAIN || errno == ENOENT ||
		     (!errno && !pthread_detach(thread)));
	} else if (!fork()) {
		memcpy(child.holdings, actor->holdings, sizeof(child.holdings));
		/* As in perf, these mappings are not copied. */
		for (int i = 0; i < NR_HOLDINGS; i++)
			if (child.holdings[i].kind == DESCRIPTOR)
				child.holdings[i].mapping = NULL;
		play(&child);
		_exit(0);
	}
	deed_note(DEED_FORK, true);
}

static void migrate(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(below(guest_nr_cpus()), &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

static void kill_someone(void)
{
	pid_t victim = someone();

	deed_note(DEED_KILL, victim && !kill(victim, SIGKILL));
}

static void play(struct actor *actor)
{
	unsigned int steps;

	chance_seed(actor->seed);
	stage->threads[below(STAGE_THREADS)] = gettid();
	for (steps = below(actor->is_child ? LIFE_STEPS / 10 : LIFE_STEPS);
	     steps; steps--) {
		if (one_in(50) && !actor->is_child)
			start_child(actor);
		else if (one_in(300))
			kill_someone();
		else if (one_in(150))
			cgroup_move(ONE_OF(0, someone()));
		else if (one_in(150))
			cgroup_remove_any();
		else if (one_in(20))
			migrate();
		else if (one_in(4))
			cause_events();
		else
			use(&actor->holdings[below(NR_HOLDINGS)]);
	}
	if (one_in(3)) {
		deed_note(DEED_EXEC, true);
		exec_work(WORK_PROGRAM, 0);
	}
}

static void on_overflow(int signo)
{
	(void)signo;
	deed_note(DEED_SIGNAL, true);
}

void actor_run(struct stage *shared, uint64_t seed)
{
	struct actor actor = { .seed = seed };

	stage = shared;
	chance_seed(~seed);
	signal(SIGUSR1, on_overflow);
	signal(SIGURG, on_overflow);
	if (one_in(4))
		become_user(USER_ID);
	play(&actor);
	_exit(0);
}
