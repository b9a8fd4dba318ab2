// SPDX-License-Identifier: LGPL-2.1-or-later
/* Expected forms are those of RFC 8259, RFC 4180 and XML 1.0. */
#include "lib/util/quote.h"

#include "kselftest_harness.h"

#define FFFD "\xef\xbf\xbd"

static const char *quoted(void (*quote)(FILE *out, const char *text),
			  const char *text)
{
	static char buffer[256];
	FILE *out = fmemopen(buffer, sizeof(buffer), "w");

	buffer[0] = '\0';
	quote(out, text);
	fclose(out);
	return buffer;
}

TEST(json_escapes_quotes_and_controls)
{
	EXPECT_STREQ("\"a\\\"\\\\\\u000a\"", quoted(quote_json, "a\"\\\n"));
	EXPECT_STREQ("\"é€😀\"", quoted(quote_json, "é€😀"));
}

TEST(bytes_that_are_not_utf8_are_replaced)
{
	EXPECT_STREQ(FFFD "x", quoted(quote_xml, "\xe9x"));
	EXPECT_STREQ(FFFD FFFD, quoted(quote_xml, "\xe2\x82"));
	EXPECT_STREQ(FFFD FFFD, quoted(quote_xml, "\xc0\xaf"));
	EXPECT_STREQ(FFFD FFFD FFFD, quoted(quote_xml, "\xed\xa0\x80"));
}

TEST(csv_quotes_separators_and_disarms_formulas)
{
	EXPECT_STREQ("plain text", quoted(quote_csv, "plain text"));
	EXPECT_STREQ("", quoted(quote_csv, ""));
	EXPECT_STREQ("\"a,\"\"b\"\"\n\"", quoted(quote_csv, "a,\"b\"\n"));
	EXPECT_STREQ("\"'=1+1\"", quoted(quote_csv, "=1+1"));
}

TEST(xml_escapes_markup)
{
	EXPECT_STREQ("&lt;a&gt;&amp;&#34;&#39;&#10;&#xfffd;",
		     quoted(quote_xml, "<a>&\"'\n\1"));
}

TEST(a_terminal_gets_no_control_characters)
{
	EXPECT_STREQ("?[2J?é", quoted(quote_terminal, "\033[2J\xc2\x9bé"));
}

TEST_HARNESS_MAIN
