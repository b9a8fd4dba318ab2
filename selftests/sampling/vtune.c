// SPDX-License-Identifier: LGPL-2.1-or-later
/* <VtuneApi.h> */
#include <VtuneApi.h>
#include <math.h>
#include <stddef.h>

#include "kselftest_harness.h"
#include "support.h"

FIXTURE(vtune)
{
	VTUNE_SAMPLING_PARAMS params;
};

FIXTURE_SETUP(vtune)
{
	enter_scratch();
	/* By position, as old programs do. */
	self->params = (VTUNE_SAMPLING_PARAMS){ sizeof(VTUNE_SAMPLING_PARAMS),
						sizeof(VTUNE_EVENT),
						0,
						0,
						0,
						0,
						2000,
						0.5f,
						0,
						0,
						NULL,
						"perf.data",
						0,
						0,
						"" };
}

FIXTURE_TEARDOWN(vtune)
{
	(void)_metadata, (void)self;
}

static void use_events(PVTUNE_SAMPLING_PARAMS params, PVTUNE_EVENT events,
		       U32 count)
{
	params->samplingType = 1;
	params->pEvents = events;
	params->nEvents = count;
}

TEST_F(vtune, calls_are_harmless_without_sampling)
{
	VTPause();
	VTResume();
	VTPauseSampling();
	VTResumeSampling();
	VTNameThread(NULL);
	VTNameThread("a name longer than the kernel keeps");
	EXPECT_EQ(VTAPI_NOT_SAMPLING, VTStopSampling(1));
	EXPECT_EQ(VTAPI_BIND_FAILED,
		  VTBindSamplingResults(self->params.tb5Filename));
	EXPECT_EQ(0, number_from("ls -A | wc -l"));
}

TEST_F(vtune, interval_is_in_milliseconds)
{
	if (!guest_is_exact())
		SKIP(return, "time is not exact here");
	self->params.nEvents = 99; /* ignored */
	ASSERT_EQ(0, VTStartSampling(&self->params));
	work_for(heavy, 100);
	ASSERT_EQ(0, VTStopSampling(0));
	/* Time in the kernel, of which a debug one has more, is not sampled. */
	EXPECT_GE(samples_in(NULL), guest_is_debug() ? 170 : 190);
	EXPECT_LE(samples_in(NULL), 205);
}

TEST_F(vtune, max_samples_is_exact)
{
	struct worker worker;

	worker_create(&worker, light);
	self->params.maxSamples = 37;
	ASSERT_EQ(0, VTStartSampling(&self->params));
	worker_run(&worker);
	work_for(heavy, 150);
	VTResume();
	work_for(heavy, 20);
	ASSERT_EQ(0, VTStopSampling(0));
	EXPECT_EQ(37, samples_in(NULL));
	EXPECT_EQ(37, number_from("perf script -F ip | wc -l"));
}

TEST_F(vtune, no_sample_falls_in_a_paused_stretch)
{
	self->params.startInPauseMode = 1;
	self->params.fSamplingInterval = 0.1f;
	ASSERT_EQ(0, VTStartSampling(&self->params));
	for (int i = 0; i < 1000; i++) {
		forbidden(5000 + i);
		VTResume();
		light(5000);
		VTPause();
	}
	ASSERT_EQ(0, VTStopSampling(0));
	EXPECT_EQ(0, samples_in("forbidden"));
	EXPECT_GT(samples_in("light"), 0);
}

TEST_F(vtune, classic_events_sample_and_count)
{
	VTUNE_EVENT events[] = {
		{ 100000, 0, 0, 0, "Clockticks" },
		{ 100000, 0, 0, 0, " instructions  RETIRED " },
	};
	long cycles, samples;

	use_events(&self->params, events, 2);
	self->params.count = 1;
	if (!guest_has_pmu()) {
		EXPECT_EQ(VTAPI_START_FAILED, VTStartSampling(&self->params));
		return;
	}
	ASSERT_EQ(0, VTStartSampling(&self->params));
	heavy(12000000);
	ASSERT_EQ(0, VTStopSampling(0));
	EXPECT_EQ(VTAPI_EVENT_SAMPLED, events[0].status & events[1].status);
	cycles = number_from(
		"awk '$1 == \"cycles\" { print $2 }' perf.data.txt");
	EXPECT_GT(cycles, 12000000);
	/* The total includes the start itself, which is not sampled. */
	samples = number_from("perf script -F event | grep -c cycles");
	EXPECT_LE(samples, cycles / 100000);
	EXPECT_GE(samples, cycles / 100000 * 9 / 10);
	EXPECT_GT(number_from("perf script -F event | grep -c instructions"),
		  0);
}

/* Beside those for instructions is one for cycles, which x86's watchdog holds. */
#ifdef __aarch64__
#define NR_FITTING 6
#define CYCLES_FIT true
#else
#define NR_FITTING 5
#define CYCLES_FIT false
#endif

TEST_F(vtune, events_that_fit_are_sampled)
{
	VTUNE_EVENT events[9];

	if (!guest_has_pmu())
		SKIP(return, "no counters to run out of");
	for (int i = 0; i < 9; i++)
		events[i] = (VTUNE_EVENT){ 1000000, 0, 0, 1,
					   i < 8 ? "Instructions Retired" :
						   "Clockticks" };
	use_events(&self->params, events, 9);
	ASSERT_EQ(VTAPI_MULTIPLE_RUNS, VTStartSampling(&self->params));
	heavy(2000000);
	ASSERT_EQ(0, VTStopSampling(0));
	for (int i = 0; i < 9; i++)
		EXPECT_EQ(i < NR_FITTING || (i == 8 && CYCLES_FIT),
			  events[i].status);
	EXPECT_EQ(NR_FITTING + CYCLES_FIT, number_from("perf evlist | wc -l"));
	EXPECT_GT(samples_in("heavy"), 0);
}

TEST_F(vtune, binding_later_lists_build_ids_and_keeps_the_samples)
{
	long samples;

	self->params.tb5Filename = "run.tb5";
	ASSERT_EQ(0, VTStartSampling(&self->params));
	work_for(heavy, 30);
	ASSERT_EQ(0, VTStopSampling(0));
	EXPECT_EQ(-1, access(".debug", F_OK));
	ASSERT_EQ(0, rename("run.tb5", "perf.data"));
	samples = samples_in(NULL);
	ASSERT_EQ(0, VTBindSamplingResults("perf.data"));
	ASSERT_EQ(0, VTBindSamplingResults("perf.data"));
	EXPECT_EQ(samples, samples_in(NULL));
	EXPECT_EQ(
		1,
		number_from(
			"id=$(perf buildid-list | sed -n 's/ .*vtune$//p'); "
			"find -L .debug/.build-id -path \"*/${id#??}/elf\" | wc -l"));
}

#define EXPECT_REFUSED(code, field, value)                   \
	do {                                                 \
		VTUNE_SAMPLING_PARAMS bad = self->params;    \
		VTUNE_EVENT event = { .name = "cpu-clock" }; \
		bad.pEvents = &event;                        \
		field = (value);                             \
		EXPECT_EQ(code, VTStartSampling(&bad));      \
	} while (0)

TEST_F(vtune, bad_parameters_are_refused)
{
	const U32 invalid = VTAPI_INVALID_PARAMETER;

	EXPECT_EQ(invalid, VTStartSampling(NULL));
	EXPECT_REFUSED(invalid, bad.sizeVtuneSamplingParams, 8);
	EXPECT_REFUSED(invalid, bad.sizeVtuneEvent, 0);
	EXPECT_REFUSED(invalid, bad.globalOptions, 2);
	EXPECT_REFUSED(invalid, bad.globalParameter, 1);
	EXPECT_REFUSED(invalid, bad.reservedField, 1);
	EXPECT_REFUSED(invalid, bad.fSamplingInterval, -1);
	EXPECT_REFUSED(invalid, bad.fSamplingInterval, NAN);
	EXPECT_REFUSED(invalid, bad.cpu_mask, "3-1");
	EXPECT_REFUSED(invalid, bad.samplingType, 1);
	EXPECT_REFUSED(VTAPI_START_FAILED, bad.tb5Filename, "absent/file");
	EXPECT_REFUSED(VTAPI_START_FAILED, bad.globalOptions,
		       VTAPI_OPTIONS_ENABLE_LBR);
	use_events(&self->params, NULL, 1);
	EXPECT_REFUSED(invalid, event.parameter, 1);
	EXPECT_REFUSED(invalid, event.options, 1);
	EXPECT_REFUSED(VTAPI_INVALID_EVENT, event.name, "Bogus Ticks");
	EXPECT_EQ(0, number_from("ls -A | wc -l"));
}

TEST_HARNESS_MAIN
