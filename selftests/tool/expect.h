/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef SELFTESTS_TOOL_EXPECT_H
#define SELFTESTS_TOOL_EXPECT_H

#include <errno.h>
#include <perfctr/events.h>
#include <string.h>

#include "kselftest_harness.h"

#define EXPECT_MESSAGE(words)                                   \
	EXPECT_NE(NULL, strstr(perfctr_error_message(), words)) \
	{                                                       \
		TH_LOG("it said: %s", perfctr_error_message()); \
	}

/* Leaves the encoding in the caller's variable "event". */
#define EXPECT_EVENT(name, wanted_type, wanted_config)           \
	do {                                                     \
		ASSERT_EQ(0, perfctr_event_lookup(name, &event)) \
		TH_LOG("%s", perfctr_error_message());           \
		EXPECT_EQ(wanted_type, event.type);              \
		EXPECT_EQ(wanted_config, event.config);          \
	} while (0)

#define EXPECT_REFUSAL(name, wanted_error, words)                 \
	do {                                                      \
		struct perfctr_set_event unused;                  \
		int result = perfctr_event_lookup(name, &unused); \
		int error = errno;                                \
                                                                  \
		EXPECT_EQ(-1, result);                            \
		EXPECT_EQ(wanted_error, error);                   \
		EXPECT_MESSAGE(words);                            \
	} while (0)

#endif
