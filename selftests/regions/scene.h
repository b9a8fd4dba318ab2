/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A program to be traced is a list of scenes: PROGRAM SCENE [NUMBER]. */
#ifndef REGIONS_SCENE_H
#define REGIONS_SCENE_H

#include <pthread.h>
#include <stdlib.h>

#include "selftests/common/guest.h"
#include "selftests/common/loop.h"

struct scene {
	const char *name;
	void (*play)(void);
};

#define SCENE(name)                                                       \
	static void name(void);                                           \
	static const struct scene name##_scene = { #name, name };         \
	static const struct scene *const name##_entry                     \
		__attribute__((used, section("scenes"))) = &name##_scene; \
	static void name(void)

#define REPEAT(times) for (long turn = 0; turn < (times); turn++)

extern long number;

/* Runs @function in so many threads at once, with 0, 1, ... as its argument. */
void in_threads(long count, void *(*function)(void *));

#endif
