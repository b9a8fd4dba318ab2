// SPDX-License-Identifier: LGPL-2.1-or-later
#include "quote.h"

#include <stdbool.h>
#include <string.h>

#define REPLACEMENT 0xfffd

/* Takes one character off @text. mbrtowc() would depend on the locale. */
static unsigned int take_character(const char **text)
{
	static const unsigned int least[] = { 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)(*text)++;
	unsigned int code = bytes[0], more, i;

	if (code < 0x80)
		return code;
	if (code < 0xc0 || code >= 0xf8)
		return REPLACEMENT;
	more = 1 + (code >= 0xe0) + (code >= 0xf0);
	code &= 0x3f >> more;
	for (i = 1; i <= more; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return REPLACEMENT;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < least[more] || code > 0x10ffff ||
	    (code >= 0xd800 && code <= 0xdfff))
		return REPLACEMENT;
	*text += more;
	return code;
}

/* @escape writes the characters that are special, and says whether it did. */
static void quote(FILE *out, const char *text,
		  bool (*escape)(FILE *out, unsigned int code))
{
	flockfile(out);
	while (*text) {
		const char *start = text;
		unsigned int code = take_character(&text);

		if (code == REPLACEMENT)
			fputs("\xef\xbf\xbd", out);
		else if (!escape(out, code))
			while (start < text)
				putc_unlocked(*start++, out);
	}
	funlockfile(out);
}

static bool is_control(unsigned int code)
{
	return code < ' ' || (code >= 0x7f && code < 0xa0);
}

static bool escape_terminal(FILE *out, unsigned int code)
{
	if (is_control(code))
		fputc('?', out);
	return is_control(code);
}

void quote_terminal(FILE *out, const char *text)
{
	quote(out, text, escape_terminal);
}

static bool escape_json(FILE *out, unsigned int code)
{
	if (code == '"' || code == '\\')
		fprintf(out, "\\%c", code);
	else if (is_control(code))
		fprintf(out, "\\u%04x", code);
	else
		return false;
	return true;
}

void quote_json(FILE *out, const char *text)
{
	fputc('"', out);
	quote(out, text, escape_json);
	fputc('"', out);
}

static bool escape_csv(FILE *out, unsigned int code)
{
	if (code == '"')
		fputs("\"\"", out);
	return code == '"';
}

static bool escape_csv_for_terminal(FILE *out, unsigned int code)
{
	return escape_terminal(out, code) || escape_csv(out, code);
}

static void quote_field(FILE *out, const char *text,
			bool (*escape)(FILE *out, unsigned int code))
{
	bool formula = *text && strchr("=+-@\t\r", *text);
	bool quoted = formula || strpbrk(text, ",;\"\r\n");

	if (quoted)
		fputc('"', out);
	if (formula)
		fputc('\'', out);
	quote(out, text, escape);
	if (quoted)
		fputc('"', out);
}

void quote_csv(FILE *out, const char *text)
{
	quote_field(out, text, escape_csv);
}

void quote_csv_for_terminal(FILE *out, const char *text)
{
	quote_field(out, text, escape_csv_for_terminal);
}

static bool escape_xml(FILE *out, unsigned int code)
{
	if (code == '<')
		fputs("&lt;", out);
	else if (code == '>')
		fputs("&gt;", out);
	else if (code == '&')
		fputs("&amp;", out);
	else if (code < 0x7f ? !!strchr("\"'\t\r\n", code) : is_control(code))
		fprintf(out, "&#%u;", code);
	else if (code < ' ' || code == 0xfffe || code == 0xffff)
		fputs("&#xfffd;", out); /* XML 1.0 has no way to say these */
	else
		return false;
	return true;
}

void quote_xml(FILE *out, const char *text)
{
	quote(out, text, escape_xml);
}

static bool escape_markdown(FILE *out, unsigned int code)
{
	if (code < 0x7f && strchr("\\`*_[]<>|&~$@#", code))
		fputc('\\', out);
	return escape_terminal(out, code);
}

void quote_markdown(FILE *out, const char *text)
{
	quote(out, text, escape_markdown);
}

static bool escape_prometheus(FILE *out, unsigned int code)
{
	if (code != '"' && code != '\\' && code != '\n')
		return false;
	fprintf(out, "\\%c", code == '\n' ? 'n' : code);
	return true;
}

void quote_prometheus(FILE *out, const char *text)
{
	quote(out, text, escape_prometheus);
}
