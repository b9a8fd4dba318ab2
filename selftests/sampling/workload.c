// SPDX-License-Identifier: LGPL-2.1-or-later
/* usage: workload MODE STEPS [PLUGIN] - programs for the tests to record. */
#include <VtuneApi.h>
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "spin.h"

static long steps;
static const char *plugin_path;

static void *split_as(void *name)
{
	VTNameThread(name);
	split(steps);
	return NULL;
}

static void family(void)
{
	pthread_t first, second;

	if (!fork()) {
		split(steps);
		_exit(0);
	}
	pthread_create(&first, NULL, split_as, "first");
	pthread_create(&second, NULL, split_as, "second");
	split(steps);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
	wait(NULL);
}

static void brief(void)
{
	heavy(steps);
}

static void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	else
		heavy(steps);
}

static void deep(void)
{
	descend(1000);
}

static void load_plugin(void)
{
	void *library = dlopen(plugin_path, RTLD_NOW);

	if (!library)
		errx(1, "%s", dlerror());
	((void (*)(long))dlsym(library, "run_plugin"))(steps);
	dlclose(library);
}

static void pausing(void)
{
	for (int i = 0; i < 100; i++) {
		VTPause();
		forbidden(steps / 100);
		VTResume();
		light(steps / 100);
	}
}

static void resuming(void)
{
	forbidden(steps);
	VTResumeSampling();
	light(steps);
	VTPauseSampling();
	forbidden(steps);
}

static void *spin_for_ever(void *unused)
{
	fclose(stdout); /* says that both threads exist */
	for (;;)
		heavy(steps);
	return unused;
}

static void endless(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, spin_for_ever, NULL);
	pthread_join(thread, NULL);
}

static void system_calls(void)
{
	for (long i = 0; i < steps; i++)
		getppid();
}

static void clock_reads(void)
{
	struct timespec now;

	for (long i = 0; i < steps; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} modes[] = {
		{ "family", family },	   { "brief", brief },
		{ "plugin", load_plugin }, { "pausing", pausing },
		{ "resuming", resuming },  { "endless", endless },
		{ "calls", system_calls }, { "clock", clock_reads },
		{ "deep", deep },
	};

	for (size_t i = 0; argc > 2 && i < sizeof(modes) / sizeof(*modes);
	     i++) {
		if (strcmp(argv[1], modes[i].name))
			continue;
		steps = atol(argv[2]);
		plugin_path = argv[3];
		modes[i].run();
		return 0;
	}
	errx(2, "usage: workload MODE STEPS [PLUGIN]");
}
