/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What a benchmark needs. guest.sh runs each one twice, as root:
 *
 *	if (bench_peers_turn())		the module is not loaded, and perf is open
 *		bench_peer("perf read", BENCH_COST(1000, read(fd, ...)));
 *	else
 *		bench_row("Read", BENCH_COST(1000, ...), "perf read", 0.65);
 *
 * Costs are instructions, user and kernel: in the exact guest one takes a
 * nanosecond, whoever executes it. So does idling, so do not sleep.
 */
#ifndef BENCH_H
#define BENCH_H

#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define BENCH_PEERS "/tmp/bench-peers"
#define BENCH_NO_TARGET 0
#define BENCH_ROUNDS 3

static inline bool bench_peers_turn(void)
{
	return getenv("BENCH_PEERS_TURN");
}

static inline double bench_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

/* The best round leaves out first-use costs and stray kernel work. */
#define BENCH_GROSS(times, ...)                                         \
	({                                                              \
		double best_ = 1e300;                                   \
		for (int round_ = 0; round_ < BENCH_ROUNDS; round_++) { \
			double took_ = -bench_now();                    \
			for (long left_ = (times); left_; left_--) {    \
				__VA_ARGS__;                            \
				__asm__ __volatile__("" ::: "memory");  \
			}                                               \
			took_ += bench_now();                           \
			best_ = took_ < best_ ? took_ : best_;          \
		}                                                       \
		best_ / (times);                                        \
	})

/* The mean cost of a statement, without that of the loop around it. */
#define BENCH_COST(times, ...) \
	(BENCH_GROSS(times, __VA_ARGS__) - BENCH_GROSS(times, (void)0))

/* Keeps a figure for the rows that name @peer. */
static inline void bench_peer(const char *peer, double cost)
{
	FILE *file = fopen(BENCH_PEERS, "a");

	if (!file || fprintf(file, "%f %s\n", cost, peer) < 0 || fclose(file))
		err(1, BENCH_PEERS);
}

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
	errx(1, "nothing has measured '%s'", peer);
}

/* A row with no peer. @limit is the most that @figure may be, if not 0. */
static inline void bench_figure(const char *name, double figure, double limit)
{
	printf("%-46s %11.0f", name, figure);
	if (limit)
		printf("%50s  %-7.0f %s", "", limit,
		       figure <= limit ? "met" : "missed");
	putchar('\n');
}

static inline void bench_format_ratio(char text[16], double ratio)
{
	if (ratio > 0 && ratio < 0.1)
		snprintf(text, 16, "1/%.0f", 1 / ratio);
	else
		snprintf(text, 16, "%.3f", ratio);
}

/* @target is the highest ratio of @cost to the peer's: 1.0 / 55, say. */
static inline void bench_row(const char *name, double cost, const char *peer,
			     double target)
{
	double peer_cost = bench_peer_cost(peer), ratio = cost / peer_cost;
	char text[16];

	bench_format_ratio(text, ratio);
	printf("%-46s %11.0f  %-28s %11.0f %7s", name, cost, peer, peer_cost,
	       text);
	bench_format_ratio(text, target);
	if (target)
		printf("  %-7s %s", text, ratio <= target ? "met" : "missed");
	putchar('\n');
}

#endif
