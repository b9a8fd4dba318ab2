// SPDX-License-Identifier: LGPL-2.1-or-later
/* Summary mode: the records go straight to the code that reads traces. */
#include <errno.h>
#include <stdlib.h>

#include "lib/profile/trace/decode.h"
#include "recorder.h"

#define BUFFER_SIZE (2 * TRACE_MAX_RECORD)

static struct trace *trace;
static struct trace_process *process;

static void warn(const char *message)
{
	recorder_warn("%s", message);
}

int summary_start_process(const struct trace_process_header *header)
{
	static const struct trace_options options = { .warn = warn };

	perfctr_trace_free(trace);
	trace = trace_new(&options);
	process = trace ? trace_add_process(trace, header) : NULL;
	return process ? 0 : ENOMEM;
}

void summary_define(const union trace_head *record)
{
	if (trace)
		trace_define(process, record);
}

int summary_start_thread(struct recorder_thread *thread)
{
	if (!trace)
		return ECANCELED;
	thread->window = calloc(1, BUFFER_SIZE);
	if (thread->window)
		thread->summary = trace_add_thread(process, &thread->header);
	if (!thread->summary) {
		free(thread->window);
		return ENOMEM;
	}
	thread->folded = thread->cursor = thread->window;
	thread->limit =
		thread->cursor + words_for(BUFFER_SIZE - WINDOW_RESERVE);
	thread->segment_ends = UINT64_MAX;
	return 0;
}

/* At exit the thread may still be running, so only its heads are trusted. */
static void fold(struct recorder_thread *thread)
{
	while (trace && __atomic_load_n(thread->folded, __ATOMIC_ACQUIRE)) {
		const union trace_head *record = (const void *)thread->folded;

		trace_decode(thread->summary, record);
		thread->folded += trace_words(record);
	}
}

void summary_advance(struct recorder_thread *thread)
{
	fold(thread);
	memset(thread->window, 0,
	       (char *)thread->cursor - (char *)thread->window);
	thread->folded = thread->cursor = thread->window;
}

void summary_finish_thread(struct recorder_thread *thread)
{
	fold(thread);
	if (trace)
		trace_remove_thread(thread->summary);
	free(thread->window);
}

void summary_print(void)
{
	struct trace_table table = { 0 };
	char *text = NULL;
	size_t size;
	FILE *out;

	for (struct recorder_thread *thread = recorder.threads; thread;
	     thread = thread->next)
		fold(thread);
	if (!trace)
		return;
	/* In one piece, so that the tables of two processes do not mix. */
	out = open_memstream(&text, &size);
	if (out && !trace_finish(trace)) {
		fprintf(out, "\nRegions of %s, process %u\n\n", process->name,
			process->pid);
		perfctr_trace_print_table(trace, &table, out);
	} else {
		recorder_warn("cannot print the summary: %s", strerror(ENOMEM));
	}
	if (out && !fclose(out))
		fputs(text, stderr);
	free(text);
	perfctr_trace_free(trace);
	trace = NULL;
}
