// SPDX-License-Identifier: LGPL-2.1-or-later
#include "suggest.h"

#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

static char fold(char c)
{
	if (c == '_')
		return '-';
	if (c == '.')
		return ':';
	return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static bool alike(char a, char b)
{
	return fold(a) == fold(b);
}

/* Counts insertions, deletions, changes and swaps, or gives up past @limit. */
static unsigned int edit_distance(const char *a, const char *b,
				  unsigned int limit)
{
	unsigned int rows[3][SUGGESTION_SIZE], i, j, width = strlen(b);

	for (j = 0; j <= width; j++)
		rows[0][j] = j;
	for (i = 1; a[i - 1]; i++) {
		unsigned int *row = rows[i % 3], *above = rows[(i + 2) % 3];
		unsigned int least = i;

		row[0] = i;
		for (j = 1; j <= width; j++) {
			row[j] = MIN(MIN(row[j - 1], above[j]) + 1,
				     above[j - 1] + !alike(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) &&
			    alike(a[i - 2], b[j - 1]))
				row[j] = MIN(row[j],
					     rows[(i + 1) % 3][j - 2] + 1);
			least = MIN(least, row[j]);
		}
		if (least > limit)
			return least;
	}
	return rows[(i - 1) % 3][width];
}

void suggestion_offer(struct suggestion *suggestion, const char *name)
{
	size_t length = strlen(suggestion->typed), other = strlen(name);
	unsigned int distance, limit = MIN(1 + length / 5, 4);

	if (other >= SUGGESTION_SIZE || length >= SUGGESTION_SIZE)
		return;
	/* The lengths alone rule out most of a CPU's thousands of names. */
	distance = MAX(length, other) - MIN(length, other);
	if (distance <= limit)
		distance = edit_distance(suggestion->typed, name, limit);
	/* An abbreviation is as good as the worst misspelling. */
	if (length >= 4 && !strncasecmp(suggestion->typed, name, length))
		distance = MIN(distance, limit);
	if (distance > limit ||
	    (suggestion->best[0] && distance >= suggestion->distance))
		return;
	suggestion->distance = distance;
	strcpy(suggestion->best, name);
}
