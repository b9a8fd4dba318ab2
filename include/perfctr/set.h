/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Counter sets. With no options, a set counts the thread that opens it.
 *
 *	uint64_t counts[2];
 *	struct perfctr_set *set = perfctr_set_open("instructions,cycles", NULL);
 *	work();
 *	perfctr_set_read(set, counts);
 *	perfctr_set_close(set);
 *
 * Calls that return a pointer fail with NULL, and most others with -1. They set
 * errno, and perfctr_error_message() explains. Reads, reset, pause and resume
 * leave errno alone and return a negative errno instead.
 */
#ifndef PERFCTR_SET_H
#define PERFCTR_SET_H

#include <linux/perfctr_set.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct perfctr_set;

/* Bound at load time, so that a first call's count leaves out the linker. */
#if __GNUC__ >= 6 && !defined(__clang__)
#define PERFCTR_PREBOUND __attribute__((noplt))
#else
#define PERFCTR_PREBOUND
#endif

/* What a read gives in place of the count of an event that lost its counter. */
#define PERFCTR_NO_VALUE UINT64_MAX

/**
 * typedef perfctr_overflow_fn - told that an event has passed its threshold
 * @set: the set
 * @event: the event's position, from 0
 * @pc: where the thread was interrupted
 * @data: overflow_data from the options
 *
 * It runs in a signal handler on the counted thread. It may read the set, and
 * may leave by siglongjmp().
 */
typedef void perfctr_overflow_fn(struct perfctr_set *set, unsigned int event,
				 void *pc, void *data);

/**
 * struct perfctr_set_options - how to count; all zero means the calling thread
 * @size: sizeof this structure
 * @target: a PERFCTR_TARGET_* value. A process is followed into its new threads
 *	and children, unless @flags says otherwise.
 * @pid: the thread or process, 0 for the caller. Another process needs
 *	CAP_PERFMON, or a caller that is its ptrace tracer during the call.
 * @flags: PERFCTR_SET_* bits. The library adds USER_READ where it applies.
 * @kernel_reads: do not set up the fast read
 * @cpus: for PERFCTR_TARGET_CPUS, a list like "0,2-5"; NULL or empty for all
 * @periods: NULL, or for each event a threshold or sampling period, 0 for none
 * @overflow: called at each threshold; needed if there are periods but no ring
 * @overflow_data: passed to @overflow
 * @overflow_signal: the real-time signal to use until the set is closed, for which
 *	the program must have no handler; 0 for any that it does not use
 * @ring_kb: size of the sample ring, see <linux/perfctr_ring.h>; 0 for none
 * @sample_flags: PERFCTR_SAMPLE_* bits
 * @_reserved: zero
 * @max_samples: stop sampling after so many; 0 for no limit
 */
struct perfctr_set_options {
	size_t size;
	unsigned int target;
	int pid;
	unsigned int flags;
	unsigned int kernel_reads;
	const char *cpus;
	const uint64_t *periods;
	perfctr_overflow_fn *overflow;
	void *overflow_data;
	int overflow_signal;
	unsigned int ring_kb;
	unsigned int sample_flags;
	unsigned int _reserved;
	uint64_t max_samples;
};

/**
 * perfctr_set_open() - start counting events by name
 * @names: a comma-separated list of what perfctr_event_parse() takes
 * @options: or NULL
 *
 * A period in a name applies if the options have a callback or a ring, and no
 * periods of their own.
 *
 * Return: a set for perfctr_set_close(), or NULL.
 */
struct perfctr_set *perfctr_set_open(const char *names,
				     const struct perfctr_set_options *options);

/**
 * perfctr_set_open_events() - start counting events by type and config
 * @events: the events
 * @names: what to call each in a message, or NULL
 * @nr_events: how many
 * @options: or NULL
 *
 * Return: a set for perfctr_set_close(), or NULL.
 */
struct perfctr_set *
perfctr_set_open_events(const struct perfctr_set_event *events,
			const char *const *names, unsigned int nr_events,
			const struct perfctr_set_options *options);

/**
 * perfctr_set_close() - stop counting and free the set
 * @set: or NULL
 *
 * The counters are free at once, even if a child has inherited the set. A child
 * that closes it frees only its own copy.
 */
void perfctr_set_close(struct perfctr_set *set);

/**
 * perfctr_set_read() - read every event
 * @set: the set
 * @values: room for a count of each event
 *
 * Takes no lock, allocates nothing and is async-signal-safe. Any thread or
 * forked child may call it; all but the counted thread go through the kernel.
 *
 * Return: 0 if every count is exact. Otherwise the events' PERFCTR_STATUS_*
 * bits, with PERFCTR_NO_VALUE for each lost event; or a negative errno, with
 * PERFCTR_NO_VALUE for all.
 */
PERFCTR_PREBOUND int perfctr_set_read(const struct perfctr_set *set,
				      uint64_t *values);

/**
 * perfctr_set_reset() - count from zero again
 * @set: the set
 *
 * This, pause and resume only move offsets in user space: the hardware keeps
 * counting, and thresholds and samples are not affected. None of the three may
 * overlap another call on the set, except a read in a signal handler that
 * interrupts it; that read may include what the pause then leaves out. Pausing
 * twice and resuming twice are harmless.
 *
 * Return: 0 or a negative errno.
 */
PERFCTR_PREBOUND int perfctr_set_reset(struct perfctr_set *set);

/**
 * perfctr_set_pause() - leave out what happens until perfctr_set_resume()
 * @set: the set
 *
 * Return: 0 or a negative errno.
 */
PERFCTR_PREBOUND int perfctr_set_pause(struct perfctr_set *set);

/**
 * perfctr_set_resume() - go on from the counts at perfctr_set_pause()
 * @set: the set
 *
 * Return: 0 or a negative errno.
 */
PERFCTR_PREBOUND int perfctr_set_resume(struct perfctr_set *set);

/**
 * perfctr_set_state() - read every event with its status and times
 * @set: the set
 * @target: 0 for the total; or the row of one thread or CPU, from 1 to nr_targets
 * @state: the result
 *
 * A process has a row for each thread, in order of birth, and the rows add up to
 * the total. Reset and pause apply to both, and to their times only if the set is
 * multiplexed. The value of a lost event is what it counted before the loss.
 *
 * Return: 0 or a negative errno.
 */
int perfctr_set_state(const struct perfctr_set *set, unsigned int target,
		      struct perfctr_set_state *state);

/**
 * perfctr_count_estimate() - scale a multiplexed count to the whole time
 * @count: from perfctr_set_state()
 *
 * Return: the estimate; the plain value unless PERFCTR_STATUS_MULTIPLEXED is
 * set; PERFCTR_NO_VALUE if the event was lost or never had its turn.
 */
uint64_t perfctr_count_estimate(const struct perfctr_count *count);

/**
 * perfctr_status_name() - the gravest of some status bits, in a word
 * @status: PERFCTR_STATUS_* bits
 *
 * Return: "lost", "cut", "throttled", "partial", "estimated" or "exact".
 */
const char *perfctr_status_name(unsigned int status);

/**
 * perfctr_set_is_fast() - would a read by this thread avoid the kernel now?
 * @set: the set
 *
 * Return: 1 or 0.
 */
int perfctr_set_is_fast(const struct perfctr_set *set);

/**
 * perfctr_set_size() - the number of events
 * @set: the set
 */
unsigned int perfctr_set_size(const struct perfctr_set *set);

/**
 * perfctr_set_fd() - the descriptor, to poll and to map a ring
 * @set: the set, which keeps it
 */
int perfctr_set_fd(const struct perfctr_set *set);

/**
 * perfctr_event_parse() - look up one of perf's generic names
 * @name: a hardware, cache or software event, "tsc", or rNNN in hex. The terms
 *	period, freq and name may follow, as in cycles/period=1000/, and then a
 *	colon with any of u, k and h for the modes. The default is user mode.
 *	Letter case and spaces do not matter, but perf's :H is refused.
 * @event: the result
 *
 * Return: 0, or -1 with ENOENT for an unknown name or EINVAL for bad syntax.
 */
int perfctr_event_parse(const char *name, struct perfctr_set_event *event);

/**
 * perfctr_event_generic_name() - enumerate the generic names, without aliases
 * @index: from 0
 *
 * Return: a static string, or NULL past the last.
 */
const char *perfctr_event_generic_name(unsigned int index);

/**
 * perfctr_cpu_list_parse() - turn a list like "0,2-5" into a mask
 * @list: the list; an empty one gives an empty mask
 * @mask: the result; CPU n is bit n % 32 of word n / 32
 *
 * Return: 0, or -1 with EINVAL.
 */
int perfctr_cpu_list_parse(const char *list, uint32_t mask[PERFCTR_CPU_WORDS]);

/**
 * perfctr_get_machine() - describe the counters of this machine
 * @machine: the result
 *
 * Return: 0, or -1 if the device cannot be opened.
 */
int perfctr_get_machine(struct perfctr_machine *machine);

/**
 * perfctr_error_message() - explain this thread's last failure
 *
 * The classic calls that open or control counters leave a message too, and so
 * does gperfctr_read().
 *
 * Return: one line with the thing, the cause and the remedy, valid until the
 * thread's next failure.
 */
const char *perfctr_error_message(void);

/**
 * perfctr_error_refusal() - the module's reason for that failure
 *
 * Return: its reply, or zeroes if the failure was not a refusal by the module.
 */
const struct perfctr_set_reply *perfctr_error_refusal(void);

/**
 * perfctr_error_set() - fail like this library, for libraries built on it
 * @error: the errno to set
 * @format: the message, as for printf; it may quote perfctr_error_message()
 *
 * Return: -1.
 */
int perfctr_error_set(int error, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
