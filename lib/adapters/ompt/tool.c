// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Makes each parallel construct a region on every thread of its team. The region
 * ends when the thread reaches the closing barrier, since all leave that together.
 * A wait at any other barrier is a region inside it.
 */
#include <link.h>
#include <stdlib.h>

#include "abi.h"
#include "lib/profile/regions/emit.h"

#define NR_BUCKETS 256
/* On no stack, so that the tracer matches these regions by their sites alone. */
#define NO_FRAME 1

/* They are found without a lock, and never freed. */
struct construct {
	const char *return_address;
	/* After a dlclose(), other code may have that address. */
	uint64_t nr_unloads;
	struct perfctr_site site;
	struct construct *next;
};

/* An implicit task's word is the address of its construct, plus one of these. */
enum phase {
	WORKING,
	AT_BARRIER,
	AT_CLOSING_BARRIER,
	PHASE_MASK
};

static struct construct *buckets[NR_BUCKETS];
static struct perfctr_site barrier = { .domain = TRACE_OPENMP_DOMAIN,
				       .name = TRACE_OPENMP_WAIT };

static int count_unloads(struct dl_phdr_info *object, size_t size, void *count)
{
	(void)size;
	*(uint64_t *)count = object->dlpi_subs;
	return 1;
}

static struct construct *find_construct(const void *return_address)
{
	struct construct **bucket =
		&buckets[(uintptr_t)return_address / 4 % NR_BUCKETS];
	struct construct *construct = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
	uint64_t nr_unloads = 0;

	dl_iterate_phdr(count_unloads, &nr_unloads);
	for (; construct; construct = construct->next)
		if (construct->return_address == return_address &&
		    construct->nr_unloads == nr_unloads)
			return construct;
	construct = malloc(sizeof(*construct));
	if (!construct) {
		perfctr_tracer_warn(
			"out of memory, so a parallel construct is left out");
		return NULL;
	}
	*construct = (struct construct){
		.return_address = return_address,
		.nr_unloads = nr_unloads,
		.site = { .domain = TRACE_OPENMP_DOMAIN, .name = "parallel" },
	};
	while (!__atomic_compare_exchange_n(bucket, &construct->next, construct,
					    true, __ATOMIC_RELEASE,
					    __ATOMIC_RELAXED))
		;
	return construct;
}

static void emit(unsigned int type, struct perfctr_site *site,
		 const void *function)
{
	perfctr_tracer_emit(
		&(struct emission){ .type = type,
				    .site = site,
				    .function = function,
				    .opening = { NO_FRAME, (uintptr_t)site } });
}

static struct construct *construct_of(const union ompt_data *task)
{
	return task ? (void *)(task->value & ~(uint64_t)PHASE_MASK) : NULL;
}

static enum phase phase_of(const union ompt_data *task)
{
	return task ? task->value & PHASE_MASK : WORKING;
}

static void set_phase(union ompt_data *task, enum phase phase)
{
	task->value = (uintptr_t)construct_of(task) | phase;
}

static void emit_construct(unsigned int type, struct construct *construct)
{
	/* The call is just before where it returns to. */
	emit(type, &construct->site,
	     construct->return_address ? construct->return_address - 1 : NULL);
}

static void start_waiting(const union ompt_data *task)
{
	if (phase_of(task) == AT_BARRIER)
		emit(TRACE_TASK_BEGIN, &barrier, NULL);
	else if (phase_of(task) == AT_CLOSING_BARRIER)
		emit_construct(TRACE_TASK_END, construct_of(task));
}

static void stop_waiting(const union ompt_data *task)
{
	if (phase_of(task) == AT_BARRIER)
		emit(TRACE_TASK_END, &barrier, NULL);
	else if (phase_of(task) == AT_CLOSING_BARRIER)
		emit_construct(TRACE_TASK_BEGIN, construct_of(task));
}

static void on_parallel_begin(union ompt_data *task, const void *frame,
			      union ompt_data *team, unsigned int nr_threads,
			      int flags, const void *return_address)
{
	(void)task, (void)frame, (void)nr_threads, (void)flags;
	team->pointer = find_construct(return_address);
}

static void on_implicit_task(enum ompt_endpoint endpoint, union ompt_data *team,
			     union ompt_data *task, unsigned int nr_threads,
			     unsigned int index, int flags)
{
	(void)nr_threads, (void)index;
	if (flags & OMPT_TASK_INITIAL || !task)
		return;
	if (endpoint == OMPT_BEGIN) {
		task->pointer = team ? team->pointer : NULL;
		if (task->pointer)
			emit_construct(TRACE_TASK_BEGIN, task->pointer);
	} else if (construct_of(task) && phase_of(task) == WORKING) {
		/* A team of one has no closing barrier. */
		emit_construct(TRACE_TASK_END, construct_of(task));
	}
}

/* An older runtime gives that barrier the construct's address, or none. */
static bool is_closing(enum ompt_sync_kind kind,
		       const struct construct *construct,
		       const void *return_address)
{
	return kind == OMPT_BARRIER_OF_PARALLEL ||
	       (kind == OMPT_BARRIER_IMPLICIT &&
		(!return_address ||
		 return_address == construct->return_address));
}

static void on_sync_region(enum ompt_sync_kind kind,
			   enum ompt_endpoint endpoint, union ompt_data *team,
			   union ompt_data *task, const void *return_address)
{
	const struct construct *construct = construct_of(task);

	(void)team;
	if (!construct || kind == OMPT_TASKWAIT || kind == OMPT_TASKGROUP ||
	    kind == OMPT_REDUCTION)
		return;
	if (endpoint == OMPT_BEGIN && phase_of(task) == WORKING) {
		set_phase(task, is_closing(kind, construct, return_address) ?
					AT_CLOSING_BARRIER :
					AT_BARRIER);
		start_waiting(task);
	} else if (endpoint == OMPT_END && phase_of(task) == AT_BARRIER) {
		stop_waiting(task);
		set_phase(task, WORKING);
	}
}

/* A thread at a barrier runs the team's tasks, which is work and no wait. */
static void on_task_schedule(union ompt_data *prior, int status,
			     union ompt_data *next)
{
	(void)status;
	if (!next)
		return;
	stop_waiting(prior);
	start_waiting(next);
}

static int initialize(ompt_lookup_fn *lookup, int device, union ompt_data *data)
{
	static const struct {
		enum ompt_event event;
		ompt_function *callback;
	} callbacks[] = {
		{ OMPT_PARALLEL_BEGIN, (ompt_function *)on_parallel_begin },
		{ OMPT_IMPLICIT_TASK, (ompt_function *)on_implicit_task },
		{ OMPT_SYNC_REGION, (ompt_function *)on_sync_region },
		{ OMPT_TASK_SCHEDULE, (ompt_function *)on_task_schedule },
	};
	ompt_set_callback_fn *set =
		(ompt_set_callback_fn *)lookup("ompt_set_callback");

	(void)device, (void)data;
	for (size_t i = 0; i < sizeof(callbacks) / sizeof(*callbacks); i++) {
		if (set && set(callbacks[i].event, callbacks[i].callback) ==
				   OMPT_SET_ALWAYS)
			continue;
		perfctr_tracer_warn(
			"this OpenMP runtime does not report all its barriers and tasks, so parallel constructs are no regions; use LLVM's libomp");
		return 0;
	}
	return 1;
}

static void finalize(union ompt_data *data)
{
	(void)data;
}

struct ompt_tool *ompt_start_tool(unsigned int openmp_version,
				  const char *runtime)
{
	static struct ompt_tool tool = { initialize, finalize, { 0 } };

	(void)openmp_version, (void)runtime;
	return perfctr_tracer_start() ? &tool : NULL;
}
