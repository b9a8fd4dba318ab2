// SPDX-License-Identifier: LGPL-2.1-or-later
// scene ROUNDS NAME...: optimised code whose callers, and their shares, are known.
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <map>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

#define APART __attribute__((noipa))
#define FOLDED inline __attribute__((always_inline))
// After a call, so that the call does not become a jump.
#define STAY() asm volatile("")

static long rounds;

// A leaf that needs no frame, and so has none even with frame pointers.
APART void nearest(long count)
{
	for (long i = 0; i < count; i++)
		asm volatile("");
}

APART void left()
{
	nearest(3 * rounds);
	STAY();
}

APART void right()
{
	nearest(rounds);
	STAY();
}

static FOLDED void innermost()
{
	for (long i = 0; i < rounds; i++)
		asm volatile("nop"); // the hot line
}

static FOLDED void in_between()
{
	innermost();
	STAY();
}

APART void inlining()
{
	in_between();
}

APART int compare(const void *, const void *)
{
	nearest(rounds);
	return 0;
}

APART void sorting()
{
	int pair[2] = {};

	qsort(pair, 2, sizeof(int), compare);
	STAY();
}

APART void handler(int)
{
	nearest(rounds);
	STAY();
}

APART void signalling()
{
	signal(SIGUSR1, handler);
	raise(SIGUSR1);
	STAY();
}

APART void threaded()
{
	std::thread([] {
		nearest(rounds);
		STAY();
	}).join();
}

APART void recursing(int depth)
{
	depth ? recursing(depth - 1) : nearest(rounds);
	STAY();
}

// Its pages are never touched.
template <int size> APART void roomy()
{
	char room[size];

	asm volatile("" : : "r"(room));
	nearest(rounds);
	STAY();
}

APART void telling_time()
{
	struct timespec now;

	for (long i = 0; i < rounds / 50; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
}

APART void linking()
{
	for (long i = 0; i < rounds / 10; i++) {
		const char *text = "";

		asm volatile("" : "+r"(text));
		asm volatile("" : : "r"(strlen(text)));
	}
}

APART void asking()
{
	for (long i = 0; i < rounds / 100; i++)
		getppid();
}

template <typename T> APART void wordy(const T &)
{
	for (long i = 0; i < rounds; i++)
		asm volatile("");
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)();
	} scenes[] = {
		{ "left", left },
		{ "right", right },
		{ "inlining", inlining },
		{ "sorting", sorting },
		{ "signalling", signalling },
		{ "threaded", threaded },
		{ "recursing", [] { recursing(200); } },
		{ "roomy", roomy<20000> },
		{ "huge", roomy<100000> },
		{ "time", telling_time },
		{ "linking", linking },
		{ "asking", asking },
		{ "wordy",
		  [] {
			  wordy(std::map<std::string,
					 std::vector<std::string>>());
		  } },
	};

	rounds = atol(argv[1]);
	for (int i = 2; i < argc; i++) {
		if (!strcmp(argv[i], "vanish"))
			unlink(argv[0]);
		for (auto &scene : scenes)
			if (!strcmp(argv[i], scene.name))
				scene.play();
	}
}
