// SPDX-License-Identifier: LGPL-2.1-or-later
// Three threads count their own work with class Counters: threads [EVENT EVENT]
#include <future>
#include <iostream>
#include <vector>

#include "counters.h"

struct Cost {
	uint64_t first, second;
};

static Cost work(int iterations)
{
	Counters counters;
	Cost start, end;

	counters.threadinit();
	bool exact = counters.writeCounters(&start.first, &start.second);
	for (volatile int i = 0; i < iterations;)
		i = i + 1;
	if (!counters.writeCounters(&end.first, &end.second) || !exact)
		throw std::runtime_error("the counts are not exact");
	counters.destroy();
	return { end.first - start.first, end.second - start.second };
}

int main(int argc, char **argv)
{
	const char *first = argc > 2 ? argv[1] : "instructions";
	const char *second = argc > 2 ? argv[2] : "cycles";
	std::vector<std::future<Cost>> threads;
	int millions = 0;

	try {
		Counters::init(first, second);
		for (int iterations : { 1000000, 2000000, 3000000 })
			threads.push_back(std::async(std::launch::async, work,
						     iterations));
		for (auto &thread : threads) {
			Cost cost = thread.get();

			std::cout << ++millions
				  << " million iterations: " << first << ' '
				  << cost.first << ' ' << second << ' '
				  << cost.second << '\n';
		}
	} catch (const std::exception &error) {
		std::cerr << "threads: " << error.what() << '\n';
		return 1;
	}
	return 0;
}
