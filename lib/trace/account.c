// SPDX-License-Identifier: LGPL-2.1-or-later
/* How much of the run the regions cover, and what the tracer lost. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "decode.h"

/* The kernel splits CPU time by where its ticks land, and they may be 10 ms apart. */
#define LEAST_NS_TO_SPLIT 100000000

static uint64_t less(uint64_t amount, uint64_t taken)
{
	return amount - MIN(amount, taken);
}

/* Returns the amount that follows CPU time best, or 0 if none does. */
static unsigned int find_time_event(const struct trace *trace)
{
	static const char *const names[] = { "cycles",	     "cpu-cycles",
					     "instructions", "task-clock",
					     "cpu-clock",    "tsc" };

	for (size_t n = 0; n < sizeof(names) / sizeof(*names); n++)
		for (unsigned int i = 0; i < trace->nr_events; i++)
			if (!(trace->dead >> (1 + i) & 1) &&
			    strcspn(trace->events[i], ":") ==
				    strlen(names[n]) &&
			    !strncasecmp(trace->events[i], names[n],
					 strlen(names[n])))
				return 1 + i;
	return 0;
}

void trace_note_exit(struct trace_process *process,
		     const struct trace_cpu_time *cpu)
{
	struct trace_account *account = &process->decoder->account;

	process->has_exited = true;
	account->cpu.user_ns += cpu->user_ns;
	account->cpu.system_ns += cpu->system_ns;
}

/* Without counts to go by, a thread is taken to have been busy in its tasks. */
static double cpu_ns_inside(const struct trace_thread *thread, double share)
{
	if (!thread->has_exited && !thread->process->has_exited)
		return thread->inside[0];
	if (share < 0 || thread->process->decoder->account.has_expired)
		return MIN(thread->inside[0], thread->cpu_ns);
	return share * thread->cpu_ns;
}

void trace_account_for(const struct trace_thread *thread)
{
	struct decoder *decoder = thread->process->decoder;
	struct trace_account *account = &decoder->account;
	unsigned int time_event = find_time_event(&decoder->trace);
	bool has_lost = thread->lost & ~thread->setup->dead;
	double share = -1;

	account->status |= thread->status;
	account->lacks_counts |= thread->nr_amounts == 1 || has_lost;
	for (unsigned int i = 1; i < thread->nr_amounts && !has_lost; i++) {
		uint64_t cost = thread->costs[i] / TRACE_COST_SCALE;
		uint64_t all = less(thread->counts[i] - thread->first[i], cost);

		account->inside[i] += thread->inside[i];
		account->outside[i] += less(all, thread->inside[i]);
		/* Its counters start just before the tracer calibrates. */
		account->costs[i] +=
			cost + (account->has_expired ? 0 : thread->first[i]);
		if (i == time_event && all)
			share = MIN((double)thread->inside[i] / all, 1);
	}
	account->inside_cpu_ns += cpu_ns_inside(thread, share);
}

/* Does the run have a count of every event, to set against the threads'? */
static bool has_totals(const struct decoder *decoder)
{
	const struct trace_account *account = &decoder->account;
	const struct trace *trace = &decoder->trace;
	const struct trace_run *run = &account->run;

	if (!account->has_run || run->nr_events != trace->nr_events ||
	    account->lacks_counts || *run->left_running)
		return false;
	for (unsigned int i = 0; i < trace->nr_events; i++)
		if (run->counts[i].value == PERFCTR_NO_VALUE ||
		    strncmp(run->counts[i].name, trace->events[i],
			    TRACE_NAME_SIZE - 1))
			return false;
	return true;
}

/* Without totals, all that is known is what the recording threads did. */
static void find_outside(struct decoder *decoder, bool has_gaps)
{
	const struct trace_account *account = &decoder->account;
	bool is_whole = has_totals(decoder) && !has_gaps;
	struct trace *trace = &decoder->trace;

	trace->outside_status = account->status |
				(is_whole ? 0 : PERFCTR_STATUS_PARTIAL);
	for (unsigned int i = 0; i < trace->nr_events; i++) {
		const struct trace_run_count *total = &account->run.counts[i];

		trace->outside[i] = account->outside[1 + i];
		if (trace->dead >> (1 + i) & 1)
			trace->outside[i] = PERFCTR_NO_VALUE;
		if (!is_whole)
			continue;
		trace->outside[i] =
			MAX(trace->outside[i],
			    less(total->value, account->inside[1 + i] +
						       account->costs[1 + i]));
		trace->outside_status |= total->status;
	}
}

static struct trace_cpu_time find_cpu_time(const struct decoder *decoder)
{
	if (decoder->account.has_run)
		return decoder->account.run.cpu;
	if (decoder->account.lacks_exit)
		return (struct trace_cpu_time){ 0 };
	for (const struct trace_process *process = decoder->processes; process;
	     process = process->next)
		if (!process->has_exited)
			return (struct trace_cpu_time){ 0 };
	return decoder->account.cpu;
}

static double find_share_inside(const struct decoder *decoder, double cpu_ns)
{
	const struct trace_account *account = &decoder->account;
	unsigned int i = find_time_event(&decoder->trace);
	double inside = account->inside_cpu_ns, all = cpu_ns;

	if (i && has_totals(decoder)) {
		inside = account->inside[i];
		all = less(account->run.counts[i - 1].value, account->costs[i]);
	}
	return inside < all ? inside / all : 1;
}

void trace_close_account(struct decoder *decoder)
{
	struct trace_cpu_time cpu = find_cpu_time(decoder);
	struct trace *trace = &decoder->trace;
	struct coverage *coverage = &trace->coverage;
	bool has_gaps = decoder->account.has_expired || trace->is_incomplete;
	bool can_split;
	double counted;

	trace->is_incomplete |=
		trace_warn_of_losses(&trace->losses, decoder->options.warn);
	has_gaps |= trace->losses.stopped;
	find_outside(decoder, has_gaps);
	coverage->modes = trace->modes;
	coverage->cpu_ns = cpu.user_ns + cpu.system_ns;
	can_split = coverage->cpu_ns >= LEAST_NS_TO_SPLIT;
	if (!(trace->modes & COVERAGE_KERNEL))
		coverage->missed_ns[GAP_KERNEL] =
			can_split ? (double)cpu.system_ns : NAN;
	if (!(trace->modes & COVERAGE_USER))
		coverage->missed_ns[GAP_USER] =
			can_split ? (double)cpu.user_ns : NAN;
	counted = coverage->cpu_ns - coverage->missed_ns[GAP_KERNEL] -
		  coverage->missed_ns[GAP_USER];
	coverage->missed_ns[has_gaps ? GAP_LOST : GAP_OUTSIDE] =
		counted * (1 - find_share_inside(decoder, coverage->cpu_ns));
}

bool trace_warn_of_losses(const struct trace_losses *losses,
			  void (*warn)(const char *message))
{
	static const char *const texts[TRACE_NR_LOSSES] = {
		[TRACE_LOSS_TEXT] =
			"names and values that were cut at 4095 bytes",
		[TRACE_LOSS_DEPTH] =
			"regions that were lost, nested more than 1024 deep (is an end missing?)",
		[TRACE_LOSS_HANDLER] =
			"regions and other calls that were lost, made by signal handlers that had interrupted another call",
		[TRACE_LOSS_COUNTERS] = "threads that have times and no counts",
	};
	bool has_any = losses->stopped;
	char message[512];

	if (losses->stopped && warn) {
		snprintf(message, sizeof(message),
			 "the recording of process %u stopped early: %s",
			 losses->stopped_pid, strerror(losses->stopped));
		warn(message);
	}
	for (int i = 0; i < TRACE_NR_LOSSES; i++) {
		has_any |= losses->counts[i] > 0;
		if (!losses->counts[i] || !warn)
			continue;
		snprintf(message, sizeof(message), "%s: %" PRIu64 "%s%s",
			 texts[i], losses->counts[i],
			 i == TRACE_LOSS_COUNTERS ? "; " : "",
			 i == TRACE_LOSS_COUNTERS ? losses->counters_error :
						    "");
		warn(message);
	}
	return has_any;
}
