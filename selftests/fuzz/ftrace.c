// SPDX-License-Identifier: LGPL-2.1-or-later
/* ftrace's text, through the whole importer. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "import/import.h"
#include "lib/trace/timeline.h"

void fuzz_seeds(void)
{
	fuzz_seed_text(
		"local [mono] boot\n# tracer: nop\n"
		" a b-1-5 (  5) [000] d..2. 1.000001: sched_switch: prev_comm=a prev_pid=5 prev_prio=1 prev_state=S ==> next_comm=b next_pid=6 next_prio=-1\r\n"
		" b-6 [000] 1.2: sched_waking: comm=a pid=5 prio=120 target_cpu=000\n"
		" b-6 [000] 1.3: sched_switch: b:6 [120] R ==> a:5 [120]\n"
		"CPU:0 [LOST 3 EVENTS]\n##### CPU 1 buffer started ####\n");
	fuzz_seed_text(
		" a-5 [001] 1.1: softirq_entry: vec=1 [action=TIMER]\n"
		" a-5 [001] 1.2: irq_handler_entry: irq=2 name=x\n"
		" a-5 [001] 1.3: block_bio_queue: 8,0 W 8 + 8 [a]\n"
		" a-0 [001] 1.4: block_rq_issue: 8,0 FWS 4096 () 8 + 8 [a]\n"
		" a-0 [001] 1.5: block_rq_complete: 8,0 FWS () 8 + 8 [-5]\n"
		" a-5 [001] 1.6: irq_handler_exit: irq=2 ret=handled\n"
		" a-5 [001] 1.7: softirq_exit: vec=1 [action=TIMER]\n"
		" a-5 [001] 1.8: local_timer_entry: vector=236\n");
	fuzz_seed_text(
		" a-5 [000] 1.1: tracing_mark_write: B|5|x\n"
		" a-5 [000] 1.1: tracing_mark_write: S|5|x|1\n"
		" a-5 [000] 1.2: print: tracing_mark_write: C|5|x|1.5\n"
		" b-6 [000] 1.3: tracing_mark_write: F|5|x|1\n"
		" a-5 [000] 1.4: tracing_mark_write: E\n"
		" a-5 [000] 1.5: tracing_mark_write: trace_event_clock_sync: parent_ts=2.5\n");
}

static int check_item(const struct trace_item *item, bool begins_with_parent,
		      void *data)
{
	(void)begins_with_parent, (void)data;
	assert(item->at.ns <= item->end && item->self[0] <= item->total[0]);
	assert(item->at.track->tid && strlen(item->at.name->text) < 65536);
	for (unsigned int i = 0; i < item->nr_arguments; i++)
		assert(item->arguments[i].value.type != TRACE_TEXT ||
		       strlen(item->arguments[i].value.text) < 65536);
	return 0;
}

static void check_schedule(const struct ftrace_event *event, void *data)
{
	(void)data;
	assert(event->other.name &&
	       (event->kind == FTRACE_WAKE || event->task.name));
}

static int never(const struct trace_item *item, void *data)
{
	(void)item, (void)data;
	abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct import_sink sink = {
		.item = check_item, .schedule = size % 2 ? check_schedule : NULL
	};
	struct trace *trace =
		trace_open_empty(&(struct trace_options){ .visit = never });
	struct import *import =
		import_open(fuzz_file(data, size), trace, &(struct inputs){});

	assert(!import || !import_read(import, &sink));
	import_close(import);
	trace_close(trace);
	return 0;
}
