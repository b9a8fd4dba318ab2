// SPDX-License-Identifier: LGPL-2.1-or-later
/* OpenMP, with nothing of perfctr. Of the threads in a team, one is slow. */
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* It is in omp.h, which not every compiler brings. */
int omp_get_thread_num(void);

static void work(void)
{
	int is_slow = omp_get_thread_num() == 2;

	usleep(is_slow ? 150000 : 10000);
	if (is_slow)
		printf("%d\n", gettid());
}

static void plain(void)
{
	for (int i = 0; i < 2; i++) {
#pragma omp parallel num_threads(4)
		work();
		usleep(50000);
	}
}

static void loops(void)
{
#pragma omp parallel num_threads(4)
	for (int i = 0; i < 2; i++) {
#pragma omp for schedule(static)
		for (int j = 0; j < 4; j++)
			work();
	}
}

/* From five threads on, the runtime may reduce at a barrier of its own. */
static void reduction(void)
{
	int sum = 0;

#pragma omp parallel for num_threads(8) reduction(+ : sum)
	for (int j = 0; j < 8; j++) {
		work();
		work();
		sum++;
	}
}

static void tasks(void)
{
#pragma omp parallel num_threads(4)
	{
#pragma omp master
		for (int i = 0; i < 8; i++) {
#pragma omp task
			usleep(40000);
		}
	}
}

static void inner(void)
{
#pragma omp parallel num_threads(2)
	usleep(1000);
}

static void nested(void)
{
#pragma omp parallel num_threads(2)
	inner();
#pragma omp parallel num_threads(1)
	usleep(1000);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenes[] = { { "plain", plain },
		       { "loops", loops },
		       { "reduction", reduction },
		       { "tasks", tasks },
		       { "nested", nested } };

	for (size_t i = 0; i < sizeof(scenes) / sizeof(*scenes); i++)
		if (argc == 1 || !strcmp(argv[1], scenes[i].name))
			scenes[i].run();
	return 0;
}
