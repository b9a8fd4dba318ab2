// SPDX-License-Identifier: LGPL-2.1-or-later
#include <VtuneApi.h>
#include <errno.h>
#include <perfctr/events.h>
#include <perfctr/recording.h>
#include <perfctr/sampling.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/util/text.h"
#include "lib/util/warn.h"

#define MIN_RING_KB 1024
#define MAX_RING_KB 4096
#define SAMPLE_BYTES 56
#define MAX_INTERVAL_MS 3600000

/* The events that fit. */
struct selection {
	VTUNE_EVENT *events[PERFCTR_SET_MAX_EVENTS];
	unsigned int count;
};

static U32 failure(U32 code)
{
	warn_as("VtuneApi", "%s", perfctr_error_message());
	return code;
}

static U32 invalid(const char *rule)
{
	perfctr_error_set(EINVAL, "cannot start sampling: %s", rule);
	return failure(VTAPI_INVALID_PARAMETER);
}

/* @plain is in lower case, and has no spaces. */
static bool reads_as(const char *name, const char *plain)
{
	for (; *name; name++)
		if (!text_is_space(*name) && text_lower(*name) != *plain++)
			return false;
	return !*plain;
}

static const char *native_name(const char *name)
{
	if (reads_as(name, "clockticks"))
		return "cycles";
	return reads_as(name, "instructionsretired") ? "instructions" : name;
}

static U32 check_events(const VTUNE_SAMPLING_PARAMS *params)
{
	struct perfctr_set_event encoded;

	if (!params->nEvents || !params->pEvents)
		return invalid(
			"samplingType asks for events, but there are none; set nEvents and pEvents");
	for (U32 i = 0; i < params->nEvents; i++) {
		const VTUNE_EVENT *event = &params->pEvents[i];

		if (event->parameter || event->options)
			return invalid(
				"the parameter and options of an event must be 0");
		if (!event->name)
			return invalid("an event has no name");
		if (perfctr_event_lookup(native_name(event->name), &encoded))
			return failure(VTAPI_INVALID_EVENT);
	}
	return 0;
}

static U32 check_params(const VTUNE_SAMPLING_PARAMS *params)
{
	uint32_t cpus[PERFCTR_CPU_WORDS];

	if (!params)
		return invalid("the parameters are NULL");
	if (params->sizeVtuneSamplingParams != sizeof(*params))
		return invalid(
			"sizeVtuneSamplingParams must be sizeof(VTUNE_SAMPLING_PARAMS)");
	if (params->sizeVtuneEvent != sizeof(VTUNE_EVENT))
		return invalid("sizeVtuneEvent must be sizeof(VTUNE_EVENT)");
	if (params->globalOptions & ~(U64)VTAPI_OPTIONS_ENABLE_LBR)
		return invalid(
			"globalOptions must be 0 or VTAPI_OPTIONS_ENABLE_LBR");
	if (params->globalParameter || params->reservedField)
		return invalid("globalParameter and reservedField must be 0");
	if (params->count > 1)
		return invalid("count must be 0 or 1");
	if (perfctr_cpu_list_parse(params->cpu_mask ?: "", cpus))
		return failure(VTAPI_INVALID_PARAMETER);
	if (params->samplingType)
		return check_events(params);
	if (!(params->fSamplingInterval >= 0 &&
	      params->fSamplingInterval <= MAX_INTERVAL_MS))
		return invalid(
			"fSamplingInterval must be milliseconds, from 0 to an hour");
	return 0;
}

static struct perfctr_sampling_options
translate(const VTUNE_SAMPLING_PARAMS *params)
{
	struct perfctr_sampling_options options = {
		.size = sizeof(options),
		.file = params->tb5Filename,
		.cpus = params->cpu_mask,
		.max_samples = params->maxSamples,
		.ring_kb = MIN_RING_KB,
	};

	if (params->globalOptions & VTAPI_OPTIONS_ENABLE_LBR)
		options.flags |= PERFCTR_SAMPLING_BRANCHES;
	if (params->startInPauseMode)
		options.flags |= PERFCTR_SAMPLING_PAUSED;
	if (params->count)
		options.flags |= PERFCTR_SAMPLING_TOTALS;
	while (options.ring_kb < MAX_RING_KB &&
	       options.ring_kb * 1024 / SAMPLE_BYTES < params->samplesPerBuffer)
		options.ring_kb *= 2;
	return options;
}

static U32 start_failure(void)
{
	return failure(errno == EALREADY ? VTAPI_ALREADY_SAMPLING :
					   VTAPI_START_FAILED);
}

static U32 start_by_time(struct perfctr_sampling_options options, double ms)
{
	/* 0 would ask for the default; let the module name its minimum. */
	uint64_t period = (uint64_t)((ms ?: 1) * 1e6 + 0.5) ?: 1;

	/* The default is the clock, but for branches, which it must refuse. */
	if (options.flags & PERFCTR_SAMPLING_BRANCHES)
		options.events = "cpu-clock";
	options.periods = &period;
	return perfctr_sampling_start(&options) ? start_failure() : 0;
}

static int start_selection(struct perfctr_sampling_options options,
			   const struct selection *selection)
{
	uint64_t periods[PERFCTR_SET_MAX_EVENTS];
	char *names = NULL;
	size_t size;
	FILE *list = open_memstream(&names, &size);
	int ret;

	for (unsigned int i = 0; list && i < selection->count; i++) {
		fprintf(list, "%s%s", i ? "," : "",
			native_name(selection->events[i]->name));
		periods[i] = selection->events[i]->sampleAfter;
	}
	if (!list || fclose(list)) {
		ret = perfctr_error_set(ENOMEM, "cannot sample: out of memory");
	} else {
		options.events = names;
		options.periods = periods;
		ret = perfctr_sampling_start(&options);
	}
	free(names);
	return ret;
}

/* Any refusal but for want of room is left for the real start to explain. */
static bool fit_together(const struct perfctr_set_event *events,
			 unsigned int count)
{
	const struct perfctr_set_options options = {
		.size = sizeof(options),
		.flags = PERFCTR_SET_INHERIT_THREADS,
	};
	struct perfctr_set *set =
		perfctr_set_open_events(events, NULL, count, &options);
	unsigned int reason = set ? 0 : perfctr_error_refusal()->reason;

	perfctr_set_close(set);
	return reason != PERFCTR_REASON_NO_COUNTER &&
	       reason != PERFCTR_REASON_MAX_EVENTS;
}

/* One by one, since a later event may have a counter of its own. */
static void select_events(struct selection *selection, VTUNE_EVENT *events,
			  U32 count)
{
	struct perfctr_set_event encoded[PERFCTR_SET_MAX_EVENTS] = {};
	unsigned int chosen = 0;

	for (U32 i = 0; i < count && chosen < PERFCTR_SET_MAX_EVENTS; i++) {
		perfctr_event_lookup(native_name(events[i].name),
				     &encoded[chosen]);
		/* The trial only counts. */
		encoded[chosen].period = 0;
		encoded[chosen].flags &= ~PERFCTR_EVENT_FREQUENCY;
		selection->events[chosen] = &events[i];
		chosen += fit_together(encoded, chosen + 1);
	}
	/* If none fits, starting with one gives the reason. */
	selection->count = chosen ?: 1;
}

static U32 start_on_events(struct perfctr_sampling_options options,
			   VTUNE_EVENT *events, U32 count)
{
	struct selection selection;

	select_events(&selection, events, count);
	if (start_selection(options, &selection))
		return start_failure();
	for (U32 i = 0; i < count; i++)
		events[i].status = 0;
	for (unsigned int i = 0; i < selection.count; i++)
		selection.events[i]->status = VTAPI_EVENT_SAMPLED;
	return selection.count < count ? VTAPI_MULTIPLE_RUNS : 0;
}

U32 VTStartSampling(VTUNE_SAMPLING_PARAMS *params)
{
	U32 code = check_params(params);

	if (code)
		return code;
	if (!params->samplingType)
		return start_by_time(translate(params),
				     params->fSamplingInterval);
	return start_on_events(translate(params), params->pEvents,
			       params->nEvents);
}

U32 VTStopSampling(U32 bind)
{
	struct perfctr_sampling_summary summary = { .size = sizeof(summary) };
	int ret = perfctr_sampling_stop(bind ? PERFCTR_SAMPLING_BIND : 0,
					&summary);

	if (ret < 0)
		return failure(errno == ESRCH ? VTAPI_NOT_SAMPLING :
						VTAPI_WRITE_FAILED);
	if (summary.lost || summary.status)
		warn_as("VtuneApi",
			"the samples are incomplete (%llu lost, counts %s); sample less often, or on fewer events",
			(U64)summary.lost, perfctr_status_name(summary.status));
	return ret ? failure(VTAPI_BIND_FAILED) : 0;
}

U32 VTBindSamplingResults(char *file)
{
	if (!file) {
		perfctr_error_set(EINVAL,
				  "cannot bind: the file's name is NULL");
		return failure(VTAPI_INVALID_PARAMETER);
	}
	return perfctr_recording_bind(file) ? failure(VTAPI_BIND_FAILED) : 0;
}

void VTNameThread(const char *name)
{
	perfctr_sampling_name_thread(name);
}

void VTPause(void)
{
	perfctr_sampling_pause();
}

void VTResume(void)
{
	perfctr_sampling_resume();
}

void VTPauseSampling(void) __attribute__((alias("VTPause")));
void VTResumeSampling(void) __attribute__((alias("VTResume")));
