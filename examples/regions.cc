// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Marks its phases as regions, and counts one of them itself.
 *
 *	c++ -O2 regions.cc -lperfctr-profile -lperfctr -o regions
 *	perfctr trace ./regions && perfctr report
 *
 * With -DPERFCTR_DISABLE it needs neither library.
 */
#include <algorithm>
#include <iostream>
#include <perfctr/cxx.h>
#include <vector>

static void sort_numbers(unsigned int count)
{
	perfctr::region region("sort " + std::to_string(count));
	std::vector<unsigned int> numbers(count);

	{
		PERFCTR_REGION("fill");

		for (unsigned int i = 0; i < count; i++)
			numbers[i] = i * 2654435761U;
	}
	std::sort(numbers.begin(), numbers.end());
}

int main()
{
	sort_numbers(1000);
	try {
		perfctr::set set("instructions");

		sort_numbers(10000);
		const perfctr::counts counts = set.read();

		if (counts.exact())
			std::cout << counts[0] << " instructions\n";
	} catch (const perfctr::error &error) {
		std::cerr << "not counted: " << error.what() << '\n';
	}
}
