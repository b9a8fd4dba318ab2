// SPDX-License-Identifier: LGPL-2.1-or-later
/* One result in each format. */
#include <errno.h>
#include <locale.h>
#include <math.h>

#include "kselftest_harness.h"
#include "lib/util/coverage.h"

static const char *written(const struct result *result,
			   enum result_format format, unsigned int flags)
{
	static char buffer[1024];
	FILE *out = fmemopen(buffer, sizeof(buffer), "w");
	int error = result_write(result, format, flags, out);

	fclose(out);
	return error ? strerror(-error) : buffer;
}

FIXTURE(tree)
{
	struct result *result;
};

FIXTURE_SETUP(tree)
{
	static const struct result_column columns[] = {
		{ .name = "count", .heading = "n", .style = RESULT_GROUPED },
		{ .name = "name", .heading = "name", .style = RESULT_TREE },
		{ .name = "remark" },
		{}
	};
	struct result_row *top, *outer, *inner;
	struct result_table *table;

	/* Its decimal separator is a comma. */
	ASSERT_NE(NULL, setlocale(LC_ALL, "tr_TR"));
	self->result = result_new();
	top = result_top(self->result);
	result_csv_columns(self->result, "name,count,seconds,version");
	result_number(top, "seconds", 1.5);
	result_line(top, "\nOf %s:", "a\nb");
	table = result_table(top, "rows");
	result_text_columns(table, columns);
	outer = result_row(table);
	result_string(outer, "name", "é,\033");
	result_number(outer, "count", 18446744073709551615.0L);
	inner = result_row(table);
	result_set_parent(inner, 0, 1);
	result_string(inner, "name", "in");
	result_count(inner, "count", NAN, "lost");
	result_label(inner, "remark", "%.1f", 0.5);
}

FIXTURE_TEARDOWN(tree)
{
	result_free(self->result);
}

TEST_F(tree, text_is_aligned_and_has_no_control_characters)
{
	EXPECT_STREQ("\nOf a?b:\n"
		     "                         n  name\n"
		     "18,446,744,073,709,551,615  é,?\n"
		     "                      lost    in  0.5\n",
		     written(self->result, RESULT_TEXT, 0));
}

TEST_F(tree, csv_repeats_the_enclosing_fields)
{
	EXPECT_STREQ("name,count,seconds,version\n"
		     "\"é,\033\",18446744073709551615,1.5,1\n"
		     "in,,1.5,1\n",
		     written(self->result, RESULT_CSV, 0));
}

TEST_F(tree, json_has_statuses_and_parents_but_no_labels)
{
	EXPECT_STREQ(
		"{\"version\": 1, \"seconds\": 1.5, \"rows\": ["
		"{\"name\": \"é,\\u001b\", \"count\": 18446744073709551615},"
		"{\"name\": \"in\", \"count\": null, \"count_status\": \"lost\", \"parent\": 0}]}\n",
		written(self->result, RESULT_JSON, RESULT_ONE_LINE));
}

TEST_F(tree, a_failed_write_is_an_error)
{
	FILE *full = fopen("/dev/full", "w");

	EXPECT_EQ(-ENOSPC, result_write(self->result, RESULT_CSV, 0, full));
	EXPECT_EQ(-ENOMEM, result_write(NULL, RESULT_CSV, 0, full));
	fclose(full);
}

TEST(coverage_shares_out_the_cpu_time)
{
	const struct coverage coverage = {
		.modes = COVERAGE_USER,
		.cpu_ns = 2e9,
		.missed_ns = { [GAP_KERNEL] = 1e9, [GAP_PAUSED] = 5e8 },
		.left_out = "sh (7)",
	};
	struct coverage_text words = coverage_describe(&coverage);
	struct result *result = result_new();

	EXPECT_STREQ(
		"Counted in user mode: 25.0% of 2.00 s of CPU time; 50.0% was in the kernel, 25.0% paused. Left out: sh (7).",
		words.text);
	result_csv_columns(result, COVERAGE_COLUMNS);
	result_coverage(result_row(result_table(result_top(result), "rows")),
			&coverage);
	EXPECT_STREQ(
		"user,2.000000000,25.00,50.00,0.00,0.00,0.00,25.00,0.00,sh (7)\n",
		written(result, RESULT_CSV, RESULT_CONTINUED));
	result_free(result);
}

TEST_HARNESS_MAIN
