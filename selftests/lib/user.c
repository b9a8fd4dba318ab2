// SPDX-License-Identifier: LGPL-2.1-or-later
/* Uses one thing of libperfctr-profile: region, native, symbols, or an event. */
#include <err.h>
#include <perfctr/events.h>
#include <perfctr/regions.h>
#include <perfctr/symbols.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The library has private things of the same names. */
int recorder, store, event_resolve, perfctr_encode;

static int mark_region(void)
{
	PERFCTR_REGION("work");
	return recorder;
}

static int read_symbols(void)
{
	struct perfctr_symbols *symbols =
		perfctr_symbols_open("/proc/self/exe", NULL);

	perfctr_symbols_close(symbols);
	return !symbols;
}

static int print_encoding(const char *name)
{
	struct perfctr_set_event event;

	return perfctr_event_lookup(name, &event) ||
	       printf("%u %#llx\n", event.type, event.config) < 0;
}

static int run(const char *task)
{
	if (!strcmp(task, "region"))
		return mark_region();
	if (!strcmp(task, "symbols"))
		return read_symbols();
	return print_encoding(strcmp(task, "native") ? task : "perf::cycles");
}

int main(int argc, char **argv)
{
	if (argc != 2 || chdir("/") || run(argv[1]))
		errx(1, "%s", perfctr_error_message());
	return 0;
}
