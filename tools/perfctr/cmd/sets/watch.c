// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr watch: sets as they come and go. */
#include <poll.h>
#include <time.h>

#include "cli/subcommand.h"
#include "notice.h"
#include "run/launch.h"

struct watcher {
	struct listing listing;
	int error;
};

static void print_change(const struct set_notice *notice, void *data)
{
	struct watcher *watcher = data;
	struct timespec now;
	struct result *result;

	if (watcher->error)
		return;
	clock_gettime(CLOCK_REALTIME, &now);
	result = notice_new_result();
	notice_describe(result_top(result), notice,
			now.tv_sec + now.tv_nsec / 1000000 / 1e3);
	watcher->error = listing_write(&watcher->listing, result, NULL);
}

static bool is_pending(int fd)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 0) > 0;
}

static int watch(struct channel *channel, struct watcher *watcher)
{
	/* A subscriber that is flooded must still stop. */
	unsigned int last_notices = 10000;
	int error, fd = channel_fd(channel);
	struct launch launch = {};

	/* The header of CSV, and the file of -o, are there from the start. */
	if (watcher->listing.format != RESULT_JSON)
		watcher->error = listing_write(&watcher->listing,
					       notice_new_result(), NULL);
	error = launch_start(&launch);
	if (error)
		return error;
	error = channel_subscribe(channel);
	if (error)
		return error;
	/* A script can wait for this line. */
	fputs("Watching; press Ctrl-C to stop.\n", stderr);
	while (!error && !launch_interrupted() && !watcher->error) {
		/* After an overrun the socket reports an error, and lives on. */
		launch = (struct launch){};
		launch_wait(&launch, fd, -1);
		if (is_pending(fd))
			error = channel_receive(channel);
	}
	while (!error && last_notices-- && is_pending(fd))
		error = channel_receive(channel);
	return error;
}

static int run_watch(const struct options *options)
{
	struct watcher watcher = { .listing.grows = true };
	struct channel channel = { .receive = print_change, .data = &watcher };
	int error = channel_open(&channel);

	if (error)
		goto out;
	error = listing_open(&watcher.listing, options, NULL);
	if (error)
		goto out;
	error = watch(&channel, &watcher);
	/* To have seen nothing is a result too. */
	watcher.listing.has_written |= !error;
	if (listing_close(&watcher.listing))
		error = -EIO;
out:
	channel_close(&channel);
	return error;
}

SUBCOMMAND(
	watch, .summary = "report counter sets as they come and go",
	.help = "Report each set that is created, loses a counter or ends, until Ctrl-C: "
		"yours, or with CAP_PERFMON all.\vJSON has an object on each line.",
	.run = run_watch);
