// SPDX-License-Identifier: LGPL-2.1-or-later
/* What only the simulated PMU can do on demand: branches, losses, throttling. */
#include <VtuneApi.h>
#include <perfctr/sampling.h>

#include "../common/sim.h"
#include "kselftest_harness.h"
#include "support.h"

#define PERIOD 100000

static struct perfctr_recorder *open_recorder(void)
{
	const struct perfctr_sampling_options options = {
		.size = sizeof(options),
		.events = "instructions",
		.periods = &(uint64_t){ PERIOD },
		.ring_kb = 64,
	};
	struct perfctr_recorder *recorder;

	enter_scratch();
	recorder = perfctr_recorder_open(&options);
	MUST(recorder && !perfctr_recorder_drain(recorder));
	return recorder;
}

static void overflow(int times)
{
	while (times--)
		sim_count(PMUSIM_INSTRUCTIONS, PERIOD);
}

TEST(perf_reads_the_branch_records)
{
	VTUNE_EVENT event = { .sampleAfter = PERIOD, .name = "Clockticks" };
	VTUNE_SAMPLING_PARAMS params = {
		.sizeVtuneSamplingParams = sizeof(params),
		.sizeVtuneEvent = sizeof(event),
		.globalOptions = VTAPI_OPTIONS_ENABLE_LBR,
		.samplingType = 1,
		.nEvents = 1,
		.pEvents = &event,
	};

	enter_scratch();
	ASSERT_EQ(0, VTStartSampling(&params));
	for (int i = 0; i < 5; i++)
		sim_count(PMUSIM_CYCLES, PERIOD);
	ASSERT_EQ(0, VTStopSampling(0));
	EXPECT_EQ(5, samples_in(NULL));
	EXPECT_EQ(
		5,
		number_from(
			"perf script -F brstack | grep -v 0xffff | grep -c "
			"'0x401000/0x402000/.*0x401001/0x402001/.*0x401002/0x402002/'"));
}

TEST(ring_wraps_without_loss)
{
	struct perfctr_recorder *recorder = open_recorder();

	for (int i = 0; i < 10; i++) {
		overflow(500);
		ASSERT_EQ(0, perfctr_recorder_drain(recorder));
	}
	ASSERT_EQ(0, perfctr_recorder_close(recorder, 0, NULL));
	EXPECT_EQ(5000, samples_in(NULL));
}

TEST(every_lost_sample_is_reported)
{
	struct perfctr_sampling_summary summary = { .size = sizeof(summary) };
	struct perfctr_recorder *recorder = open_recorder();

	overflow(2000);
	ASSERT_EQ(0, perfctr_recorder_drain(recorder));
	overflow(2000);
	ASSERT_EQ(0, perfctr_recorder_close(recorder, 0, &summary));
	EXPECT_GT(summary.lost, 0);
	EXPECT_EQ(4000, samples_in(NULL) + summary.lost);
	EXPECT_EQ(
		summary.lost,
		number_from(
			"perfctr report 2>&1 | awk '/were lost/ { print $3 }'"));
	EXPECT_EQ(
		summary.lost,
		number_from(
			"perf report --stdio 2>&1 | awk '/Total Lost/ { print $5 }'"));
}

TEST(throttling_is_reported)
{
	struct perfctr_sampling_summary summary = { .size = sizeof(summary) };
	struct perfctr_recorder *recorder = open_recorder();

	sim_burst(PMUSIM_INSTRUCTIONS, PERIOD, PMUSIM_THROTTLE,
		  PMUSIM_THIS_CPU);
	ASSERT_EQ(0, perfctr_recorder_close(recorder, 0, &summary));
	EXPECT_EQ(1, summary.throttled);
	EXPECT_EQ(
		1,
		number_from(
			"perfctr report 2>&1 | grep -c 'throttled instructions 1 '"));
}

TEST_HARNESS_MAIN
