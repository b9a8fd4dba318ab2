// SPDX-License-Identifier: LGPL-2.1-or-later
#include "steering.h"

#include <string.h>
#include <unistd.h>

#include "cli/message.h"

/* A parent that has only just started the caller is still on its way to wait(). */
#define LEAST_DISTURBANCE_NS 1000000

int steering_open(struct steering *steering)
{
	if (handover_listen(&steering->socket, HANDOVER_COUNT))
		return fail("cannot make a socket for pause and resume: %m");
	return 0;
}

void steering_close(struct steering *steering)
{
	processes_free(&steering->run.callers);
	processes_free(&steering->run.bystanders);
	processes_free(&steering->run.disturbed);
}

static void note_disturbed(struct steering_run *run,
			   const struct process *process)
{
	if (!processes_have(&run->disturbed, process->pid))
		processes_append(&run->disturbed, process);
}

static void find_bystanders(struct steering_run *run, pid_t caller)
{
	struct processes all = launch_processes();

	for (struct process *one = all.items; one < all.items + all.count;
	     one++) {
		one->cpu_ns = process_cpu_ns(one->pid);
		if (!one->is_zombie && !process_descends_from(one->pid, caller))
			processes_append(&run->bystanders, one);
	}
	processes_free(&all);
}

/* One that has gone has no time, and so has run. */
static void check_bystanders(struct steering_run *run)
{
	for (size_t i = 0; i < run->bystanders.count; i++) {
		const struct process *one = &run->bystanders.items[i];

		if (process_cpu_ns(one->pid) - one->cpu_ns >
		    LEAST_DISTURBANCE_NS)
			note_disturbed(run, one);
	}
	processes_free(&run->bystanders);
}

static void set_paused(struct steering *steering, bool is_paused)
{
	struct steering_run *run = &steering->run;
	struct rusage usage;
	uint64_t now = now_ns();

	if (is_paused == run->is_paused)
		return;
	for (unsigned int i = 0; i < steering->nr_countings; i++)
		run->error = counting_toggle_pause(&steering->countings[i]) ?:
				     run->error;
	usage = target_usage(steering->target, run->launch).usage;
	run->is_paused = is_paused;
	run->was_paused = true;
	if (is_paused) {
		run->wall_start_ns = now;
		run->usage_start = usage;
		return;
	}
	run->wall_ns += now_ns() - run->wall_start_ns;
	usage_subtract(&usage, &run->usage_start);
	usage_add(&run->usage, &usage);
	check_bystanders(run);
}

/* Returns the caller's entry, which it takes off the list. */
static struct process take_caller(struct processes *callers, pid_t pid)
{
	struct process *end, *at, found = { .pid = pid };

	if (!processes_have(callers, pid) && !processes_add(callers, pid))
		return found;
	end = callers->items + callers->count--;
	for (at = callers->items; at->pid != pid; at++)
		;
	found = *at;
	memmove(at, at + 1, (end - at - 1) * sizeof(*at));
	return found;
}

static void obey(struct steering *steering, pid_t pid,
		 enum handover_request request)
{
	struct steering_run *run = &steering->run;
	struct processes *callers = &run->callers;
	struct process caller = take_caller(callers, pid);

	if (request != HANDOVER_LEAVE) {
		caller.cpu_ns = request == HANDOVER_PAUSE;
		for (size_t i = 0; i < callers->count; i++)
			if (callers->items[i].cpu_ns != caller.cpu_ns &&
			    !process_descends_from(pid, callers->items[i].pid))
				note_disturbed(run, &callers->items[i]);
		processes_append(callers, &caller);
	}
	if (request == HANDOVER_PAUSE && !run->is_paused &&
	    pid != run->command && steering->target->kind == TARGET_COMMAND)
		find_bystanders(run, pid);
	set_paused(steering, callers->count ?
				     callers->items[callers->count - 1].cpu_ns :
				     steering->starts_paused);
}

static void take_request(void *data)
{
	struct steering *steering = data;
	pid_t command = steering->run.command;
	struct ucred peer;
	int client = handover_accept(&steering->socket, &peer);
	unsigned char request;

	if (client < 0)
		return;
	/* Nothing of the command is left to count after its own end. */
	if ((peer.pid == command || launch_has_process(peer.pid)) &&
	    read(client, &request, 1) == 1 &&
	    request < HANDOVER_LEAVE + (peer.pid != command))
		obey(steering, peer.pid, request);
	close(client);
}

void steering_start(struct steering *steering, struct launch *launch)
{
	steering_close(steering);
	steering->run = (struct steering_run){
		.launch = launch,
		.command = launch->pid,
		.is_paused = steering->starts_paused,
		.was_paused = steering->starts_paused,
		.wall_start_ns = launch->started_ns,
	};
	for (unsigned int i = 0; i < steering->nr_countings; i++)
		steering->countings[i].is_paused = steering->starts_paused;
	if (!launch->pid)
		return;
	launch->on_request = take_request;
	launch->requests = steering;
	launch->requests_fd = steering->socket.listener;
}

uint64_t steering_paused_ns(const struct steering *steering, uint64_t now)
{
	const struct steering_run *run = &steering->run;

	return run->wall_ns + (run->is_paused && now > run->wall_start_ns ?
				       now - run->wall_start_ns :
				       0);
}

int steering_usage(struct steering *steering, struct run_usage *used)
{
	struct steering_run *run = &steering->run;
	const struct processes *callers = &run->callers;
	struct rusage paused;

	*used = target_usage(steering->target, run->launch);
	if (!run->was_paused)
		return 0;
	if (run->error)
		return fail("cannot read the counts at a pause: %s",
			    strerror(-run->error));
	paused = used->usage;
	if (run->is_paused)
		used->usage = run->usage_start;
	usage_subtract(&used->usage, &run->usage);
	usage_subtract(&paused, &used->usage);
	for (unsigned int i = 0; i < steering->nr_countings; i++)
		used->paused_ns += counting_paused_ns(&steering->countings[i]);
	if (used->scope == USAGE_CPUS)
		used->paused_ns = timeval_ns(paused.ru_utime) +
				  timeval_ns(paused.ru_stime);
	/* One that was killed never said that its pause was over. */
	for (size_t i = 0; !run->launch->pid && i < callers->count; i++)
		if (callers->items[i].pid != run->command &&
		    callers->items[i].cpu_ns && !steering->starts_paused)
			note_disturbed(run, &callers->items[i]);
	if (!run->launch->pid)
		check_bystanders(run);
	if (run->disturbed.count)
		processes_name(&run->disturbed, used->left_out);
	return 0;
}
