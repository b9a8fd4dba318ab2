// SPDX-License-Identifier: LGPL-2.1-or-later
#include <locale.h>
#include <math.h>
#include <perfctr/metrics.h>

#include "expect.h"

#define SECONDS 4

FIXTURE(metric)
{
	struct perfctr_event_list *list;
	struct perfctr_count counts[PERFCTR_SET_MAX_EVENTS];
	unsigned int status;
};

enum {
	CYCLES,
	INSTRUCTIONS,
	BRANCH_MISSES,
	BRANCHES,
	TASK_CLOCK
};

FIXTURE_SETUP(metric)
{
	self->list = perfctr_event_list_parse(
		"cpu-cycles,PAPI_TOT_INS,branch-misses,branches,task-clock");
	ASSERT_NE(NULL, self->list);
	self->counts[CYCLES].value = 1000;
	self->counts[INSTRUCTIONS].value = 2500;
	self->counts[BRANCH_MISSES].value = 10;
	self->counts[BRANCHES].value = 400;
	self->counts[TASK_CLOCK].value = 250;
}

FIXTURE_TEARDOWN(metric)
{
	perfctr_event_list_free(self->list);
}

/* Gives -999 for a metric that is refused. */
static double value_of(FIXTURE_DATA(metric) * self, const char *definition)
{
	struct perfctr_metric *metric = perfctr_metric_new(definition);
	double value = -999;

	if (metric && !perfctr_metric_bind(metric, self->list, 0))
		self->status = perfctr_metric_evaluate(metric, self->counts,
						       SECONDS, &value);
	perfctr_metric_free(metric);
	return value;
}

#define EXPECT_VALUE(definition, value) \
	EXPECT_TRUE(value_of(self, definition) == (value))

#define EXPECT_NO_VALUE(definition, word)                                     \
	do {                                                                  \
		EXPECT_TRUE(isnan(value_of(self, definition)));               \
		EXPECT_STREQ(word, perfctr_metric_status_name(self->status)); \
	} while (0)

#define EXPECT_BAD(definition, words)           \
	do {                                    \
		EXPECT_VALUE(definition, -999); \
		EXPECT_MESSAGE(words);          \
	} while (0)

TEST_F(metric, builtins_find_their_events_under_any_name)
{
	EXPECT_VALUE(" IPC ", 2.5);
	EXPECT_EQ(0, self->status);
	EXPECT_VALUE("ghz", 4);
	EXPECT_VALUE("branch-miss-rate", 2.5);
	EXPECT_VALUE("branch-mpki", 4);
}

TEST_F(metric, every_builtin_binds)
{
	unsigned int i;

	for (i = 0; perfctr_metric_builtin(i); i++) {
		struct perfctr_metric *metric =
			perfctr_metric_new(perfctr_metric_builtin(i));

		ASSERT_NE(NULL, metric);
		EXPECT_EQ(0, perfctr_metric_bind(metric, self->list,
						 PERFCTR_METRIC_ADD_EVENTS));
		perfctr_metric_free(metric);
	}
	EXPECT_LT(10, i);
}

TEST_F(metric, arithmetic_follows_the_usual_rules)
{
	EXPECT_VALUE("x=2+3*4", 14);
	EXPECT_VALUE("x=(2+3)*4", 20);
	EXPECT_VALUE("x=10-4-3", 3);
	EXPECT_VALUE("x=64/4/2", 8);
	EXPECT_VALUE("x = 2 * -3 - -1e1", 4);
	EXPECT_VALUE("x=cycles/seconds", 250);
	EXPECT_VALUE("x=1/ipc", 0.4);
	EXPECT_VALUE("x=branches - branch-misses", 390);
	EXPECT_VALUE("x={ cycles:u }/.5", 2000);
	EXPECT_VALUE("x=min(cycles, 3) + max(1, 2) * 7 % 4", 5);
	EXPECT_VALUE("x=d_ratio(cycles, 0) + d_ratio(cycles, 500)", 2);
	EXPECT_VALUE("x=1 if cycles > 2000 else 2 if cycles > 1 & 0 | 1 else 3",
		     2);
	EXPECT_VALUE("x=nonsense if 1 < 0 else duration_time", SECONDS);
	EXPECT_VALUE("x=estimate(cycles)", 1000);
	EXPECT_STREQ("estimated", perfctr_metric_status_name(self->status));
}

TEST_F(metric, numbers_and_names_ignore_the_locale)
{
	ASSERT_NE(NULL, setlocale(LC_ALL, "tr_TR"));
	EXPECT_VALUE("x=cycles*1.5", 1500);
	EXPECT_VALUE("IPC", 2.5);
}

TEST_F(metric, dividing_by_zero_gives_no_number)
{
	self->counts[CYCLES].value = 0;
	EXPECT_NO_VALUE("ipc", "undefined");
	EXPECT_NO_VALUE("x=1/ipc", "undefined");
	EXPECT_NO_VALUE("x=1/(1e300*1e300)", "undefined");
}

TEST_F(metric, a_missing_input_is_told)
{
	self->counts[CYCLES].status = PERFCTR_STATUS_LOST;
	EXPECT_NO_VALUE("ipc", "lost");
	EXPECT_NO_VALUE("x=0*cycles", "lost");
	self->counts[CYCLES].status = PERFCTR_STATUS_MULTIPLEXED;
	self->counts[CYCLES].time_enabled = 100;
	EXPECT_NO_VALUE("ipc", "not counted");
	EXPECT_VALUE("branch-miss-rate", 2.5);
	EXPECT_EQ(0, self->status);
}

TEST_F(metric, a_multiplexed_input_is_scaled_and_labelled)
{
	self->counts[CYCLES].status = PERFCTR_STATUS_MULTIPLEXED;
	self->counts[CYCLES].time_enabled = 100;
	self->counts[CYCLES].time_running = 50;
	EXPECT_VALUE("ipc", 1.25);
	EXPECT_STREQ("estimated", perfctr_metric_status_name(self->status));
}

TEST_F(metric, binding_adds_events_only_when_asked_and_all_or_none)
{
	struct perfctr_metric *bad = perfctr_metric_new("x=cs+nonsense");
	struct perfctr_metric *ghz = perfctr_metric_new("ghz");

	EXPECT_BAD("cache-miss-rate", "cache-misses is not among");
	EXPECT_EQ(-1, perfctr_metric_bind(bad, self->list,
					  PERFCTR_METRIC_ADD_EVENTS));
	EXPECT_EQ(5, perfctr_event_list_size(self->list));
	EXPECT_EQ(0, perfctr_metric_bind(ghz, self->list,
					 PERFCTR_METRIC_ADD_EVENTS |
						 PERFCTR_METRIC_WITH_KERNEL));
	ASSERT_EQ(6, perfctr_event_list_size(self->list));
	EXPECT_STREQ("cycles:uk", perfctr_event_list_names(self->list)[5]);
}

TEST_F(metric, stored_columns_are_found_by_name)
{
	const char *const names[] = { "cpu-cycles:uk", "instructions:uk",
				      "OTHER_CPU:EVENT" };
	struct perfctr_metric *ipc = perfctr_metric_new("ipc");
	struct perfctr_metric *half = perfctr_metric_new("x=other_cpu:event/2");
	double value;

	ASSERT_EQ(0, perfctr_metric_bind_names(ipc, names, 3));
	EXPECT_EQ(0, perfctr_metric_evaluate(ipc, self->counts, 0, &value));
	EXPECT_TRUE(value == 2.5);
	ASSERT_EQ(0, perfctr_metric_bind_names(half, names, 3));
	EXPECT_EQ(0, perfctr_metric_evaluate(half, self->counts, 0, &value));
	EXPECT_TRUE(value == 5);
	EXPECT_EQ(-1, perfctr_metric_bind_names(half, names, 2));
	EXPECT_EQ(ENODATA, errno);
	perfctr_metric_free(ipc);
	perfctr_metric_free(half);
}

TEST_F(metric, mistakes_are_named)
{
	char text[10000] = "x=";
	int i;

	EXPECT_BAD("icp", "did you mean 'ipc'?");
	EXPECT_BAD("=1", "no name");
	EXPECT_BAD("x=", "expected a number, an event or '('");
	EXPECT_BAD("x=(1", "expected ')'");
	EXPECT_BAD("x={cycles", "expected '}'");
	EXPECT_BAD("x=1,5", "at ',5'");
	EXPECT_BAD("x=2 cycles", "at 'cycles'");
	EXPECT_BAD("x=1e999", "finite");
	EXPECT_BAD("x=cylces", "did you mean 'cycles'?");
	EXPECT_BAD("x=cycles-instructions", "spaces around the minus");
	memset(text + 2, '(', 900);
	EXPECT_BAD(text, "nested 32 deep");
	for (i = 1; i < 2500; i++)
		strcpy(text + 2 * i, "1+1");
	EXPECT_BAD(text, "4096 terms");
}

TEST_HARNESS_MAIN
