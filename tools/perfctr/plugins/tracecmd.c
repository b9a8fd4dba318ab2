// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tracecmd.h"

#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <trace-cmd.h>

#include "plugin.h"

/* The library has it, but promises nothing. Without it the clock is checked as for text. */
__attribute__((weak)) const char *
tracecmd_get_trace_clock(struct tracecmd_input *handle);

struct reading {
	int (*visit)(const struct tracecmd_record *record, void *data);
	void *data;
	struct trace_seq text;
	int stop;
};

/* libtracecmd 3.1 crashes on a file of version 6 that is cut short. */
static sigjmp_buf way_out;
static volatile sig_atomic_t is_visiting;

static void leave_library(int number)
{
	if (!is_visiting)
		siglongjmp(way_out, 1);
	/* The fault is the tool's, and now happens again. */
	signal(number, SIG_DFL);
}

static int visit_record(struct tracecmd_input *handle,
			struct tep_record *record, int cpu, void *data)
{
	struct tep_handle *tep = tracecmd_get_tep(handle);
	struct tep_event *event = tep_find_event_by_record(tep, record);
	struct tracecmd_record result = { .time = record->ts,
					  .cpu = record->cpu,
					  .lost = record->missed_events,
					  .name = event ? event->name : "" };
	struct reading *reading = data;

	(void)cpu;
	if (reading->stop)
		return -1;
	result.clock =
		(tracecmd_get_trace_clock ? tracecmd_get_trace_clock(handle) : NULL) ?:
			"";
	trace_seq_reset(&reading->text);
	if (event) {
		result.tid = tep_data_pid(tep, record);
		if (tep_is_pid_registered(tep, result.tid))
			result.thread = tep_data_comm_from_pid(tep, result.tid);
		tep_print_event(tep, &reading->text, record, "%s",
				TEP_PRINT_INFO);
	}
	trace_seq_terminate(&reading->text);
	result.fields = reading->text.buffer;
	is_visiting = true;
	reading->stop = reading->visit(&result, reading->data);
	is_visiting = false;
	return reading->stop ? -1 : 0;
}

static int visit_buffers(struct tracecmd_input *top, struct reading *reading)
{
	int nr_instances = tracecmd_buffer_instances(top), count = 1;
	struct tracecmd_input **handles =
		calloc(1 + nr_instances, sizeof(*handles));
	int result = -1;

	if (!handles)
		return -1;
	handles[0] = top;
	while (count <= nr_instances &&
	       (handles[count] =
			tracecmd_buffer_instance_handle(top, count - 1)))
		count++;
	if (count > nr_instances)
		result = tracecmd_iterate_events_multi(handles, count,
						       visit_record, reading);
	while (--count)
		tracecmd_close(handles[count]);
	free(handles);
	return result < 0 && !reading->stop ? -1 : 0;
}

static int read_file(const char *path,
		     int (*visit)(const struct tracecmd_record *record,
				  void *data),
		     void *data)
{
	struct reading reading = { .visit = visit, .data = data };
	struct tracecmd_input *top;
	int result;

	tracecmd_set_loglevel(TEP_LOG_NONE);
	tep_set_loglevel(TEP_LOG_NONE);
	top = tracecmd_open(path, TRACECMD_FL_LOAD_NO_PLUGINS);
	if (!top)
		return -1;
	trace_seq_init(&reading.text);
	result = visit_buffers(top, &reading);
	trace_seq_destroy(&reading.text);
	tracecmd_close(top);
	return result;
}

static int read_with_guard(const char *path,
			   int (*visit)(const struct tracecmd_record *record,
					void *data),
			   void *data)
{
	const struct sigaction guard = { .sa_handler = leave_library };
	struct sigaction on_segv, on_bus;
	volatile int result = -1;

	sigaction(SIGSEGV, &guard, &on_segv);
	sigaction(SIGBUS, &guard, &on_bus);
	if (!sigsetjmp(way_out, 1))
		result = read_file(path, visit, data);
	sigaction(SIGSEGV, &on_segv, NULL);
	sigaction(SIGBUS, &on_bus, NULL);
	return result;
}

TOOL_PLUGIN(struct tracecmd_calls) = { read_with_guard };
