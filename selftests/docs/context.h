/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What a fragment in the docs may take for granted: libc, and the reader's own
 * program. perfctr's headers are not here, since the page must name them.
 */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct file {
	const char *name;
};

static struct perfctr_set *set;
static uint64_t counts[32], values[32];
static int phase;

static void anything(int unused, ...)
{
}

#define load(...) anything(0, ##__VA_ARGS__)
#define report(...) anything(0, ##__VA_ARGS__)
#define solve(...) anything(0, ##__VA_ARGS__)
#define work(...) anything(0, ##__VA_ARGS__)
