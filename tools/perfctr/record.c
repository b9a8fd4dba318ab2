// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr record: sample a command, a process or CPUs into perf.data. */
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/perfctr_ring.h>
#include <perfctr/sampling.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "attach.h"
#include "launch.h"
#include "lib/util/handover.h"
#include "lib/util/output.h"
#include "stat/stat.h"
#include "subcommand.h"

static const char help[] =
	"usage: perfctr record [OPTION]... [-- COMMAND [ARGUMENT]...]\n"
	"Sample a command, with its threads and children, for perfctr report.\n"
	"\n"
	"  -e, --events LIST    sample on these (cpu-clock: all CPU time)\n"
	"  -c, --period N       take a sample every N events, or nanoseconds\n"
	"  -F, --frequency HZ   take so many samples a second (1000)\n"
	"  -g, --call-graph     record callers too, by frame pointer\n"
	"  -b, --branches       record the last branches too, if the CPU can\n"
	"  -p, --pid PID        sample a running process instead\n"
	"  -a, --all-cpus       sample every CPU instead; needs CAP_PERFMON\n"
	"  -C, --cpus LIST      the same, on CPUs like 0,2-5\n"
	"  -o, --output FILE    write this (perf.data); an old one becomes FILE.old\n"
	"      --paused         start paused, until the command resumes sampling\n"
	"      --no-bind        keep no copy of the symbols in ~/.debug\n"
	"      --ring-kb KB     the size of the buffer, a power of two (1024)\n"
	"  -h, --help           show this\n"
	"\n"
	"With -p, -a or -C, sampling ends when COMMAND does, or at Ctrl-C.\n";

enum {
	OPTION_PAUSED = 256,
	OPTION_NO_BIND,
	OPTION_RING_KB
};

static const struct option long_options[] = {
	{ "events", required_argument, NULL, 'e' },
	{ "period", required_argument, NULL, 'c' },
	{ "frequency", required_argument, NULL, 'F' },
	{ "call-graph", no_argument, NULL, 'g' },
	{ "branches", no_argument, NULL, 'b' },
	{ "pid", required_argument, NULL, 'p' },
	{ "all-cpus", no_argument, NULL, 'a' },
	{ "cpus", required_argument, NULL, 'C' },
	{ "output", required_argument, NULL, 'o' },
	{ "paused", no_argument, NULL, OPTION_PAUSED },
	{ "no-bind", no_argument, NULL, OPTION_NO_BIND },
	{ "ring-kb", required_argument, NULL, OPTION_RING_KB },
	{ "help", no_argument, NULL, 'h' },
	{}
};

struct record {
	struct perfctr_sampling_options options;
	uint64_t periods[PERFCTR_SET_MAX_EVENTS];
	char *events;
	unsigned int close_flags;
	struct perfctr_recorder *recorder;
	struct handover pause_socket;
	struct launch launch;
	/* For -p: its children from before, which sampling does not follow. */
	struct stat_options process;
	struct stat_usage family;
};

static void add_events(struct record *record, const char *list)
{
	char *before = record->events;

	if (asprintf(&record->events, "%s%s%s", before ?: "", before ? "," : "",
		     list) < 0)
		exit(fail("out of memory"));
	free(before);
	record->options.events = record->events;
}

static void set_period(struct record *record, uint64_t period)
{
	for (int i = 0; i < PERFCTR_SET_MAX_EVENTS; i++)
		record->periods[i] = period;
	record->options.periods = record->periods;
}

static void take_option(struct record *record, int option)
{
	struct perfctr_sampling_options *options = &record->options;

	switch (option) {
	case 'e':
		add_events(record, optarg);
		break;
	case 'c':
		set_period(record,
			   option_number("-c", optarg, 1, INT64_MAX / 2));
		break;
	case 'F':
		options->frequency = option_number("-F", optarg, 1, INT_MAX);
		break;
	case 'g':
		options->flags |= PERFCTR_SAMPLING_CALLCHAIN;
		break;
	case 'b':
		options->flags |= PERFCTR_SAMPLING_BRANCHES;
		break;
	case 'p':
		options->pid = option_number("-p", optarg, 1, INT_MAX);
		break;
	case 'a':
	case 'C':
		options->cpus = option == 'C' ? optarg : options->cpus;
		options->flags |= PERFCTR_SAMPLING_WHOLE_CPUS;
		break;
	case 'o':
		options->file = optarg;
		break;
	case OPTION_PAUSED:
		options->flags |= PERFCTR_SAMPLING_PAUSED;
		break;
	case OPTION_NO_BIND:
		record->close_flags = 0;
		break;
	case OPTION_RING_KB:
		options->ring_kb = option_number("--ring-kb", optarg,
						 PERFCTR_RING_MIN_KB, 1 << 22);
		break;
	case 'h':
		fputs(help, stdout);
		exit(EXIT_SUCCESS);
	default:
		exit(fail_usage(NULL));
	}
}

static int check_options(const struct perfctr_sampling_options *options,
			 bool has_command)
{
	bool whole_cpus = options->flags & PERFCTR_SAMPLING_WHOLE_CPUS;

	if (options->periods && options->frequency)
		return fail_usage("-c and -F both set the rate; give one");
	if (options->pid && whole_cpus)
		return fail_usage("-p cannot go with -a or -C; give one");
	if (!has_command && !options->pid && !whole_cpus)
		return fail_usage(
			"nothing to sample; give a command, -p or -a");
	if (!has_command && options->flags & PERFCTR_SAMPLING_PAUSED)
		return fail_usage(
			"--paused needs a command, since nothing else can resume");
	if (options->ring_kb & (options->ring_kb - 1))
		return fail_usage(
			"--ring-kb must be a power of two, like 4096");
	if (!strcmp(options->file, "-"))
		return fail_usage("perf.data cannot go to a pipe; name a file");
	return 0;
}

static int open_recorder(void *data)
{
	struct record *record = data;

	record->recorder = perfctr_recorder_open(&record->options);
	return record->recorder ? 0 : -1;
}

static int prepare_command(void *data)
{
	return open_recorder(data) ? fail_library() : 0;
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
		record->process.subject = STAT_PROCESSES;
		record->process.ids[record->process.nr_ids++] = options->pid;
		record->family.options = &record->process;
		stat_usage_start(&record->family);
		if (attach_call(options->pid, open_recorder, record))
			return fail_library();
	} else if (options->flags & PERFCTR_SAMPLING_WHOLE_CPUS) {
		if (open_recorder(record))
			return fail_library();
	} else {
		options->flags |= PERFCTR_SAMPLING_FROM_EXEC;
		record->launch.prepare = prepare_command;
		record->launch.data = record;
	}
	if (record->launch.argv[0] &&
	    handover_listen(&record->pause_socket, HANDOVER_RECORD))
		return fail("cannot make a socket for pause and resume: %m");
	return launch_start(&record->launch);
}

/* A command is worth more than its profile, and so runs on after a failure. */
static int drain_until_done(struct record *record)
{
	int fd = perfctr_recorder_fd(record->recorder);

	do {
		if (perfctr_recorder_drain(record->recorder)) {
			fail_library();
			while (record->launch.pid)
				launch_wait(&record->launch, -1, -1);
			return -1;
		}
		if (record->family.elders.count)
			stat_usage_update(&record->family);
	} while (launch_wait(&record->launch, fd, PERFCTR_RECORDER_DRAIN_MS) !=
		 LAUNCH_DONE);
	return 0;
}

static void account_for_run(struct record *record)
{
	struct spending spending = { .usage = record->launch.usage };

	if (record->options.flags & PERFCTR_SAMPLING_FROM_EXEC)
		strcpy(spending.left_out, record->launch.left_running);
	else if (record->family.elders.count)
		spending = stat_usage_read(&record->family, &record->launch);
	else
		return;
	perfctr_recorder_note_run(record->recorder, &spending.usage,
				  spending.left_out);
	if (*spending.left_out)
		warn_user(
			record->options.pid ?
				"not sampled, as they were there before: %s; give one of them to -p" :
				"still running, and no longer sampled: %s; make the command wait for them",
			spending.left_out);
}

static void explain(const struct perfctr_sampling_options *options,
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
	tell_user("wrote %" PRIu64 " sample%s to %s%s", summary->samples,
		  summary->samples == 1 ? "" : "s", summary->file,
		  summary->diverted ? ", as another run had the name" : "");
	if (!summary->samples && options->flags & PERFCTR_SAMPLING_PAUSED)
		warn_user(
			"sampling started paused; did the command resume it?");
}

static int run(struct record *record)
{
	struct perfctr_sampling_summary summary = { .size = sizeof(summary) };
	int status = start(record);
	int failed, closed;

	if (status) {
		perfctr_recorder_close(record->recorder, 0, NULL);
		return status;
	}
	/* Only now, or the command would inherit it. */
	signal(SIGXFSZ, SIG_IGN);
	record->pause_socket.give = give_set;
	record->pause_socket.data = record->recorder;
	if (record->launch.pid && handover_serve(&record->pause_socket))
		warn_user(
			"the command cannot pause the recording: no thread can be started");
	failed = drain_until_done(record);
	handover_close(&record->pause_socket);
	account_for_run(record);
	closed = perfctr_recorder_close(record->recorder, record->close_flags,
					&summary);
	if (closed > 0)
		warn_user(
			"the report will not survive a rebuild, as with --no-bind: %s",
			perfctr_error_message());
	else if (closed && !failed)
		fail_library();
	if (failed || closed < 0)
		return record->launch.status ?: EXIT_FAILURE;
	explain(&record->options, &summary);
	return record->launch.status;
}

static int record_main(int argc, char **argv)
{
	struct record record = {
		.options = { .size = sizeof(record.options),
			     .file = "perf.data" },
		.close_flags = PERFCTR_SAMPLING_BIND,
	};
	int option, status;

	while ((option = getopt_long(argc, argv, "+e:c:F:gbp:aC:o:h",
				     long_options, NULL)) != -1)
		take_option(&record, option);
	record.launch.argv = argv + optind;
	status = check_options(&record.options, optind < argc) ?: run(&record);
	stat_usage_free(&record.family);
	free(record.events);
	return status;
}

SUBCOMMAND(record, "sample a program, to find its hot spots", record_main);
