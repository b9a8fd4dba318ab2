/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * VTune's classic sampling API, over <perfctr/sampling.h>. Link with
 * -lVtuneApi. A call that fails also says why on standard error.
 */
#ifndef VTUNE_API_H
#define VTUNE_API_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef unsigned int U32;
typedef unsigned long long U64;
typedef unsigned long UIOP;

/* What the calls return. */
#define VTAPI_SUCCESS 0
#define VTAPI_MULTIPLE_RUNS 1 /* sampling, but only some of the events */
#define VTAPI_INVALID_PARAMETER 2
#define VTAPI_INVALID_EVENT 3
#define VTAPI_ALREADY_SAMPLING 4
#define VTAPI_NOT_SAMPLING 5
#define VTAPI_START_FAILED 6
#define VTAPI_WRITE_FAILED 7 /* the file has what could be written */
#define VTAPI_BIND_FAILED 8 /* the file is as good as before */

#define VTAPI_OPTIONS_ENABLE_LBR 1
#define VTAPI_EVENT_SAMPLED 1

/**
 * struct _VTUNE_EVENT - an event to sample on
 * @sampleAfter: events for each sample; 0 for 1000 samples a second
 * @parameter: 0
 * @options: 0
 * @status: out: VTAPI_EVENT_SAMPLED or 0
 * @name: "Clockticks", "Instructions Retired", or any that perfctr knows
 */
typedef struct _VTUNE_EVENT {
	U64 sampleAfter;
	U64 parameter;
	U32 options;
	U32 status;
	char *name;
} VTUNE_EVENT, *PVTUNE_EVENT;

/**
 * struct _VTUNE_SAMPLING_PARAMS - how to sample
 * @sizeVtuneSamplingParams: sizeof(VTUNE_SAMPLING_PARAMS)
 * @sizeVtuneEvent: sizeof(VTUNE_EVENT)
 * @globalOptions: 0, or VTAPI_OPTIONS_ENABLE_LBR for branch records
 * @globalParameter: 0
 * @startInPauseMode: if not 0, take no samples before VTResume()
 * @maxSamples: keep only the first so many; 0 for no limit
 * @samplesPerBuffer: a hint; the buffer is between 1 and 4 MiB
 * @fSamplingInterval: milliseconds of CPU time, if sampling by time; 0 for 1
 * @samplingType: 0 to sample by time; otherwise on @pEvents
 * @nEvents: how many events
 * @pEvents: the events
 * @tb5Filename: the file, which holds perf.data; NULL for "perf.data"
 * @reservedField: 0
 * @count: 1 to write the events' totals too, to the file's name plus ".txt"
 * @cpu_mask: keep only the samples on these CPUs, like "0,1,2-15,34"; NULL or
 *	empty for all
 */
typedef struct _VTUNE_SAMPLING_PARAMS {
	U32 sizeVtuneSamplingParams;
	U32 sizeVtuneEvent;
	U64 globalOptions;
	U32 globalParameter;
	U32 startInPauseMode;
	U32 maxSamples;
	U32 samplesPerBuffer;
	float fSamplingInterval;
	U32 samplingType;
	U32 nEvents;
	VTUNE_EVENT *pEvents;
	char *tb5Filename;
	UIOP reservedField;
	U32 count;
	char *cpu_mask;
} VTUNE_SAMPLING_PARAMS, *PVTUNE_SAMPLING_PARAMS;

/**
 * VTStartSampling() - sample the process, and its new threads and children
 * @params: how
 *
 * Return: 0 or VTAPI_MULTIPLE_RUNS, after both of which the caller must call
 * VTStopSampling(); or an error.
 */
U32 VTStartSampling(VTUNE_SAMPLING_PARAMS *params);

/**
 * VTStopSampling() - stop, and finish the file
 * @bind: if not 0, do as VTBindSamplingResults() does
 *
 * Return: 0 or an error.
 */
U32 VTStopSampling(U32 bind);

/**
 * VTBindSamplingResults() - make a file's report survive a rebuild
 * @file: the file. It gets the build ids, and $HOME/.debug the symbols.
 *
 * Return: 0 or an error.
 */
U32 VTBindSamplingResults(char *file);

/**
 * VTNameThread() - name the calling thread in reports
 * @name: of which the kernel keeps 15 bytes; ps shows it too
 */
void VTNameThread(const char *name);

/* A call through the PLT would cost as much as these functions do. */
#if defined(__GNUC__) && !defined(__clang__)
#define VTAPI_DIRECT __attribute__((noplt))
#else
#define VTAPI_DIRECT
#endif

/*
 * Take no samples, in any thread, until the process resumes, execs or ends. These
 * also act on an enclosing "perfctr record", and are harmless when nothing is
 * being sampled. With PERFCTR_DISABLE defined, they compile to nothing.
 */
#ifdef PERFCTR_DISABLE
#define VTAPI_NOTHING(name)                                                 \
	static __inline__ __attribute__((always_inline, unused)) void name( \
		void)                                                       \
	{                                                                   \
	}
VTAPI_NOTHING(VTPause)
VTAPI_NOTHING(VTResume)
VTAPI_NOTHING(VTPauseSampling)
VTAPI_NOTHING(VTResumeSampling)
#undef VTAPI_NOTHING
#else
VTAPI_DIRECT void VTPause(void);
VTAPI_DIRECT void VTResume(void);
VTAPI_DIRECT void VTPauseSampling(void);
VTAPI_DIRECT void VTResumeSampling(void);
#endif

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
