// SPDX-License-Identifier: LGPL-2.1-or-later
/* The calls behind LIKWID's marker macros. Each tag is a region. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/profile/regions/emit.h"

#define EXPORT __attribute__((visibility("default")))
#define THREAD_LOCAL static __thread __attribute__((tls_model("initial-exec")))

/* Markers may overlap, as coroutines do, so each gets a stack of its own. */
#define FRAME_DISTANCE 4096

/* A tag on one thread. */
struct marker {
	struct perfctr_site site;
	struct opening opening;
	bool is_running;
	uint64_t started_ns, ns;
	int calls;
	/* The one that had started last, when this one did. */
	struct marker *outer;
	char tag[];
};

THREAD_LOCAL void *markers;
THREAD_LOCAL unsigned int nr_markers;
THREAD_LOCAL struct marker *latest;
static pthread_key_t exit_key;
static bool has_exit_key;

static void free_markers(void *unused)
{
	(void)unused;
	tdestroy(markers, free);
	markers = latest = NULL;
}

static __attribute__((constructor)) void watch_threads(void)
{
	has_exit_key = !pthread_key_create(&exit_key, free_markers);
}

static int compare_sites(const void *a, const void *b)
{
	const struct perfctr_site *left = a, *right = b;

	return strcmp(left->name, right->name);
}

static struct marker *find(const char *tag)
{
	struct marker **found = tfind(&(struct perfctr_site){ .name = tag },
				      &markers, compare_sites);

	return found ? *found : NULL;
}

static struct marker *add(const char *tag)
{
	struct marker *marker = calloc(1, sizeof(*marker) + strlen(tag) + 1);

	if (!marker)
		return NULL;
	marker->site =
		(struct perfctr_site){ .domain = "likwid",
				       .name = strcpy(marker->tag, tag) };
	marker->opening =
		(struct opening){ (uintptr_t)++nr_markers * FRAME_DISTANCE,
				  (uintptr_t)marker };
	if (!tsearch(marker, &markers, compare_sites)) {
		free(marker);
		return NULL;
	}
	if (has_exit_key)
		pthread_setspecific(exit_key, marker);
	return marker;
}

static void warn_once(bool *has_warned, const char *tag, const char *what)
{
	char message[512];

	if (__atomic_exchange_n(has_warned, true, __ATOMIC_RELAXED))
		return;
	snprintf(message, sizeof(message), "LIKWID marker '%.200s' %s", tag,
		 what);
	perfctr_tracer_warn(message);
}

EXPORT void likwid_markerInit(void)
{
	perfctr_tracer_start();
}

/* A thread needs no set-up, a run has one list of events, and exit writes all. */
EXPORT void likwid_markerThreadInit(void)
{
}

EXPORT void likwid_markerNextGroup(void)
{
}

EXPORT void likwid_markerClose(void)
{
}

EXPORT int likwid_markerRegisterRegion(const char *tag)
{
	if (!tag)
		return -EFAULT;
	return !perfctr_tracer_start() || find(tag) || add(tag) ? 0 : -ENOMEM;
}

EXPORT int likwid_markerStartRegion(const char *tag)
{
	static bool has_warned;
	struct marker *marker;

	if (!tag)
		return -EFAULT;
	if (!perfctr_regions_enabled() || !perfctr_tracer_start())
		return 0;
	marker = find(tag) ?: add(tag);
	if (!marker)
		return -ENOMEM;
	if (marker->is_running) {
		warn_once(
			&has_warned, tag,
			"was started twice, and runs from the first start; stop it in between");
		return -EFAULT;
	}
	marker->is_running = true;
	marker->outer = latest;
	latest = marker;
	marker->started_ns = perfctr_tracer_now();
	perfctr_tracer_emit(
		&(struct emission){ .type = TRACE_TASK_BEGIN,
				    .site = &marker->site,
				    .caller = __builtin_return_address(0),
				    .opening = marker->opening });
	return 0;
}

/* What comes before the end is counted in the region, so it is kept short. */
EXPORT int likwid_markerStopRegion(const char *tag)
{
	struct marker *marker = latest;
	static bool has_warned;

	if (!tag)
		return -EFAULT;
	if (!perfctr_regions_enabled())
		return 0;
	if (!marker || strcmp(marker->tag, tag))
		marker = find(tag);
	if (!marker || !marker->is_running) {
		if (!perfctr_tracer_start())
			return 0;
		warn_once(
			&has_warned, tag,
			"was stopped on a thread where it does not run; start it there first");
		return -EFAULT;
	}
	perfctr_tracer_emit(&(struct emission){ .type = TRACE_TASK_END,
						.opening = marker->opening });
	marker->ns += perfctr_tracer_now() - marker->started_ns;
	marker->calls++;
	marker->is_running = false;
	latest = marker->outer;
	return 0;
}

EXPORT int likwid_markerResetRegion(const char *tag)
{
	struct marker *marker = tag ? find(tag) : NULL;
	static bool has_warned;

	if (!marker)
		return tag ? 0 : -EFAULT;
	if (marker->is_running)
		return -EFAULT;
	if (marker->calls)
		warn_once(
			&has_warned, tag,
			"was reset, but the report keeps its earlier calls; give those another tag");
	marker->ns = marker->calls = 0;
	return 0;
}

/* A program would take any counts for those of the LIKWID group that it expects. */
EXPORT void likwid_markerGetRegion(const char *tag, int *nr_events,
				   double *events, double *seconds, int *calls)
{
	const struct marker *marker = tag ? find(tag) : NULL;

	(void)events;
	if (nr_events)
		*nr_events = 0;
	if (seconds)
		*seconds = marker ? marker->ns / 1e9 : 0;
	if (calls)
		*calls = marker ? marker->calls : 0;
}

/* Programs with markers often pin their threads with these. */
EXPORT int likwid_getProcessorId(void)
{
	return sched_getcpu();
}

/* Both return 1 for success, and both move the calling thread alone. */
EXPORT int likwid_pinThread(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	return !sched_setaffinity(0, sizeof(cpus), &cpus);
}

EXPORT int likwid_pinProcess(int cpu)
{
	return likwid_pinThread(cpu);
}
