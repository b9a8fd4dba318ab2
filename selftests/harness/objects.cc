// SPDX-License-Identifier: LGPL-2.1-or-later
/* Every call of <perfctr/cxx.h>. It prints the counts, or why there are none. */
#include <cassert>
#include <libperfctr.h>
#include <memory>
#include <perfctr/cxx.h>
#include <unistd.h>

static void throws()
{
	perfctr::region region("throws");

	throw 1;
}

static void mark_regions()
{
	perfctr::region outer("outer");

	for (int i = 0; i < 3; i++) {
		perfctr::region inner("item " + std::to_string(i % 2), "items");
	}
	try {
		throws();
	} catch (int) {
		std::unique_ptr<perfctr::region> held(
			new perfctr::region("held"));
	}
}

static void check_empty(perfctr::set &set)
{
	assert(!set && !set.get() && !set.size());
	assert(!set.read().exact() && set.read()[0] == PERFCTR_NO_VALUE);
	assert(set.reset() == -EBADF && set.pause() == -EBADF &&
	       set.resume() == -EBADF);
}

static int lowest_free_descriptor()
{
	int fd = dup(1);

	close(fd);
	return fd;
}

static void count()
{
	perfctr::set first("instructions,page-faults"), set(std::move(first));

	check_empty(first);
	if (!set)
		return check_empty(set);
	first = perfctr::set("instructions");
	first = std::move(set);
	set = perfctr::set(first.release());
	set.reset();
	__asm__ __volatile__(".rept 1000\nnop\n.endr");
	set.pause();
	__asm__ __volatile__(".rept 5000\nnop\n.endr");
	assert(set.size() == 2 && set.read().exact() &&
	       set.read()[2] == PERFCTR_NO_VALUE);
	std::printf("%d thousand\n", static_cast<int>(set.read()[0] / 1000));
	assert(!set.resume());
}

int main()
{
	perfctr::set unknown(std::nothrow, "nonsense");
	int fd = lowest_free_descriptor();

	check_empty(unknown);
	try {
		count();
	} catch (const perfctr::error &error) {
		std::printf("%d %s\n", error.code().value(), error.what());
	}
	assert(fd == lowest_free_descriptor());
	mark_regions();
}
