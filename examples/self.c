// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A program measures itself: self [EVENTS]
 *
 *	cc self.c $(pkg-config --cflags --libs libperfctr)
 */
#include <err.h>
#include <inttypes.h>
#include <perfctr/set.h>
#include <stdio.h>
#include <stdlib.h>

#define LENGTH 100000

static int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

int main(int argc, char **argv)
{
	const char *events = argc > 1 ? argv[1] : "instructions,cycles";
	struct perfctr_set *set = perfctr_set_open(events, NULL);
	uint64_t counts[PERFCTR_SET_MAX_EVENTS];
	static int numbers[LENGTH];
	int status;

	if (!set)
		errx(1, "%s", perfctr_error_message());
	for (int i = 0; i < LENGTH; i++)
		numbers[i] = rand() % LENGTH;

	perfctr_set_reset(set);
	qsort(numbers, LENGTH, sizeof(*numbers), compare);
	status = perfctr_set_read(set, counts);
	if (status)
		errx(1, "the counts are %s",
		     status < 0 ? "unreadable" : perfctr_status_name(status));

	printf("%s to sort %d numbers:", events, LENGTH);
	for (unsigned int i = 0; i < perfctr_set_size(set); i++)
		printf(" %" PRIu64, counts[i]);
	printf("\nread %s\n", perfctr_set_is_fast(set) ? "with no system call" :
							 "through the kernel");
	perfctr_set_close(set);
	return 0;
}
