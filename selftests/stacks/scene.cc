// SPDX-License-Identifier: LGPL-2.1-or-later
// scene ROUNDS NAME...: optimised code whose callers, and their shares, are known.
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <map>
#include <string>
#include <sys/mman.h>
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

// As a JIT compiler does: code with a frame, in no file, and a line in perf's map.
APART void compiling()
{
#ifdef __x86_64__
	// push %rbp; mov %rsp, %rbp; call *%rsi; pop %rbp; ret
	static const uint8_t code[] = { 0x55, 0x48, 0x89, 0xe5,
					0xff, 0xd6, 0x5d, 0xc3 };
#else
	// stp x29, x30, [sp, #-16]!; mov x29, sp; blr x1; ldp x29, x30, [sp], #16; ret
	static const uint32_t code[] = { 0xa9bf7bfd, 0x910003fd, 0xd63f0020,
					 0xa8c17bfd, 0xd65f03c0 };
#endif
	char *place = (char *)mmap(NULL, sizeof(code),
				   PROT_READ | PROT_WRITE | PROT_EXEC,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	FILE *map = fopen(
		("/tmp/perf-" + std::to_string(getpid()) + ".map").c_str(),
		"w");

	memcpy(place, code, sizeof(code));
	__builtin___clear_cache(place, place + sizeof(code));
	fprintf(map, "%p %zx JS:*made at run time\n", place, sizeof(code));
	fclose(map);
	((void (*)(long, void (*)(long)))place)(rounds, nearest);
	STAY();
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
		{ "compiling", compiling },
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
