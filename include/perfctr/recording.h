/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Reading the samples of a perf.data file, with their addresses resolved.
 *
 * Memory grows with the mappings and the distinct places, not with the
 * samples. The library allocates every structure here and may add fields at
 * their ends; all but a sample last until perfctr_recording_close(). Failures
 * set errno, and perfctr_error_message() explains.
 */
#ifndef PERFCTR_RECORDING_H
#define PERFCTR_RECORDING_H

#include <perfctr/symbols.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct perfctr_recording;

/**
 * struct perfctr_module - one build of a program or library
 * @path: its file, or a name such as "[vdso]", "[unknown]" or "//anon";
 *	"/tmp/perf-PID.map" for what a JIT compiler has listed.
 *	"[kernel]" has the kernel's time for which there is no user code to charge.
 * @build_id: in hex; empty if it is not known
 * @user: for the caller; NULL at first
 */
struct perfctr_module {
	const char *path;
	char build_id[PERFCTR_BUILD_ID_SIZE];
	void *user;
};

/**
 * struct perfctr_place - an instruction; one object serves all processes
 * @module: what holds it
 * @offset: where, as <perfctr/symbols.h> takes it
 * @user: for the caller; NULL at first
 */
struct perfctr_place {
	struct perfctr_module *module;
	uint64_t offset;
	void *user;
};

/* The stack ends early, at code with neither unwinding tables nor a frame pointer. */
#define PERFCTR_STACK_NO_TABLES 0x1
/* It ends early, since it was deeper than the part that was copied. */
#define PERFCTR_STACK_TOO_DEEP 0x2
/* It was found by frame pointers, and lacks the caller of a function without one. */
#define PERFCTR_STACK_NO_FRAME 0x4

/**
 * struct perfctr_sample - a sample
 * @time: in nanoseconds
 * @period: how many events it stands for
 * @thread_name: at that time, or NULL; equal names are equal pointers
 * @frames: the instruction, then its callers if they were recorded. In a system
 *	call, the caller of its wrapper is recorded even without call chains.
 * @nr_frames: 1 or more
 * @event: the event's position, from 0
 * @pid: the process
 * @tid: the thread
 * @cpu: the CPU, or -1 if it was not recorded
 * @stack: PERFCTR_STACK_* bits
 */
struct perfctr_sample {
	uint64_t time;
	uint64_t period;
	const char *thread_name;
	struct perfctr_place *const *frames;
	unsigned int nr_frames;
	unsigned int event;
	int pid;
	int tid;
	int cpu;
	unsigned int stack;
};

/**
 * struct perfctr_recording_event - an event that was sampled
 * @name: its name
 * @lost: samples that did not reach the file
 * @throttled: how often the kernel stopped it for sampling too fast
 * @status: its PERFCTR_STATUS_* bits
 * @user_mode: not 0 if it was counted in user mode
 * @kernel_mode: likewise, even if that is charged to the code that entered it
 * @cpu_ns: the CPU time of the run; 0 if the file does not say, as when it is
 *	unfinished or perf's. The rest are the parts that have no samples:
 * @user_ns: in user mode, if that was not counted
 * @kernel_ns: likewise
 * @children_ns: in children that were not followed
 * @paused_ns: paused, past max_samples, or on CPUs that were not asked for
 * @lost_ns: with the buffer full, or without a counter
 */
struct perfctr_recording_event {
	const char *name;
	uint64_t lost;
	uint64_t throttled;
	unsigned int status;
	unsigned char user_mode, kernel_mode;
	uint64_t cpu_ns;
	uint64_t user_ns, kernel_ns, children_ns, paused_ns, lost_ns;
};

enum perfctr_recording_state {
	PERFCTR_RECORDING_COMPLETE,
	PERFCTR_RECORDING_UNFINISHED, /* its recorder runs, or ended early */
	PERFCTR_RECORDING_TRUNCATED, /* shorter than its header says */
	PERFCTR_RECORDING_DAMAGED /* a record makes no sense */
};

/**
 * struct perfctr_recording_info - what a file holds
 * @samples: how many can be read, whatever the state
 * @records_lost: mappings, names and forks that did not reach the file
 * @data_end: the offset at which the readable records end
 * @nr_events: 1 or more
 * @state: an enum perfctr_recording_state
 * @left_out: processes that outlived the recording or were not followed, like
 *	"worker (1234), sh (1235)"; or empty
 * @first_time: of the earliest sample
 * @last_time: of the latest
 */
struct perfctr_recording_info {
	uint64_t samples;
	uint64_t records_lost;
	uint64_t data_end;
	unsigned int nr_events;
	unsigned int state;
	const char *left_out;
	uint64_t first_time, last_time;
};

/**
 * perfctr_recording_open() - open a file that perfctr or perf recorded
 * @path: the file, or the directory of perf record --threads
 *
 * A file that ends early opens if its header is whole: check its state.
 *
 * Return: a recording for perfctr_recording_close(), or NULL.
 */
struct perfctr_recording *perfctr_recording_open(const char *path);

/**
 * perfctr_recording_close() - free a recording and all that it gave out
 * @recording: or NULL
 */
void perfctr_recording_close(struct perfctr_recording *recording);

/**
 * perfctr_recording_info() - describe the file
 * @recording: the file
 */
const struct perfctr_recording_info *
perfctr_recording_info(const struct perfctr_recording *recording);

/**
 * perfctr_recording_event() - describe an event
 * @recording: the file
 * @event: its position, from 0
 *
 * Return: the event, or NULL past the last.
 */
const struct perfctr_recording_event *
perfctr_recording_event(const struct perfctr_recording *recording,
			unsigned int event);

/**
 * perfctr_recording_next() - read the next sample, in the order of the file
 * @recording: the file
 * @sample: gets the sample, which is valid until the next call
 *
 * Return: 1, 0 after the last, or -1.
 */
int perfctr_recording_next(struct perfctr_recording *recording,
			   const struct perfctr_sample **sample);

/**
 * perfctr_recording_symbols() - load the symbols of a module, as it was
 * @recording: the file
 * @module: from one of its samples
 *
 * Return: an object for perfctr_symbols_close(), or NULL. ENODATA means that
 * the module is no file, and ESTALE that it has changed since.
 */
struct perfctr_symbols *
perfctr_recording_symbols(const struct perfctr_recording *recording,
			  const struct perfctr_module *module);

/**
 * perfctr_recording_bind() - make a file's report survive a rebuild
 * @path: the file, which no recorder may be writing
 *
 * Lists the build id of every module with samples in the file's header, and
 * keeps a copy of each: see perfctr_symbols_keep(). The names of the kernel's
 * functions, and of a JIT compiler's, go into the file itself.
 *
 * Return: 0; or -1, after keeping all that it could.
 */
int perfctr_recording_bind(const char *path);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
