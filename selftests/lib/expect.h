/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef SELFTESTS_LIB_EXPECT_H
#define SELFTESTS_LIB_EXPECT_H

#include <perfctr/set.h>

#include "kselftest_harness.h"

#define OPTIONS(...)                          \
	(&(const struct perfctr_set_options){ \
		.size = sizeof(struct perfctr_set_options), __VA_ARGS__ })

#define EXPECT_MESSAGE(text)                                         \
	do {                                                         \
		if (!strstr(perfctr_error_message(), text))          \
			EXPECT_STREQ(text, perfctr_error_message()); \
	} while (0)

/* The call must give NULL, @error, and a message that contains @text. */
#define EXPECT_REFUSED(call, error, text)     \
	do {                                  \
		const void *result_ = (call); \
		int error_ = errno;           \
                                              \
		EXPECT_EQ(NULL, result_);     \
		EXPECT_EQ(error, error_);     \
		EXPECT_MESSAGE(text);         \
	} while (0)

#define ASSERT_OPENS(set, events, options)                 \
	do {                                               \
		(set) = perfctr_set_open(events, options); \
		ASSERT_NE(NULL, (set))                     \
		TH_LOG("%s", perfctr_error_message());     \
	} while (0)

#define EXPECT_BETWEEN(low, value, high)             \
	do {                                         \
		uint64_t value_ = (value);           \
                                                     \
		EXPECT_GE(value_, (uint64_t)(low));  \
		EXPECT_LE(value_, (uint64_t)(high)); \
	} while (0)

#endif
