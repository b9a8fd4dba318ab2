// SPDX-License-Identifier: LGPL-2.1-or-later
#include "drift.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "lib/trace/clock.h"
#include "run/launch.h"

#define NS_PER_MS 1000000
#define HEADER_SIZE offsetof(struct drift, points)

/* The closest of a few tries, in case one is interrupted. */
static struct drift_point take_point(const struct trace_clock *clock)
{
	struct drift_point point = {};
	uint64_t best = UINT64_MAX;

	for (int i = 0; i < 4; i++) {
		uint64_t before = trace_ticks(), ns = now_ns();
		uint64_t width = trace_ticks() - before;

		if (width >= best)
			continue;
		best = width;
		point = (struct drift_point){
			ns, trace_clock_ns(clock, before + width / 2)
		};
	}
	return point;
}

/* The two agree where the clock was measured. */
static struct drift_point point_before(const struct drift *drift, size_t index)
{
	return index ? drift->points[index - 1] :
		       (struct drift_point){ drift->clock.ns, drift->clock.ns };
}

static void keep_every_other_point(struct drift *drift)
{
	drift->count /= 2;
	for (size_t i = 0; i < drift->count; i++)
		drift->points[i] = drift->points[2 * i + 1];
	drift->interval_ms *= 2;
}

void drift_note(struct drift *drift, bool is_last)
{
	uint64_t since =
		now_ns() - point_before(drift, drift->count).monotonic_ns;

	drift->interval_ms = drift->interval_ms ?: DRIFT_FIRST_INTERVAL_MS;
	if (since < drift->interval_ms * NS_PER_MS &&
	    !(is_last && drift->count && since))
		return;
	if (drift->count == DRIFT_MAX_POINTS)
		keep_every_other_point(drift);
	drift->points[drift->count++] = take_point(&drift->clock);
}

static size_t size_of(const struct drift *drift)
{
	return HEADER_SIZE + drift->count * sizeof(*drift->points);
}

static uint64_t checksum_of(const struct drift *drift)
{
	return trace_checksum(0, &drift->clock,
			      size_of(drift) - offsetof(struct drift, clock));
}

size_t drift_seal(struct drift *drift)
{
	drift->preamble = (struct trace_preamble){ DRIFT_MAGIC, TRACE_VERSION,
						   HEADER_SIZE };
	drift->checksum = checksum_of(drift);
	return size_of(drift);
}

static bool is_whole(const struct drift *drift, ssize_t size)
{
	const struct trace_preamble known = { DRIFT_MAGIC, TRACE_VERSION,
					      HEADER_SIZE };

	if (size < (ssize_t)HEADER_SIZE ||
	    memcmp(&drift->preamble, &known, sizeof(known)) ||
	    drift->count > DRIFT_MAX_POINTS || (size_t)size != size_of(drift) ||
	    drift->checksum != checksum_of(drift))
		return false;
	for (size_t i = 0; i < drift->count; i++)
		if (drift->points[i].monotonic_ns <=
			    point_before(drift, i).monotonic_ns ||
		    (drift->points[i].monotonic_ns |
		     drift->points[i].trace_ns) > INT64_MAX)
			return false;
	return true;
}

int drift_read(struct drift *drift, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	int error = fd < 0 && errno == ENOENT ? -ENOENT : -EBADMSG;

	if (fd >= 0 && is_whole(drift, read(fd, drift, sizeof(*drift))))
		error = 0;
	else
		drift->count = 0;
	if (fd >= 0)
		close(fd);
	return error;
}

uint64_t drift_apply(const struct drift *drift, uint64_t ns)
{
	size_t low = 0, high = drift->count;
	struct drift_point from, to;

	if (!drift->count || ns <= drift->clock.ns)
		return ns;
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (drift->points[middle].monotonic_ns < ns)
			low = middle + 1;
		else
			high = middle;
	}
	from = point_before(drift, low);
	if (low == drift->count)
		return from.trace_ns + (ns - from.monotonic_ns);
	to = drift->points[low];
	return from.trace_ns +
	       (__int128)(int64_t)(to.trace_ns - from.trace_ns) *
		       (ns - from.monotonic_ns) /
		       (to.monotonic_ns - from.monotonic_ns);
}
