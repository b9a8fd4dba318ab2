/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Sampling into a perf.data file. Link with libperfctr-profile.
 *
 *	perfctr_sampling_start(NULL);
 *	work();
 *	perfctr_sampling_stop(PERFCTR_SAMPLING_BIND, NULL);
 *
 * Calls fail with NULL or -1 and set errno; perfctr_error_message() explains.
 * With PERFCTR_DISABLE defined, pause and resume compile to nothing.
 */
#ifndef PERFCTR_SAMPLING_H
#define PERFCTR_SAMPLING_H

#include <perfctr/set.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define PERFCTR_SAMPLING_CALLCHAIN 0x01 /* callers, by unwinding tables */
#define PERFCTR_SAMPLING_BRANCHES 0x02 /* the CPU's record of branches */
#define PERFCTR_SAMPLING_PAUSED 0x04 /* start paused */
#define PERFCTR_SAMPLING_CHILDREN 0x08 /* follow new processes: the default */
#define PERFCTR_SAMPLING_TOTALS 0x10 /* write the counts to FILE.txt */
/* Sample whatever runs on the CPUs. Needs CAP_PERFMON. */
#define PERFCTR_SAMPLING_WHOLE_CPUS 0x20
/* Sample the one thread @pid, from its next exec. */
#define PERFCTR_SAMPLING_FROM_EXEC 0x40
#define PERFCTR_SAMPLING_NO_CHILDREN 0x80 /* follow new threads only */
/* Callers by frame pointer: cheaper, but a function without a frame hides its own. */
#define PERFCTR_SAMPLING_FRAME_POINTERS 0x200

/**
 * struct perfctr_sampling_options - what to sample; zero is each default
 * @size: sizeof this structure
 * @file: "perf.data" by default. A recording that is there becomes FILE.old,
 *	and any other file is refused. If another run is writing it, this one gets
 *	FILE.1 or the next free number.
 * @events: a list for perfctr_event_list_parse(). The default is cpu-clock,
 *	which covers time in the kernel too; cycles for branches or whole CPUs.
 * @periods: for each event, how many make a sample; 0 to go by @frequency.
 *	A period= or freq= term in the event's name comes before both.
 * @cpus: keep only the samples on these CPUs, like "0,2-5"
 * @max_samples: keep only the first so many
 * @frequency: samples a second of each event in each thread; 1000 by default
 * @flags: PERFCTR_SAMPLING_* bits
 * @ring_kb: the buffer between the kernel and the file; 1024 by default, and
 *	with PERFCTR_SAMPLING_CALLCHAIN 512 for each CPU, from 2048 to 16384
 * @pid: the process, 0 for the caller's; see struct perfctr_set_options
 * @stack_kb: the most of a stack that is unwound, up to 60; 32 by default
 */
struct perfctr_sampling_options {
	size_t size;
	const char *file;
	const char *events;
	const uint64_t *periods;
	const char *cpus;
	uint64_t max_samples;
	unsigned int frequency;
	unsigned int flags;
	unsigned int ring_kb;
	int pid;
	unsigned int stack_kb;
};

/**
 * struct perfctr_sampling_summary - how a recording went
 * @size: in: sizeof this structure
 * @samples: those in the file
 * @lost: samples that found the buffer full
 * @throttled: how often the kernel stopped an event for sampling too fast
 * @records_lost: mappings, names and forks that found the buffer full
 * @status: the events' PERFCTR_STATUS_* bits
 * @diverted: not 0 if another run had the file's name
 * @file: the name that the file got
 */
struct perfctr_sampling_summary {
	size_t size;
	uint64_t samples;
	uint64_t lost;
	uint64_t throttled;
	uint64_t records_lost;
	uint64_t status;
	uint64_t diverted;
	char file[4096];
};

/**
 * perfctr_sampling_start() - sample the process, and its new threads and children
 * @options: or NULL
 *
 * Threads of the library, which are left out of the samples, write the file, and
 * take none of the program's descriptors. exit(), or the end of the program's
 * last thread, stops the sampling as with PERFCTR_SAMPLING_BIND.
 *
 * Return: 0, or -1; EALREADY if it has been started already.
 */
int perfctr_sampling_start(const struct perfctr_sampling_options *options);

/* For perfctr_sampling_stop(): keep the programs, as perfctr_recording_bind() does. */
#define PERFCTR_SAMPLING_BIND 0x100

/**
 * perfctr_sampling_stop() - stop sampling, and finish the file
 * @flags: 0 or PERFCTR_SAMPLING_BIND
 * @summary: gets the outcome, even after a failure to write; or NULL
 *
 * Return: 0; 1, with a message, if the file is whole but a copy failed; or -1.
 * ESRCH means that nothing was being sampled. After any other error the file
 * holds what could be written.
 */
int perfctr_sampling_stop(unsigned int flags,
			  struct perfctr_sampling_summary *summary);

/**
 * perfctr_sampling_name_thread() - name the calling thread in reports
 * @name: of which the kernel keeps 15 bytes; ps shows it too
 */
void perfctr_sampling_name_thread(const char *name);

/* For the two functions below. The pointers never change, and are not NULL. */
extern struct perfctr_pause_flags {
	volatile uint32_t *own, *enclosing;
} perfctr_pause_flags;
/* Not 0 under "perfctr stat" or "perfctr compare", which must be told. */
extern int perfctr_pause_is_awaited;
PERFCTR_PREBOUND void perfctr_pause_tell(uint32_t paused);

#define PERFCTR_PAUSE_INLINE static __inline__ __attribute__((always_inline))

PERFCTR_PAUSE_INLINE void perfctr_sampling_set_paused(uint32_t paused)
{
#ifdef PERFCTR_DISABLE
	(void)paused;
#else
	struct perfctr_pause_flags flags;

	__asm__ __volatile__("" ::: "memory");
	flags = perfctr_pause_flags;
	*flags.own = paused;
	*flags.enclosing = paused;
	if (__builtin_expect(perfctr_pause_is_awaited, 0))
		perfctr_pause_tell(paused);
	__asm__ __volatile__("" ::: "memory");
#endif
}

/**
 * perfctr_sampling_pause() - take no samples, in any thread, until resumed
 *
 * It holds for the process, and for those of its descendants that neither pause
 * nor resume themselves, until it execs or ends. It also acts on an enclosing
 * "perfctr record", "perfctr stat" or "perfctr compare", and is harmless when nothing
 * is being measured. Pauses do not nest. Async-signal-safe.
 */
PERFCTR_PAUSE_INLINE void perfctr_sampling_pause(void)
{
	perfctr_sampling_set_paused(1);
}

/**
 * perfctr_sampling_resume() - undo perfctr_sampling_pause(), or a paused start
 */
PERFCTR_PAUSE_INLINE void perfctr_sampling_resume(void)
{
	perfctr_sampling_set_paused(0);
}

/* What the calls above are made of, for a program with its own event loop. */
struct perfctr_recorder;

/**
 * perfctr_recorder_open() - start sampling
 * @options: or NULL
 *
 * The file gets its name at the first drain: close the recorder before that,
 * and no file has changed.
 *
 * Return: a recorder for perfctr_recorder_close(), or NULL.
 */
struct perfctr_recorder *
perfctr_recorder_open(const struct perfctr_sampling_options *options);

/**
 * perfctr_recorder_fd() - the set's descriptor: see <linux/perfctr_ring.h>
 * @recorder: the recorder, which keeps it
 */
int perfctr_recorder_fd(const struct perfctr_recorder *recorder);

/* Draining this often bounds what a recorder loses if it is killed. */
#define PERFCTR_RECORDER_DRAIN_MS 100

/**
 * perfctr_recorder_drain() - move what has been sampled to the file
 * @recorder: the recorder, whose descriptor is readable or whose time is up
 *
 * Return: 0, or -1 if the file cannot grow. It never will again.
 */
int perfctr_recorder_drain(struct perfctr_recorder *recorder);

struct rusage;

/**
 * perfctr_recorder_note_run() - say what the whole run used, before closing
 * @recorder: the recorder
 * @usage: the CPU time of the run, from a caller that started or watched it
 * @left_out: the processes that outlive it or were not followed, or ""
 *
 * The report takes its coverage from these, in place of what the recorder saw.
 */
void perfctr_recorder_note_run(struct perfctr_recorder *recorder,
			       const struct rusage *usage,
			       const char *left_out);

/**
 * perfctr_recorder_close() - stop sampling, finish the file, free the recorder
 * @recorder: or NULL
 * @flags: as for perfctr_sampling_stop()
 * @summary: likewise
 *
 * Return: likewise.
 */
int perfctr_recorder_close(struct perfctr_recorder *recorder,
			   unsigned int flags,
			   struct perfctr_sampling_summary *summary);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
