/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What a benchmark needs. guest.sh runs each one twice, as root:
 *
 *	if (bench_peers_turn())		the module is not loaded, and perf is open
 *		bench_peer("perf read", BENCH_COST(1000, read(fd, ...)));
 *	else
 *		bench_row("Read", BENCH_COST(1000, ...), "perf read", 0.65);
 *
 * Costs are instructions, user and kernel, whoever executes them. On arm64 they
 * are read from the clock, which also runs in idle time, so do not sleep.
 */
#ifndef BENCH_H
#define BENCH_H

#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "selftests/common/emulator.h"

#define BENCH_PEERS "/tmp/bench-peers"
#define BENCH_NO_TARGET 0
#define BENCH_ROUNDS 3

static inline bool bench_peers_turn(void)
{
	return getenv("BENCH_PEERS_TURN");
}

static inline double bench_now(void)
{
#ifdef __aarch64__
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
#else
	/* The clock would count each turn of a string instruction. */
	return emulated_pmu_call(0);
#endif
}

/* The best round leaves out first-use costs and stray kernel work. */
#define BENCH_GROSS(now, times, ...)                                    \
	({                                                              \
		double best_ = 1e300;                                   \
		for (int round_ = 0; round_ < BENCH_ROUNDS; round_++) { \
			double took_ = -now();                          \
			for (long left_ = (times); left_; left_--) {    \
				__VA_ARGS__;                            \
				__asm__ __volatile__("" ::: "memory");  \
			}                                               \
			took_ += now();                                 \
			best_ = took_ < best_ ? took_ : best_;          \
		}                                                       \
		best_ / (times);                                        \
	})

/* The mean cost of a statement, without that of the loop around it. */
#define BENCH_COST_BY(now, times, ...)          \
	(BENCH_GROSS(now, times, __VA_ARGS__) - \
	 BENCH_GROSS(now, times, (void)0))
#define BENCH_COST(times, ...) BENCH_COST_BY(bench_now, times, __VA_ARGS__)

/* Keeps a figure for the rows that name @peer. */
static inline void bench_peer(const char *peer, double cost)
{
	FILE *file = fopen(BENCH_PEERS, "a");

	if (!file || fprintf(file, "%f %s\n", cost, peer) < 0 || fclose(file))
		err(1, BENCH_PEERS);
}

/* 0 if nothing has measured it. */
static inline double bench_peer_cost(const char *peer)
{
	FILE *file = fopen(BENCH_PEERS, "r");
	char name[128];
	double cost;

	while (file && fscanf(file, "%lf %127[^\n]", &cost, name) == 2) {
		if (!strcmp(name, peer)) {
			fclose(file);
			return cost;
		}
	}
	if (file)
		fclose(file);
	return 0;
}

/* The rest print rows for table.sh. */

/* A row with no peer. @limit is the most that @figure may be, if not 0. */
static inline void bench_figure(const char *name, double figure, double limit)
{
	printf("%s\t\t%f\t\t%f\n", name, figure, limit);
}

/* @target is the highest ratio of @cost to the peer's: 1.0 / 55, say. */
static inline void bench_row(const char *name, double cost, const char *peer,
			     double target)
{
	double peer_cost = bench_peer_cost(peer);

	if (!peer_cost)
		errx(1, "nothing has measured '%s'", peer);
	printf("%s\t%s\t%f\t%f\t%f\n", name, peer, cost, peer_cost, target);
}

#endif
