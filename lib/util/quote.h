/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Keeps users' text as text in each output format. These are compiled into
 * both libperfctr-profile and the tool, and exported by neither. Bytes that
 * are not UTF-8 become U+FFFD.
 */
#ifndef UTIL_QUOTE_H
#define UTIL_QUOTE_H

#include <stdio.h>

/* A JSON string, with its quotes. */
void quote_json(FILE *out, const char *text);

/* A CSV field: in quotes if need be, and never a spreadsheet formula. */
void quote_csv(FILE *out, const char *text);

/* The same, with ? for each control character. */
void quote_csv_for_terminal(FILE *out, const char *text);

/* XML character data, or an attribute's value without its quotes. */
void quote_xml(FILE *out, const char *text);

void quote_markdown(FILE *out, const char *text);

/* The value of a Prometheus label, without its quotes. */
void quote_prometheus(FILE *out, const char *text);

/* Text for a terminal, with ? for each control character. */
void quote_terminal(FILE *out, const char *text);

#endif
