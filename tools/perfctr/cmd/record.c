// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr record: sample a command, a process or CPUs into perf.data. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/perfctr_ring.h>
#include <perfctr/sampling.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/output_name.h"
#include "cli/subcommand.h"
#include "count/counting.h"
#include "lib/util/handover.h"
#include "lib/util/output.h"
#include "run/attach.h"
#include "run/launch.h"
#include "run/target.h"
#include "sysfile.h"

#define NS_PER_MS 1000000
#define FIRST_DRAIN_MS 5
#define RATE_LIMIT "/sys/module/perfctr/parameters/max_sample_rate"
/* The module's timers go no faster, whatever its limit. */
#define HIGHEST_RATE 100000

struct record {
	const struct options *given;
	struct target target;
	struct perfctr_sampling_options options;
	uint64_t periods[PERFCTR_SET_MAX_EVENTS];
	struct perfctr_event_list *events; /* of -e, for messages */
	struct perfctr_recorder *recorder;
	struct handover pause_socket;
	struct launch launch;
};

static int check_options(const struct options *given,
			 const struct target *target)
{
	if (given->period && given->frequency)
		return fail_usage("-c and -F both set the rate; give one");
	if (!target->command && target->kind == TARGET_COMMAND)
		return fail_usage(
			"nothing to sample; give a command, -p or -a");
	if (target->nr_ids > 1)
		return fail_usage(
			"record samples one process; run one with its own -o for each pid, or use -a");
	if (given->paused && !target->command)
		return fail_usage(
			"--paused needs a command, since nothing else can resume");
	if (given->paused && given->delay_ms)
		return fail_usage(
			"--paused and -D both say when to start; give one");
	if (given->ring_kb & (given->ring_kb - 1))
		return fail_usage(
			"--ring-kb must be a power of two, like 4096");
	if (given->output && !strcmp(given->output, "-"))
		return fail_usage(
			"perf.data cannot stream; name a file, or /dev/stdout to get it at the end");
	return 0;
}

static void translate_options(struct record *record)
{
	static const unsigned int flags_of_targets[] = {
		[TARGET_COMMAND] = PERFCTR_SAMPLING_FROM_EXEC,
		[TARGET_CPUS] = PERFCTR_SAMPLING_WHOLE_CPUS,
	};
	const struct options *given = record->given;
	struct perfctr_sampling_options *options = &record->options;

	*options = (struct perfctr_sampling_options){
		.size = sizeof(*options),
		.file = given->output ?: "perf.data",
		.events = given->events,
		.periods = record->periods,
		.cpus = given->cpus,
		.frequency = given->frequency,
		.flags = flags_of_targets[record->target.kind],
		.ring_kb = given->ring_kb,
		.pid = given->pids.ids[0],
		.stack_kb = given->call_graph.stack_kb,
	};
	for (int i = 0; i < PERFCTR_SET_MAX_EVENTS; i++)
		record->periods[i] = given->period;
	if (given->frequency == FREQUENCY_MAX)
		options->frequency = MIN(
			sysfile_number(RATE_LIMIT, HIGHEST_RATE), HIGHEST_RATE);
	if (given->call_graph.method == CALL_GRAPH_DWARF)
		options->flags |= PERFCTR_SAMPLING_CALLCHAIN;
	if (given->call_graph.method == CALL_GRAPH_FP)
		options->flags |= PERFCTR_SAMPLING_FRAME_POINTERS;
	if (given->branches)
		options->flags |= PERFCTR_SAMPLING_BRANCHES;
	if (given->paused || given->delay_ms)
		options->flags |= PERFCTR_SAMPLING_PAUSED;
}

static int open_recorder(void *data)
{
	struct record *record = data;

	record->recorder = perfctr_recorder_open(&record->options);
	return record->recorder ? 0 : -errno;
}

static int open_or_fail(void *data)
{
	struct record *record = data;

	return open_recorder(record) ? events_fail_open(record->events) : 0;
}

/* The set holds the samples, so no other user may have it. */
static int give_set(const struct ucred *peer, void *recorder)
{
	if (peer->uid && peer->uid != geteuid())
		return -EPERM;
	return fcntl(perfctr_recorder_fd(recorder), F_DUPFD_CLOEXEC, 0);
}

static int start(struct record *record)
{
	struct perfctr_sampling_options *options = &record->options;

	if (output_would_replace(options->file, record->launch.argv))
		return fail(
			"%s or its .old is an input of this run too; name another output",
			options->file);
	if (options->pid) {
		target_start_usage(&record->target);
		if (attach_call(options->pid, open_recorder, record))
			return events_fail_open(record->events);
	} else if (record->target.kind == TARGET_CPUS) {
		if (open_or_fail(record))
			return -ECANCELED;
	} else {
		record->launch.prepare = open_or_fail;
		record->launch.data = record;
	}
	if (record->launch.argv[0] &&
	    handover_listen(&record->pause_socket, HANDOVER_RECORD))
		return fail("cannot make a socket for pause and resume: %m");
	return launch_start(&record->launch);
}

static int end_delay(int set_fd)
{
	size_t page = getpagesize();
	struct perfctr_ring *ring = mmap(NULL, page, PROT_READ | PROT_WRITE,
					 MAP_SHARED, set_fd,
					 PERFCTR_PGOFF_RING * page);

	if (ring == MAP_FAILED)
		return fail("cannot start sampling after the delay: %m");
	__atomic_store_n(&ring->paused, 0, __ATOMIC_RELAXED);
	munmap(ring, page);
	return 0;
}

static int drain_until_done(struct record *record)
{
	int timeout_ms, fd = perfctr_recorder_fd(record->recorder);
	uint64_t delay_ms = record->given->delay_ms;

	do {
		uint64_t elapsed_ms =
			(now_ns() - record->launch.started_ns) / NS_PER_MS;

		/* Soon at first, to get hold of a program that is about to be deleted. */
		timeout_ms = MIN(FIRST_DRAIN_MS + elapsed_ms,
				 PERFCTR_RECORDER_DRAIN_MS);
		if (delay_ms > elapsed_ms) {
			timeout_ms = MIN(delay_ms - elapsed_ms,
					 (uint64_t)timeout_ms);
		} else if (delay_ms) {
			delay_ms = 0;
			if (end_delay(fd))
				return -ECANCELED;
		}
		if (perfctr_recorder_drain(record->recorder))
			return fail_library();
		if (record->target.earlier.count)
			target_update_usage(&record->target);
	} while (launch_wait(&record->launch, fd, timeout_ms) != LAUNCH_DONE);
	return 0;
}

static void account_for_run(struct record *record)
{
	struct run_usage used;

	if (record->target.kind != TARGET_COMMAND &&
	    !record->target.earlier.count)
		return;
	used = target_usage(&record->target, &record->launch);
	perfctr_recorder_note_run(record->recorder, &used.usage, used.left_out);
	if (*used.left_out)
		warn_user(
			record->options.pid ?
				"not sampled, as they were there before: %s; give one of them to -p" :
				"still running, and no longer sampled: %s; make the command wait for them",
			used.left_out);
}

static void explain(const struct options *given,
		    const struct perfctr_sampling_summary *summary)
{
	if (summary->lost)
		warn_user(
			"%" PRIu64
			" samples were lost: the buffer was full; sample less often, or raise --ring-kb",
			summary->lost);
	if (summary->records_lost)
		warn_user(
			"%" PRIu64
			" records of mappings and threads were lost, so names may be missing or wrong; raise --ring-kb",
			summary->records_lost);
	if (summary->throttled)
		warn_user("the kernel throttled sampling %" PRIu64
			  " time%s; sample less often",
			  summary->throttled,
			  summary->throttled == 1 ? "" : "s");
	if (summary->status &
	    (PERFCTR_STATUS_LOST | PERFCTR_STATUS_MULTIPLEXED))
		warn_user(
			"an event was without its counter for a while, and took no samples then; use fewer events, or stop other profilers");
	if (summary->status & PERFCTR_STATUS_PARTIAL)
		warn_user("some threads or core types were not sampled");
	if (summary->status & PERFCTR_STATUS_CUT)
		warn_user(
			"a privileged or unreadable program ran, and was not sampled");
	if (!given->quiet || summary->diverted)
		tell_user("wrote %" PRIu64 " sample%s to %s%s",
			  summary->samples, summary->samples == 1 ? "" : "s",
			  summary->file,
			  summary->diverted ? ", as another run had the name" :
					      "");
	if (!summary->samples && given->delay_ms)
		warn_user("did the run end within the delay of -D?");
	if (!summary->samples && given->paused)
		warn_user(
			"sampling started paused; did the command resume it?");
}

static int run(struct record *record)
{
	struct perfctr_sampling_summary summary = { .size = sizeof(summary) };
	int error = start(record), closed;

	if (error) {
		perfctr_recorder_close(record->recorder, 0, NULL);
		return error;
	}
	/* Only now, or the command would inherit it. */
	signal(SIGXFSZ, SIG_IGN);
	record->pause_socket.give = give_set;
	record->pause_socket.data = record->recorder;
	if (record->launch.pid && handover_serve(&record->pause_socket))
		warn_user(
			"the command cannot pause the recording: no thread can be started");
	error = drain_until_done(record);
	/* A command is worth more than its profile, and so runs on after a failure. */
	while (record->launch.pid)
		launch_wait(&record->launch, -1, -1);
	handover_close(&record->pause_socket);
	account_for_run(record);
	closed = perfctr_recorder_close(
		record->recorder,
		record->given->no_bind ? 0 : PERFCTR_SAMPLING_BIND, &summary);
	if (closed > 0)
		warn_user(
			"the report will not survive a rebuild, as with --no-bind: %s",
			perfctr_error_message());
	else if (closed && !error)
		fail_library();
	if (error || closed < 0)
		return record->launch.status ?: EXIT_FAILURE;
	explain(record->given, &summary);
	return record->launch.status;
}

static int run_record(const struct options *given)
{
	struct record record = { .given = given,
				 .launch.argv = given->operands };
	int result = target_choose(&record.target, given);

	if (!result)
		result = check_options(given, &record.target);
	if (result)
		return result;
	if (given->events) {
		record.events = perfctr_event_list_parse(given->events);
		if (!record.events)
			return fail_library();
	}
	translate_options(&record);
	result = output_name_prepare(given) ?: run(&record);
	target_free(&record.target);
	perfctr_event_list_free(record.events);
	return result;
}

SUBCOMMAND(
	record, .summary = "sample a program, to find its hot spots",
	.usage = "COMMAND [ARGUMENT...]\n-p PID | -a | -C LIST [COMMAND...]",
	.help = "Sample a command, with its threads and children, for perfctr report.\v"
		"The default event is cpu-clock, which covers all CPU time. The default "
		"output is perf.data, and an earlier one becomes perf.data.old. "
		"With -p, -a or -C, sampling ends when COMMAND does, or at Ctrl-C.",
	.operands = OPERANDS_COMMAND, .part_ending = "data", .run = run_record);
