// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * usage: torture SECONDS CYCLE-SECONDS [SEED]
 *
 * Everything at once, on several CPUs. Each cycle ends by killing every actor
 * and unloading the module as soon as it lets itself be. SECONDS are real ones,
 * and a cycle's are the guest's, which may be much longer. Set PARALLEL in the
 * environment if the emulator's CPUs run at once.
 */
#include <linux/perfctr_ring.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#include "actor.h"
#include "cgroup.h"
#include "chance.h"
#include "deeds.h"
#include "kselftest.h"
#include "patching.h"

#define NR_ACTORS 4
#define SUID_DUMPABLE "/proc/sys/fs/suid_dumpable"

static struct stage *stage;
static unsigned long nr_crashes, nr_leftovers, nr_hotplugs, nr_calm_cycles;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

/* The guest's own clock counts instructions, but this one is the host's. */
static long long real_seconds(void)
{
	return file_number("/sys/class/rtc/rtc0/since_epoch");
}

/* Takes counters from under the actors, and gives them back. */
static _Noreturn void run_rival(void)
{
	int fds[PERFCTR_SET_MAX_EVENTS];
	unsigned int i, count;

	for (;;) {
		count = one_in(8) ? nr_counters() + 1 : 1;
		for (i = 0; i < count; i++)
			fds[i] = perf_open(PERF_TYPE_HARDWARE,
					   PERF_COUNT_HW_INSTRUCTIONS, -1,
					   below(guest_nr_cpus()));
		usleep(below(50000));
		while (count--)
			close(fds[count]);
		usleep(below(50000));
	}
}

/* The rival leads the process group, so that one signal ends them all. */
static pid_t spawn(pid_t group)
{
	uint64_t seed = any_number();
	pid_t child = fork();

	MUST(child >= 0);
	setpgid(child, group);
	if (child)
		return child;
	if (group)
		actor_run(stage, seed);
	run_rival();
}

static pid_t reap(int flags)
{
	int status;
	pid_t child = waitpid(-1, &status, flags);

	if (child > 0 && status && WTERMSIG(status) != SIGKILL) {
		ksft_print_msg("an actor ended with status %#x\n", status);
		nr_crashes++;
	}
	return child;
}

static void plug(bool online)
{
	guest_set_online(guest_nr_cpus() - 1, online);
}

/* The first ring patches the kernel too, so it is opened before the actors start. */
static void attach_sampling_hooks(void)
{
	struct perfctr_set_config config = config_of(SOFTWARE(PAGE_FAULTS), 1);

	config.events[0].period = 1;
	config.ring_kb = PERFCTR_RING_MIN_KB;
	close(set_start(&config));
}

static double up_to(double seconds)
{
	return seconds * below(1000) / 1000;
}

/* A rest after an upset, so that the actors get most of a slow machine too. */
static double rested_from(double start)
{
	return now() + 4 * (now() - start);
}

/* Each upset returns when the next of its kind is due. */
static double reload_if_unused(void)
{
	double start = now();

	if (!syscall(SYS_delete_module, "perfctr", O_NONBLOCK))
		MUST(!module_load(""));
	return rested_from(start);
}

static double hotplug(bool online)
{
	double start = now();

	plug(online);
	nr_hotplugs++;
	return rested_from(start) + up_to(online ? 1.5 : 0.15);
}

static void run_cycle(double seconds)
{
	pid_t actors[NR_ACTORS] = {}, group, ended;
	double time, end, next_hotplug, next_reload = 0;
	unsigned long earlier_hotplugs = nr_hotplugs;
	int probes[2] = { -1, -1 };
	bool online = true;
	unsigned int i;

	/* With 1 it is the module that stops a count at a set-id exec, and not perf. */
	MUST(!file_write(SUID_DUMPABLE, "%u", below(2)));
	attach_sampling_hooks();
	if (getenv("PARALLEL"))
		hold_probes(probes);
	group = spawn(0);
	time = now();
	end = time + seconds;
	/* Before the end, so that no cycle goes without one. */
	next_hotplug = time + up_to(seconds / 2);
	do {
		for (i = 0; i < NR_ACTORS; i++)
			actors[i] = actors[i] ?: spawn(group);
		usleep(20000);
		while ((ended = reap(WNOHANG)) > 0)
			for (i = 0; i < NR_ACTORS; i++)
				actors[i] = actors[i] == ended ? 0 : actors[i];
		time = now();
		if (time >= next_hotplug)
			next_hotplug = hotplug(online = !online);
		if (time >= next_reload)
			next_reload = reload_if_unused();
	} while (time < end);
	nr_calm_cycles += nr_hotplugs == earlier_hotplugs;
	kill(-group, SIGKILL);
	close(probes[0]);
	close(probes[1]);
	module_unload();
	while (reap(0) > 0)
		;
	if (sim_is_present())
		nr_leftovers += !EVENTUALLY(!ioctl(sim_fd(), PMUSIM_NR_EVENTS));
	memset(stage->threads, 0, sizeof(stage->threads));
	MUST(!module_load(""));
	plug(true);
}

static void report(unsigned int cycles, long long seconds)
{
	deeds_print();
	ksft_print_msg("%lu hotplugs and %u load cycles in %lld seconds\n",
		       nr_hotplugs, cycles, seconds);
	ksft_test_result(!deeds_missing(), "every operation took part\n");
	ksft_test_result(!nr_calm_cycles, "a CPU left in every cycle\n");
	ksft_test_result(!nr_crashes, "no total decreased, no actor crashed\n");
	ksft_test_result(!nr_leftovers && !module_references(),
			 "nothing is left\n");
}

int main(int argc, char **argv)
{
	unsigned int cycles = 0, extra;
	long long start = real_seconds();

	if (argc < 3)
		ksft_exit_fail_msg(
			"usage: torture SECONDS CYCLE-SECONDS [SEED]\n");
	ksft_print_header();
	ksft_set_plan(4);
	chance_seed(argc > 3 ? atoi(argv[3]) : 1);
	stage = shared_memory(sizeof(*stage));
	deeds_expect(NR_DEEDS);
	MUST(!prctl(PR_SET_CHILD_SUBREAPER, 1));
	hold_software_events();
	for (; real_seconds() - start < atoi(argv[1]); cycles++)
		run_cycle(atof(argv[2]));
	/* A slow machine gets more time, in ever longer cycles. */
	for (extra = 0; extra < 50 && deeds_missing(); extra++) {
		ksft_print_msg("no %s yet: one more cycle\n", deeds_missing());
		run_cycle(2 + extra);
	}
	MUST(!file_write(SUID_DUMPABLE, "0"));
	cgroup_remove_all();
	report(cycles + extra, real_seconds() - start);
	ksft_finished();
}
