// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr watch: sets as they come and go. */
#include <poll.h>
#include <time.h>

#include "run/launch.h"
#include "notice.h"
#include "subcommand.h"

static const char help[] =
	"Usage: perfctr watch [OPTION]...\n"
	"Report each set that is created, loses a counter or ends, until Ctrl-C:\n"
	"yours, or with CAP_PERFMON all.\n"
	"\n"
	"      --format FORMAT  text, csv or json (an object on each line)\n";

struct watcher {
	enum result_format format;
	int status;
};

static void print_change(const struct set_notice *notice, void *data)
{
	struct watcher *watcher = data;
	struct timespec now;
	struct result *result;

	if (watcher->status)
		return;
	clock_gettime(CLOCK_REALTIME, &now);
	result = notice_new_result();
	notice_describe(result_top(result), notice,
			now.tv_sec + now.tv_nsec / 1000000 / 1e3);
	watcher->status = listing_show(result, watcher->format,
				       RESULT_CONTINUED | RESULT_ONE_LINE);
}

static bool is_pending(int fd)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 0) > 0;
}

static int watch(struct channel *channel, struct watcher *watcher)
{
	/* A subscriber that is flooded must still stop. */
	unsigned int last_notices = 10000;
	int status, fd = channel_fd(channel);
	struct launch launch = {};

	if (watcher->format == RESULT_CSV)
		watcher->status =
			listing_show(notice_new_result(), RESULT_CSV, 0);
	status = launch_start(&launch) ?: channel_subscribe(channel);
	if (status)
		return status;
	/* A script can wait for this line. */
	fputs("Watching; press Ctrl-C to stop.\n", stderr);
	while (!status && !launch_interrupted() && !watcher->status) {
		/* After an overrun the socket reports an error, and lives on. */
		launch = (struct launch){};
		launch_wait(&launch, fd, -1);
		if (is_pending(fd))
			status = channel_receive(channel);
	}
	while (!status && last_notices-- && is_pending(fd))
		status = channel_receive(channel);
	return status ?: watcher->status;
}

static int watch_main(int argc, char **argv)
{
	struct watcher watcher = { .format = listing_only_option(argc, argv,
								 help) };
	struct channel channel = { .receive = print_change, .data = &watcher };
	int status = channel_open(&channel) ?: watch(&channel, &watcher);

	channel_close(&channel);
	return status;
}
SUBCOMMAND(watch, "report counter sets as they come and go", watch_main);
