/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Two counters for each thread, in a C++ class over the inline read. */
#ifndef COUNTERS_H
#define COUNTERS_H

#include <perfctr/inline.h>
#include <stdexcept>
#include <string>

class Counters {
public:
	/* Once, before any thread counts. Throws if the events cannot count. */
	static void init(const std::string &first, const std::string &second)
	{
		events() = first + "," + second;
		Counters().threadinit();
	}

	Counters() = default;
	Counters(const Counters &) = delete;
	Counters &operator=(const Counters &) = delete;

	~Counters()
	{
		destroy();
	}

	/* Starts to count the calling thread. */
	void threadinit()
	{
		destroy();
		set = perfctr_set_open(events().c_str(), nullptr);
		if (!set)
			throw std::runtime_error(perfctr_error_message());
	}

	/* The counts since threadinit(). Returns whether they are exact. */
	bool writeCounters(uint64_t *first, uint64_t *second) const
	{
		uint64_t counts[2];
		int status = perfctr_set_read_inline(set, counts, 2);

		*first = counts[0];
		*second = counts[1];
		return !status;
	}

	void destroy()
	{
		perfctr_set_close(set);
		set = nullptr;
	}

private:
	static std::string &events()
	{
		static std::string list;

		return list;
	}

	perfctr_set *set = nullptr;
};

#endif
