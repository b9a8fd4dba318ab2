// SPDX-License-Identifier: LGPL-2.1-or-later
#include "scene.h"

#include <err.h>
#include <string.h>

long number;

void in_threads(long count, void *(*function)(void *))
{
	pthread_t threads[count];

	REPEAT(count)
		MUST(!pthread_create(&threads[turn], NULL, function,
				     (void *)turn));
	REPEAT(count)
		MUST(!pthread_join(threads[turn], NULL));
}

int main(int argc, char **argv)
{
	extern const struct scene *const __start_scenes[],
		*const __stop_scenes[];

	number = argc > 2 ? atol(argv[2]) : 1;
	for (const struct scene *const *scene = __start_scenes;
	     argc > 1 && scene < __stop_scenes; scene++) {
		if (!strcmp((*scene)->name, argv[1])) {
			(*scene)->play();
			return 0;
		}
	}
	errx(2, "no such scene");
}
