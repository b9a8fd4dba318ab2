// SPDX-License-Identifier: LGPL-2.1-or-later
/* Takes a callback at every millionth event, 100 times: signal [EVENT] */
#include <err.h>
#include <inttypes.h>
#include <perfctr/set.h>
#include <stdio.h>

#define CALLS 100

struct tally {
	volatile int calls;
	void *volatile last_pc;
};

/* This runs in a signal handler. */
static void on_overflow(struct perfctr_set *set, unsigned int event, void *pc,
			void *data)
{
	struct tally *tally = data;

	(void)set;
	(void)event;
	tally->calls++;
	tally->last_pc = pc;
}

int main(int argc, char **argv)
{
	const char *event = argc > 1 ? argv[1] : "cycles";
	const uint64_t periods[PERFCTR_SET_MAX_EVENTS] = { 1000000 };
	uint64_t counts[PERFCTR_SET_MAX_EVENTS];
	struct tally tally = { 0 };
	const struct perfctr_set_options options = {
		.size = sizeof(options),
		.periods = periods,
		.overflow = on_overflow,
		.overflow_data = &tally,
	};
	struct perfctr_set *set = perfctr_set_open(event, &options);

	if (!set)
		errx(1, "%s", perfctr_error_message());
	while (tally.calls < CALLS)
		;
	if (perfctr_set_read(set, counts))
		errx(1, "the count is not exact");
	perfctr_set_close(set);

	printf("%d callbacks in %" PRIu64 " %s, the last at %p\n", tally.calls,
	       counts[0], event, tally.last_pc);
	return 0;
}
