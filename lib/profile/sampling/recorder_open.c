// SPDX-License-Identifier: LGPL-2.1-or-later
/* From options to a set, its ring and the start of its file. */
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "../events/list.h"
#include "../plugins/plugin.h"
#include "../symbols/object.h"
#include "recorder.h"

#define DEFAULT_FREQUENCY 1000
#define DEFAULT_RING_KB 1024
#define DEFAULT_STACK_KB 32
/* For copies of stacks, the ring goes with the CPUs that can fill it. */
#define STACK_RING_KB_PER_CPU 512
#define LEAST_STACK_RING_KB 2048
#define MOST_STACK_RING_KB 16384
#define ALL_FLAGS                                 \
	((2 * PERFCTR_SAMPLING_NO_CHILDREN - 1) | \
	 PERFCTR_SAMPLING_FRAME_POINTERS)
#define MODES \
	(PERFCTR_EVENT_USER | PERFCTR_EVENT_KERNEL | PERFCTR_EVENT_HYPERVISOR)
#define FIRST_OPTIONS_SIZE \
	(offsetof(struct perfctr_sampling_options, pid) + sizeof(int))

static int copy_options(struct perfctr_sampling_options *options,
			const struct perfctr_sampling_options *given)
{
	bool newer;

	if (given->size < FIRST_OPTIONS_SIZE)
		return error_explain(
			EINVAL,
			"bad options: their size is %zu; set it to sizeof(struct perfctr_sampling_options)",
			given->size);
	newer = given->flags & ~ALL_FLAGS;
	for (size_t i = sizeof(*options); i < given->size && !newer; i++)
		newer = ((const char *)given)[i];
	if (newer)
		return error_explain(
			E2BIG,
			"bad options: they use a field or flag that this library lacks; zero the whole structure first, or upgrade the library");
	memcpy(options, given, MIN(given->size, sizeof(*options)));
	if (options->file && !*options->file)
		return error_explain(
			EINVAL,
			"cannot sample: the file's name is empty; give one such as perf.data");
	return 0;
}

static int choose_cpus(struct perfctr_recorder *recorder, const char *list)
{
	long nr_cpus = sysconf(_SC_NPROCESSORS_CONF);
	int first = -1;

	if (perfctr_cpu_list_parse(list ?: "", recorder->cpus))
		return -errno;
	for (int i = PERFCTR_CPU_WORDS - 1; i >= 0; i--)
		if (recorder->cpus[i])
			first = 32 * i + __builtin_ctz(recorder->cpus[i]);
	if (first >= nr_cpus)
		return error_explain(
			EINVAL,
			"cannot sample on CPUs %s: this machine has none of them; choose from 0-%ld",
			list, nr_cpus - 1);
	if (first < 0)
		memset(recorder->cpus, 0xff, sizeof(recorder->cpus));
	return 0;
}

static struct perfctr_set_options
set_options(const struct perfctr_sampling_options *options)
{
	struct perfctr_set_options set = {
		.size = sizeof(set),
		.ring_kb = options->ring_kb,
		.sample_flags = PERFCTR_SAMPLE_PAUSED |
				PERFCTR_SAMPLE_STACK(options->stack_kb),
	};

	if (options->flags &
	    (PERFCTR_SAMPLING_CALLCHAIN | PERFCTR_SAMPLING_FRAME_POINTERS))
		set.sample_flags |= PERFCTR_SAMPLE_CALLCHAIN;
	if (options->flags & PERFCTR_SAMPLING_BRANCHES)
		set.sample_flags |= PERFCTR_SAMPLE_BRANCHES;
	if (options->flags & PERFCTR_SAMPLING_WHOLE_CPUS) {
		set.target = PERFCTR_TARGET_CPUS;
		set.cpus = options->cpus;
		return set;
	}
	set.pid = options->pid;
	set.flags = options->flags & PERFCTR_SAMPLING_NO_CHILDREN ?
			    PERFCTR_SET_INHERIT_THREADS :
			    PERFCTR_SET_INHERIT;
	if (options->flags & PERFCTR_SAMPLING_FROM_EXEC)
		set.flags |= PERFCTR_SET_START_ON_EXEC;
	else
		set.target = PERFCTR_TARGET_PROCESS;
	return set;
}

/* Given no mode, the module samples these in both, for any user. */
static bool needs_no_mode(const struct perfctr_set_event *event)
{
	if (event->type != PERF_TYPE_SOFTWARE)
		return false;
	switch (event->config) {
	case PERF_COUNT_SW_CPU_CLOCK:
	case PERF_COUNT_SW_TASK_CLOCK:
	case PERF_COUNT_SW_PAGE_FAULTS:
	case PERF_COUNT_SW_PAGE_FAULTS_MIN:
	case PERF_COUNT_SW_PAGE_FAULTS_MAJ:
		return true;
	default:
		return false;
	}
}

static bool covers_kernel(const struct perfctr_set_event *event)
{
	return event->flags & PERFCTR_EVENT_KERNEL || !(event->flags & MODES);
}

/* What perf would have asked the kernel for, to get the same records. */
static struct perf_event_attr describe(const struct perfctr_set_event *event,
				       const struct perfctr_set_options *set)
{
	bool other_mode = event->flags &
			  (PERFCTR_EVENT_KERNEL | PERFCTR_EVENT_HYPERVISOR);
	struct perf_event_attr attr = {
		.type = event->type,
		.config = event->config,
		.config1 = event->config1,
		.config2 = event->config2,
		.sample_period = event->period,
		.freq = !!(event->flags & PERFCTR_EVENT_FREQUENCY),
		.sample_type = PERFCTR_RING_SAMPLE_TYPE,
		.exclude_user = other_mode &&
				!(event->flags & PERFCTR_EVENT_USER),
		.exclude_kernel = !(event->flags & PERFCTR_EVENT_KERNEL),
		.exclude_hv = !(event->flags & PERFCTR_EVENT_HYPERVISOR),
		.inherit = set->target != PERFCTR_TARGET_CPUS,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};

	if (!(event->flags & MODES))
		attr.config1 = CONFIG1_CHARGES_USER;
	if (set->sample_flags & PERFCTR_SAMPLE_CALLCHAIN) {
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
		attr.exclude_callchain_kernel = attr.exclude_kernel;
		/* Without PERF_SAMPLE_STACK_USER, this says that it was unwound. */
		attr.sample_stack_user =
			PERFCTR_SAMPLE_STACK_KB(set->sample_flags) * 1024;
	}
	if (set->sample_flags & PERFCTR_SAMPLE_ENTRY)
		attr.sample_type |= PERF_SAMPLE_RAW;
	if (set->sample_flags & PERFCTR_SAMPLE_BRANCHES) {
		attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr.branch_sample_type = PERF_SAMPLE_BRANCH_USER |
					  PERF_SAMPLE_BRANCH_ANY;
	}
	return attr;
}

static int open_events(struct perfctr_recorder *recorder, const char *list,
		       const struct perfctr_sampling_options *options)
{
	struct perfctr_set_options set = set_options(options);
	struct perfctr_set_event events[PERFCTR_SET_MAX_EVENTS];
	struct writer *writer = &recorder->writer;
	const char *const *names;

	perfctr_event_list_free(recorder->events);
	recorder->events = perfctr_event_list_parse(list);
	if (!recorder->events)
		return -errno;
	names = perfctr_event_list_names(recorder->events);
	writer->nr_events = perfctr_event_list_size(recorder->events);
	recorder->shows_kernel = false;
	for (unsigned int i = 0; i < writer->nr_events; i++) {
		events[i] = perfctr_event_list_events(recorder->events)[i];
		if (!events[i].period && options->periods)
			events[i].period = options->periods[i];
		if (!events[i].period) {
			events[i].period = options->frequency;
			events[i].flags |= PERFCTR_EVENT_FREQUENCY;
		}
		if (needs_no_mode(&events[i]) &&
		    !perfctr_event_list_names_modes(recorder->events, i))
			events[i].flags &= ~MODES;
		if (covers_kernel(&events[i]) && !options->stack_kb)
			set.sample_flags |= PERFCTR_SAMPLE_ENTRY;
		recorder->shows_kernel |= events[i].flags &
					  PERFCTR_EVENT_KERNEL;
	}
	for (unsigned int i = 0; i < writer->nr_events; i++) {
		writer->events[i].attr = describe(&events[i], &set);
		writer->events[i].name = names[i];
	}
	recorder->set =
		perfctr_set_open_events(events, names, writer->nr_events, &set);
	return recorder->set ? 0 : -errno;
}

static bool is_refused_for_its_event(void)
{
	switch (perfctr_error_refusal()->reason) {
	case PERFCTR_REASON_NO_PMU:
	case PERFCTR_REASON_UNSUPPORTED:
	case PERFCTR_REASON_NO_OVERFLOW:
	case PERFCTR_REASON_KERNEL_MODE:
		return true;
	default:
		return false;
	}
}

/*
 * The clock is the one event that covers the kernel without privilege, and its
 * period suits a thread from its first moment. On whole CPUs it would sample
 * idleness, and it has no branches. The kernel's own addresses are of use only
 * to those who may name them.
 */
static int open_set(struct perfctr_recorder *recorder,
		    const struct perfctr_sampling_options *options)
{
	bool whole_cpus = options->flags & PERFCTR_SAMPLING_WHOLE_CPUS;
	const char *choices[3], **end = choices;

	if (options->events)
		return open_events(recorder, options->events, options);
	if (options->flags & PERFCTR_SAMPLING_BRANCHES)
		return open_events(recorder, "cycles", options);
	if (whole_cpus)
		*end++ = "cycles:uk";
	if (kernel_symbol_address(KERNEL_START))
		*end++ = "cpu-clock:uk";
	*end++ = "cpu-clock";
	for (const char **choice = choices;; choice++) {
		int error = open_events(recorder, *choice, options);

		if (!error || choice + 1 == end || !is_refused_for_its_event())
			return error;
	}
}

static unsigned int ring_for_stacks(void)
{
	int kb = LEAST_STACK_RING_KB, wanted = MOST_STACK_RING_KB;
	cpu_set_t cpus;

	if (!sched_getaffinity(0, sizeof(cpus), &cpus))
		wanted = MIN(wanted, CPU_COUNT(&cpus) * STACK_RING_KB_PER_CPU);
	while (kb < wanted)
		kb *= 2;
	return kb;
}

static int choose_stack(struct perfctr_sampling_options *options)
{
	unsigned int most = PERFCTR_RING_MAX_STACK_KB;

	if (!(options->flags & PERFCTR_SAMPLING_CALLCHAIN) ||
	    options->flags & PERFCTR_SAMPLING_FRAME_POINTERS) {
		options->stack_kb = 0;
		return 0;
	}
	if (options->stack_kb > most)
		return error_explain(
			EINVAL,
			"cannot copy %u KiB of each stack; the most is %u",
			options->stack_kb, most);
	if (options->ring_kb)
		most = options->ring_kb / PERFCTR_RING_MIN_STACKS;
	if (options->stack_kb > most)
		return error_explain(
			EINVAL,
			"a buffer of %u KiB is too small for stacks of %u KiB; make it %d times as large as they are",
			options->ring_kb, options->stack_kb,
			PERFCTR_RING_MIN_STACKS);
	options->stack_kb = options->stack_kb ?: MIN(most, DEFAULT_STACK_KB);
	return 0;
}

/* A default gives way when the user's other rings have most of the allowance. */
static int open_with_ring(struct perfctr_recorder *recorder,
			  struct perfctr_sampling_options *options)
{
	bool is_default = !options->ring_kb;
	int error;

	if (is_default)
		options->ring_kb = options->stack_kb ? ring_for_stacks() :
						       DEFAULT_RING_KB;
	while ((error = open_set(recorder, options)) && is_default &&
	       perfctr_error_refusal()->reason == PERFCTR_REASON_MAX_RING_KB &&
	       options->ring_kb > DEFAULT_RING_KB / 4)
		options->ring_kb /= 2;
	recorder->stack_kb = options->stack_kb;
	return error;
}

static int map_ring(struct perfctr_recorder *recorder, size_t kb)
{
	size_t page = getpagesize();
	void *ring = mmap(NULL, page + kb * 1024, PROT_READ | PROT_WRITE,
			  MAP_SHARED, perfctr_set_fd(recorder->set),
			  PERFCTR_PGOFF_RING * page);

	if (ring == MAP_FAILED)
		return error_explain(
			errno,
			"cannot map a ring of %zu KiB: %m; try a smaller one",
			kb);
	/* A child may live on, and has no use for it. */
	madvise(ring, page + kb * 1024, MADV_DONTFORK);
	recorder->ring = ring;
	recorder->data = ring + page;
	recorder->data_size = kb * 1024;
	return 0;
}

static int open_totals(struct perfctr_recorder *recorder)
{
	const struct output *file = &recorder->writer.output;
	char name[PATH_MAX + sizeof(".txt")];
	int error;

	if (!(recorder->flags & PERFCTR_SAMPLING_TOTALS) ||
	    output_is_device(file))
		return 0;
	sprintf(name, "%s.txt", file->name);
	error = output_open(&recorder->totals, name, &totals_kind, NULL);
	if (error)
		return error_explain(-error, "%s", recorder->totals.message);
	return 0;
}

/* After the set is open, so that nothing falls between this and the ring. */
static void take_snapshot(struct perfctr_recorder *recorder,
			  const struct perfctr_sampling_options *options)
{
	struct writer *writer = &recorder->writer;

	if (recorder->shows_kernel)
		snapshot_kernel(writer);
	if (options->flags & PERFCTR_SAMPLING_WHOLE_CPUS)
		snapshot_all_processes(writer);
	else if (!(options->flags & PERFCTR_SAMPLING_FROM_EXEC))
		snapshot_process(writer, options->pid ?: getpid());
}

struct perfctr_recorder *
recorder_prepare(const struct perfctr_sampling_options *given)
{
	struct perfctr_sampling_options options = {};
	struct perfctr_recorder *recorder;

	if ((given && copy_options(&options, given)) || choose_stack(&options))
		return NULL;
	options.frequency = options.frequency ?: DEFAULT_FREQUENCY;
	recorder = calloc(1, sizeof(*recorder));
	if (!recorder) {
		perfctr_error_set(ENOMEM, "cannot sample: out of memory");
		return NULL;
	}
	recorder->flags = options.flags;
	recorder->max_samples = options.max_samples ?: UINT64_MAX;
	recorder->samples_a_command = options.flags &
				      PERFCTR_SAMPLING_FROM_EXEC;
	recorder->pid = recorder->samples_a_command ? 0 : options.pid;
	/* Now, for the writer needs build ids when loading may no longer work. */
	if (plugin_load(PLUGIN_SYMBOLS, &(const void *){ NULL }) ||
	    choose_cpus(recorder, options.cpus) ||
	    open_with_ring(recorder, &options) ||
	    map_ring(recorder, options.ring_kb) ||
	    writer_open(&recorder->writer, options.file ?: "perf.data") ||
	    open_totals(recorder)) {
		recorder_free(recorder);
		return NULL;
	}
	recorder->ring->follows_any =
		options.pid || options.flags & PERFCTR_SAMPLING_WHOLE_CPUS;
	take_snapshot(recorder, &options);
	recorder_read_usage(recorder);
	recorder->first_usage = recorder->usage;
	return recorder;
}

void recorder_begin(struct perfctr_recorder *recorder)
{
	perfctr_set_state(recorder->set, 0, &recorder->first);
	memcpy(recorder->paused_events, recorder->ring->paused_events,
	       sizeof(recorder->paused_events));
	if (!(recorder->flags & PERFCTR_SAMPLING_PAUSED))
		__atomic_store_n(&recorder->ring->paused, 0, __ATOMIC_RELAXED);
}

struct perfctr_recorder *
perfctr_recorder_open(const struct perfctr_sampling_options *options)
{
	struct perfctr_recorder *recorder = recorder_prepare(options);

	if (recorder)
		recorder_begin(recorder);
	return recorder;
}

void recorder_free(struct perfctr_recorder *recorder)
{
	int error = errno;

	if (recorder->ring)
		munmap(recorder->ring, getpagesize() + recorder->data_size);
	perfctr_set_close(recorder->set);
	writer_close(&recorder->writer);
	output_discard(&recorder->totals);
	perfctr_event_list_free(recorder->events);
	free(recorder);
	errno = error;
}
