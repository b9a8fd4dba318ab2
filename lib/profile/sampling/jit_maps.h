/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A JIT compiler lists its code in /tmp/perf-PID.map. In a container both the /tmp and
 * the pid are its own, and go when it does, so the recorder holds on to such a file.
 */
#ifndef PERFCTR_SAMPLING_JIT_MAPS_H
#define PERFCTR_SAMPLING_JIT_MAPS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define JIT_MAP_DIRECTORY "/tmp"
#define JIT_MAP_NAME "perf-%u.map"
#define JIT_MAP_PATH JIT_MAP_DIRECTORY "/" JIT_MAP_NAME
/* Each takes a descriptor. */
#define MAX_HELD_JIT_MAPS 256

/* Start from zero. */
struct jit_maps {
	struct held_jit_map {
		uint32_t pid, own_pid;
		int fd; /* of its /tmp, until the file is there */
		bool is_file;
	} held[MAX_HELD_JIT_MAPS];
	unsigned int count;
};

/* Whether a mapping of that name is of no file, as a JIT compiler's code is. */
bool jit_is_anonymous(const char *path);

/* The process has mapped such code. */
void jit_maps_note(struct jit_maps *maps, uint32_t pid);

/* Takes hold of the files that have appeared since. */
void jit_maps_tend(struct jit_maps *maps);

/* The process's list, or NULL. @maps may be NULL. */
FILE *jit_maps_open(const struct jit_maps *maps, uint32_t pid);

/* Gives the descriptors up, until the next jit_maps_tend(). */
void jit_maps_close(struct jit_maps *maps);

#endif
