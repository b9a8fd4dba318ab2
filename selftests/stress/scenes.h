/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Sequences that chance alone would seldom hit. Any step may fail, since others take
 * the counters and CPUs meanwhile, and some need root.
 */
#ifndef SELFTESTS_STRESS_SCENES_H
#define SELFTESTS_STRESS_SCENES_H

#include "inspect.h"

/* Plays them in turn as @number grows. It leaves a set to go on with, or an fd of -1. */
void scene_play(unsigned int number, int device, struct known_set *set);

#endif
